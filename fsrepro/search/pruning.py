"""SelectorCV's last pass: measure what each kept column adds, and drop the idle ones."""

from collections.abc import Callable

import numpy as np
from scipy.special import chdtrc

from fsrepro.measures.design import Association, Design
from fsrepro.measures.information import Information
from fsrepro.search.elimination import ForestSearch
from fsrepro.search.links import orthonormal, responses_of
from fsrepro.search.size import NOISE_ROWS, charge
from fsrepro.tabular.table import Table

SURE = 0.01  # The p-value or q-value of a link that the search can rely on.
_MOST_COSTED = 24  # In a longer list, no one column's cost stands out from the noise.
_ROWS_TO_COST = 25  # For each column. With fewer, the costs are mostly luck.
_NEAR_COPY = 0.98
_BURDEN = 0.02  # What a near copy, or a column of rare levels, must add to be worth the trouble.


def prune(
    columns: np.ndarray,
    score: Callable[[tuple[int, ...]], float],
    forest: ForestSearch,
    rows: np.ndarray,
    *,
    n_tested: int,
    linked: np.ndarray,
    required: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The columns that earn their place, and what dropping each costs: NaN if unknown."""
    if not 0 < len(columns) <= min(_MOST_COSTED, n_tested / _ROWS_TO_COST):
        return columns, np.full(len(columns), np.nan)
    data, kept = forest.data, columns
    alike = _near_copies(data.usable.subset(slice(None), columns), data.target.codes)
    responses = responses_of(data.target)[rows]

    def cost(column: int) -> float:
        return score(tuple(kept)) - score(tuple(kept[kept != column]))

    def price(column: int) -> float:
        has_twin = np.isin(columns[alike[columns == column][0]], kept).any()
        luck = (1 if linked[column] else NOISE_ROWS) / n_tested
        burden = _BURDEN * bool(forest.has_rare_levels[column] or has_twin)
        return float(charge(len(kept)) - charge(len(kept) - 1) + (luck + burden))

    def helps_other_models(column: int) -> bool:
        """A forest can do without a column that a linear model misses."""
        if not linked[column] or data.recoded[column]:
            return False
        table = Table.of(forest.codes[kept][:, rows].T.astype(float), data.usable.nominal[kept])
        return linear_p_value(table, kept == column, responses) <= SURE

    for column in sorted(columns[~required[columns]], key=cost):
        if len(kept) > 1 and cost(column) <= price(column) and not helps_other_models(column):
            kept = kept[kept != column]
    return kept, np.array([cost(column) for column in kept])


def _near_copies(table: Table, labels: np.ndarray) -> np.ndarray:
    """Which pairs of columns say nearly the same, by correlation or by information."""
    span, each = slice(0, table.n_columns), np.arange(table.n_columns)
    alike = Association(table).squared(span, span) >= _NEAR_COPY**2
    alike |= Information(table, labels, 64).uncertainty(each, each) >= _NEAR_COPY
    np.fill_diagonal(alike, False)
    return alike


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
