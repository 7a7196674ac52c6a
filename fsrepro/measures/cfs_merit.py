"""Hall's merit of a subset, and the two searches that CFS runs over it."""

import heapq
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fsrepro.measures.ties import TOLERANCE, first_best

# Gives one column's correlation with every column.
CorrelationRow = Callable[[int], np.ndarray]


def merit(relevance: np.ndarray, redundancy: np.ndarray, size: np.ndarray | int) -> np.ndarray:
    """From the summed correlations with the class, and those over unordered pairs of members."""
    return relevance / np.sqrt(size + 2 * redundancy)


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
