"""How many columns are worth keeping."""

import numpy as np

from fsrepro.measures.ties import first_best

NOISE_ROWS = 3  # Scores that differ by this many rows cannot be told apart.


def charge(size: np.ndarray | int) -> np.ndarray:
    """The score that a subset must gain to be worth its size.

    Each of the first columns costs 0.04 points. In a long list, each doubling costs 0.6.
    """
    return 0.006 * np.log2(np.add(size, 24))


def choose_size(sizes: np.ndarray, scores: np.ndarray, n_rows: int, wide: bool = False) -> int:
    """The size with the best score after its charge, steadied against noise.

    Sizes that differ by a few of the `n_rows` tested cannot be told apart. The choice is
    their weighted middle, since the very best jumps about from one sample to the next. In a
    `wide` table the ranking is itself unsure, and a longer list hedges against that.
    """
    if len(sizes) == 1:
        return int(sizes[0])
    net, logs = scores - charge(sizes), np.log2(sizes)
    weights = np.exp((net - net.max()) * n_rows / NOISE_ROWS) * np.abs(np.gradient(logs))
    weights *= sizes ** (0.3 * wide)
    return int(sizes[first_best(-np.abs(logs - np.sum(weights * logs) / weights.sum()))])
