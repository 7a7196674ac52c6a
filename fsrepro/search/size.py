"""How many columns are worth keeping, and whether each of them earns its place."""

from collections.abc import Callable

import numpy as np
from scipy.special import chdtrc

from fsrepro.measures.design import Design
from fsrepro.measures.ties import first_best
from fsrepro.search.links import orthonormal
from fsrepro.tabular.table import Table

NOISE_ROWS = 3  # Scores that differ by this many rows cannot be told apart.
_MOST_COSTED = 24  # In a longer list, no one column's cost stands out from the noise.
_ROWS_TO_COST = 25  # For each column. With fewer, the costs are mostly luck.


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


def can_cost(size: int, n_rows: int) -> bool:
    """Whether what one column adds to such a subset can be measured."""
    return 0 < size <= min(_MOST_COSTED, n_rows / _ROWS_TO_COST)


def prune(
    score: Callable[[tuple[int, ...]], float],
    columns: np.ndarray,
    surcharge: Callable[[int, np.ndarray], float],
    is_sound: Callable[[int, np.ndarray], bool],
) -> tuple[np.ndarray, np.ndarray]:
    """Drop the columns that do not pay their charge. Also returns what the rest cost.

    One that `is_sound` among the others stays though the forest can do without it.
    """

    def cost(column: int) -> float:
        return score(tuple(kept)) - score(tuple(kept[kept != column]))

    kept = columns
    for column in sorted(columns, key=cost):
        price = charge(len(kept)) - charge(len(kept) - 1) + surcharge(column, kept)
        if len(kept) > 1 and cost(column) <= price and not is_sound(column, kept):
            kept = kept[kept != column]
    return kept, np.array([cost(column) for column in kept])


def linear_p_value(table: Table, tested: np.ndarray, responses: np.ndarray) -> float:
    """Pillai's test of whether the `tested` column adds to a linear model of the others."""
    design = Design(table)
    matrix, own = design.matrix(), np.repeat(tested, design.widths)
    others = np.column_stack([np.ones(table.n_rows), matrix[:, ~own]])
    both = np.column_stack([matrix[:, own], responses])
    gram = others.T @ others + 1e-9 * np.eye(others.shape[1])
    both -= others @ np.linalg.solve(gram, others.T @ both)
    new, left = (orthonormal(part) for part in np.split(both, [own.sum()], axis=1))
    freedom = new.shape[1] * left.shape[1]
    return chdtrc(freedom, ((new.T @ left) ** 2).sum() / table.n_rows) if freedom else 1.0
