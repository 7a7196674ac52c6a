"""Correlation-based feature selection."""

import heapq
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fsrepro.measures.information import merit
from fsrepro.measures.ties import TOLERANCE, first_best
from fsrepro.selectors.counting import CountingRanker
from fsrepro.tabular.table import Table

_MOST_HELD = 10_000_000  # Correlations between columns.

# Gives one column's correlation with every column.
type CorrelationRow = Callable[[int], np.ndarray]


class CFS(CountingRanker):
    """Correlation-based feature selection, on symmetric uncertainty.

    A subset has merit if its columns go with the target and not with each other.

    Parameters
    ----------
    n_features_to_select : int or float, optional
        A count, or a share of the columns up to 1.0. By default a best-first search chooses
        the size. Given one, columns are added greedily.
    task : {"auto", "classification", "regression"}, default="auto"
        Whether `y` holds classes or quantities. Quantities are cut into bins of equal counts.
    categorical_features : list or mask, optional
        The nominal columns, by name or position. By default those of text, booleans or categories.
    n_bins : int or "auto", default="auto"
        Bins for each numeric column. "auto" takes the cube root of the rows, from 3 to 10, and
        subtracts from each relevance what chance alone would give. A number gives the textbook
        method.
    binning : {"quantile", "uniform"}, default="quantile"
        Bins of equal counts, or of equal width.
    n_jobs : int, optional
        Threads to use; -1 for all. The result does not depend on it.

    Attributes
    ----------
    support_ : ndarray of bool
        The kept columns.
    ranking_ : ndarray of int
        Each column's rank. 1 is best.
    scores_ : ndarray of float
        The order of the picks, falling evenly from 1. Columns never picked follow by relevance.
    relevance_ : ndarray of float
        Each column's symmetric uncertainty with the target.
    criterion_ : ndarray of float
        The merit of the picks up to and with this one. NaN for a column never picked.
    redundancy_ : ndarray of float
        A pick's mean symmetric uncertainty with the earlier picks.
    merit_ : float
        The merit of the kept columns.
    task_ : str
        "classification" or "regression".

    References
    ----------
    M. A. Hall. Correlation-based Feature Selection for Machine Learning. PhD thesis, University of
    Waikato, 1999.

    Examples
    --------
    >>> from fsrepro import CFS, load_dataset
    >>> X, y = load_dataset("wine")
    >>> CFS(n_features_to_select=3).fit(X, y).get_feature_names_out().tolist()
    ['Flavanoids', 'Color_intensity', 'Proline']
    """

    def _score(self, table: Table, labels: np.ndarray) -> np.ndarray:
        information = self._information(table, labels)
        relevance = information.target_uncertainty()
        every = np.arange(table.n_columns)
        rows: dict[int, np.ndarray] = {}
        unheld = np.ones(table.n_columns, dtype=bool)

        def row(column: int) -> np.ndarray:
            if column in rows:
                return rows[column]
            # The matrix is symmetric, so earlier rows hold part of this one.
            found = np.empty(table.n_columns)
            found[list(rows)] = [earlier[column] for earlier in rows.values()]
            # With chance subtracted here too, any noise column that was lucky would add merit.
            one = every[column : column + 1]
            found[unheld] = information.uncertainty(one, every[unheld], plug_in=True)[0]
            if len(rows) * table.n_columns <= _MOST_HELD:
                rows[column], unheld[column] = found, False
            return found

        if self.n_features_to_select is None:
            subset = best_first_search(relevance, row)
            self._size = len(subset.members)
        else:
            subset = greedy_search(relevance, row, min(self._size, table.n_columns))
        self.merit_ = float(subset.merit)
        self._merits = subset.merits_with_one_more(relevance)
        picks, sizes = list(subset.members), np.arange(1, len(subset.members) + 1)
        merits = merit(relevance[picks].cumsum(), np.cumsum(subset.added), sizes)
        return self._note_picks(picks, relevance, merits, subset.added / np.maximum(sizes - 1, 1))

    def _detail(self, column: int) -> str:
        detail = f"symmetric uncertainty {self._relevance[column]:.3f} with the target"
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
    added: tuple[float, ...] = ()  # What each member added to the redundancy.

    @property
    def merit(self) -> float:
        return self.relevance / (max(len(self.members), 1) + 2 * self.redundancy) ** 0.5

    def merits_with_one_more(self, relevance: np.ndarray) -> np.ndarray:
        merits = merit(
            self.relevance + relevance, self.redundancy + self.overlap, len(self.members) + 1
        )
        merits[list(self.members)] = -np.inf
        return merits

    def plus(self, column: int, relevance: np.ndarray, row: CorrelationRow) -> Subset:
        return Subset(
            (*self.members, column),
            self.relevance + relevance[column],
            self.redundancy + self.overlap[column],
            self.overlap + row(column),
            (*self.added, self.overlap[column]),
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
