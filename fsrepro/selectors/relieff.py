"""ReliefF."""

from functools import reduce
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from fsrepro.jit import kernel
from fsrepro.measures.grid import FINEST_UNIT, on_grid
from fsrepro.measures.neighbours import GROUP, manhattan_neighbours
from fsrepro.selectors.base import Ranker
from fsrepro.tabular.options import TooLargeError, check_number
from fsrepro.tabular.table import Table
from fsrepro.threads import spans, thread_map

MAX_DIFFERENCES = 2e12  # Queries × rows × columns: 200,000 × 50 with every row as a query.


class ReliefF(Ranker):
    """ReliefF (Kononenko, 1994): reward columns that differ between near rows of other classes.

    It sees columns that matter only together. Each query row is compared with its `n_neighbors`
    nearest in every class. `n_queries` draws that many rows as queries (seeded by
    `random_state`); by default every row is one, and the time is quadratic in the rows.
    """

    def __init__(
        self,
        *,
        n_features_to_select: int | float | None = None,
        n_neighbors: int = 10,
        n_queries: int | None = None,
        categorical_features: Any = None,
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.n_neighbors = n_neighbors
        self.n_queries = n_queries
        self.categorical_features = categorical_features
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _check_options(self) -> None:
        super()._check_options()
        check_number(self.n_neighbors, "n_neighbors", 1, whole=True)
        if self.n_queries is not None:
            check_number(self.n_queries, "n_queries", 1, whole=True)

    def _score(self, table: Table, labels: np.ndarray) -> np.ndarray:
        queries = np.arange(table.n_rows)
        if self.n_queries is not None and self.n_queries < table.n_rows:
            queries = check_random_state(self.random_state).permutation(queries)[: self.n_queries]
        most = int(MAX_DIFFERENCES / (table.n_rows * max(table.n_columns, 50)))
        if len(queries) > most:
            raise TooLargeError(
                f"ReliefF compares each query with all {table.n_rows:,} rows, and takes at most "
                f"{most:,} queries on this table. Pass n_queries={min(most, 5000)}, say."
            )
        return relief_weights(table, labels, queries, self.n_neighbors, self.n_jobs)

    def _detail(self, column: int) -> str:
        weight = self._usable_scores[column]
        side = "more" if weight >= 0 else "less"
        return f"differs by {abs(weight):.3f} {side} to near rows of other classes than of its own"


def relief_weights(
    table: Table, labels: np.ndarray, queries: np.ndarray, n_neighbors: int, n_jobs: int | None
) -> np.ndarray:
    """ReliefF's weight per column: the mean difference to near misses, less that to near hits."""
    unit = min(FINEST_UNIT, (2**31 - 2) // table.n_columns)
    by_class, sizes = np.argsort(labels, kind="stable"), np.bincount(labels)
    rows = on_grid(table, unit, GROUP, n_jobs)[by_class]
    labels, queries = labels[by_class], np.argsort(by_class)[queries]
    search = manhattan_neighbours(rows, unit, sizes.cumsum(), min(n_neighbors, sizes.max()))

    def weigh(span: slice) -> np.ndarray:
        weights = np.zeros(rows.shape[1])
        _add_differences(rows, unit, labels, sizes, queries[span], search(queries[span]), weights)
        return weights

    weights = reduce(np.add, thread_map(weigh, spans(len(queries), 256), n_jobs))
    return weights[: table.n_columns] / (unit * len(queries))


@kernel
def _add_differences(
    rows: np.ndarray,
    unit: int,
    labels: np.ndarray,
    sizes: np.ndarray,
    queries: np.ndarray,
    found: np.ndarray,
    weights: np.ndarray,
) -> None:
    for q in range(len(queries)):
        own, query = labels[queries[q]], rows[queries[q]]
        for group in range(len(sizes)):
            count = min(found.shape[2], sizes[group] - (group == own))
            share = -1.0 if group == own else sizes[group] / (len(labels) - sizes[own])
            for place in range(count):
                neighbour = rows[found[q, group, place]]
                for f in range(len(weights)):
                    weights[f] += share / count * min(abs(query[f] - neighbour[f]), unit)
