"""Comparisons that ignore the last bits of a float, and give ties to the lower index."""

import numpy as np

TOLERANCE = 1e-10


def best_first(scores: np.ndarray) -> np.ndarray:
    """Indices in falling score."""
    order = np.argsort(-scores)
    falling = scores[order]
    slack = TOLERANCE * np.abs(falling[:-1]).clip(1e-3, 1e300)
    tied = falling[1:] >= falling[:-1] - slack
    if not tied.any():
        return order
    starts = np.cumsum(np.append(False, ~tied)) * len(order)  # Lifts each tie above the last.
    return np.sort(starts + order) - starts


def first_best(scores: np.ndarray) -> int:
    """Index of the highest score."""
    best = float(scores.max())
    return int((scores >= best - TOLERANCE * max(abs(best), 1e-3)).argmax())
