"""Correlation-based feature selection."""

import heapq
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from fsrepro.measures.information import Information, merit
from fsrepro.measures.ties import TOLERANCE, first_best
from fsrepro.selectors.base import GreedyRanker
from fsrepro.tabular.table import Table

_MOST_HELD = 10_000_000  # Correlations between columns.

# Gives one column's correlation with every column.
CorrelationRow = Callable[[int], np.ndarray]


class CFS(GreedyRanker):
    """Correlation-based feature selection (Hall, 1999), on symmetric uncertainty.

    With no size, a best-first search chooses one. Given a size, columns are added greedily.
    `merit_` is the merit of the result. The options are shared by all selectors: see docs/api.md.
    """

    def __init__(
        self,
        *,
        n_features_to_select: int | float | None = None,
        categorical_features: Any = None,
        n_bins: int = 10,
        binning: str = "quantile",
        n_jobs: int | None = None,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.categorical_features = categorical_features
        self.n_bins = n_bins
        self.binning = binning
        self.n_jobs = n_jobs

    def _score(self, table: Table, labels: np.ndarray) -> np.ndarray:
        information = Information(table, labels, self.n_bins, self.binning, self.n_jobs)
        relevance = 2 * information.relevance / (information.entropy + information.class_entropy)
        every = np.arange(table.n_columns)
        rows: dict[int, np.ndarray] = {}
        unheld = np.ones(table.n_columns, dtype=bool)

        def row(column: int) -> np.ndarray:
            if column in rows:
                return rows[column]
            # The matrix is symmetric, so earlier rows hold part of this one.
            found = np.empty(table.n_columns)
            found[list(rows)] = [earlier[column] for earlier in rows.values()]
            found[unheld] = information.uncertainty(every[column : column + 1], every[unheld])[0]
            if len(rows) * table.n_columns <= _MOST_HELD:
                rows[column], unheld[column] = found, False
            return found

        if self.n_features_to_select is None:
            subset = best_first_search(relevance, row)
            self._size = len(subset.members)
        else:
            subset = greedy_search(relevance, row, min(self._size, table.n_columns))
        self.merit_ = float(subset.merit)
        self._relevance, self._merits = relevance, subset.merits_with_one_more(relevance)
        return self._scores_from_picks(np.array(subset.members), relevance)

    def _detail(self, column: int) -> str:
        detail = f"symmetric uncertainty {self._relevance[column]:.3f} with the class"
        if self._merits[column] > -np.inf:
            detail += f"; would move the merit from {self.merit_:.3f} to {self._merits[column]:.3f}"
        return detail


@dataclass(frozen=True)
class Subset:
    """Columns in the order added, with the sums that price one more."""

    members: tuple[int, ...]
    relevance: float
    redundancy: float
    overlap: np.ndarray  # Each column's summed correlation with the members.

    @property
    def merit(self) -> float:
        return self.relevance / (max(len(self.members), 1) + 2 * self.redundancy) ** 0.5

    def merits_with_one_more(self, relevance: np.ndarray) -> np.ndarray:
        merits = merit(
            self.relevance + relevance, self.redundancy + self.overlap, len(self.members) + 1
        )
        merits[list(self.members)] = -np.inf
        return merits

    def plus(self, column: int, relevance: np.ndarray, row: CorrelationRow) -> "Subset":
        return Subset(
            (*self.members, column),
            self.relevance + relevance[column],
            self.redundancy + self.overlap[column],
            self.overlap + row(column),
        )


def greedy_search(relevance: np.ndarray, row: CorrelationRow, size: int) -> Subset:
    """Add the column that gives the best merit, `size` times."""
    subset = Subset((), 0.0, 0.0, np.zeros(len(relevance)))
    for _ in range(size):
        subset = subset.plus(first_best(subset.merits_with_one_more(relevance)), relevance, row)
    return subset


def best_first_search(relevance: np.ndarray, row: CorrelationRow, patience: int = 5) -> Subset:
    """Extend the most promising subset met so far, until `patience` in a row bring no gain."""
    # One entry per expanded subset, for its best extension not yet tried.
    queue: list[tuple[float, int, int, Subset, np.ndarray]] = []
    seen: set[frozenset[int]] = set()

    def offer(subset: Subset, merits: np.ndarray, age: int) -> None:
        if (top := float(merits.max())) > -np.inf:
            heapq.heappush(queue, (-round(top, 11), age, first_best(merits), subset, merits))

    best = Subset((), 0.0, 0.0, np.zeros(len(relevance)))
    offer(best, best.merits_with_one_more(relevance), 0)
    stale = 0
    while queue and stale < patience:
        _, age, column, parent, merits = heapq.heappop(queue)
        merits[column] = -np.inf
        offer(parent, merits, age)
        if (members := frozenset((*parent.members, column))) in seen:
            continue
        seen.add(members)
        subset = parent.plus(column, relevance, row)
        stale += 1
        if subset.merit > best.merit + TOLERANCE or not best.members:
            best, stale = subset, 0
        offer(subset, subset.merits_with_one_more(relevance), len(seen))
    return best
