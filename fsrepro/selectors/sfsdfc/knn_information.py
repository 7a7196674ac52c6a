"""Mutual information of numeric columns with the class, from nearest neighbours (Ross, 2014)."""

from itertools import pairwise

import numpy as np
from scipy.special import digamma

from fsrepro.jit import kernel
from fsrepro.tabular.table import Table
from fsrepro.threads import thread_map

_SAME = 1e-13  # Distances this close, on a scale of 0 to 1, are tied.


def neighbour_information(
    table: Table, labels: np.ndarray, n_neighbors: int = 3, n_jobs: int | None = None
) -> tuple[np.ndarray, int]:
    """Bits per column, and the comparisons made outside sorts.

    Rows that are alone in their class take no part. Without tied values this is
    `mutual_info_classif`'s estimate. That breaks ties with random noise; here every row tied at
    the k-th distance counts as a neighbour, which is repeatable.
    """
    sizes = np.bincount(labels)
    by_class = np.argsort(labels, kind="stable")
    by_class, sizes = by_class[sizes[labels[by_class]] > 1], sizes[sizes > 1]
    n_rows = len(by_class)
    if n_rows == 0:
        return np.zeros(table.n_columns), 0
    bounds = np.append(0, np.cumsum(sizes))
    psi = digamma(np.maximum(np.arange(n_rows + 1), 1))

    def estimate(span: slice) -> tuple[np.ndarray, int]:
        within = np.ascontiguousarray(table.scaled(columns=span).T).take(by_class, axis=1)
        pooled = np.sort(within)
        for start, stop in pairwise(bounds):
            within[:, start:stop].sort()
        sums = np.empty(len(within))
        return sums, _neighbour_sums(within, pooled, bounds, n_neighbors, psi, sums)

    sums, steps = zip(*thread_map(estimate, table.column_spans(), n_jobs), strict=True)
    nats = psi[n_rows] + (np.concatenate(sums) - sizes @ psi[sizes]) / n_rows
    return np.where(nats > 1e-12, nats / np.log(2), 0.0), sum(steps)


@kernel
def _neighbour_sums(
    within: np.ndarray,
    pooled: np.ndarray,
    bounds: np.ndarray,
    n_neighbors: int,
    psi: np.ndarray,
    sums: np.ndarray,
) -> int:
    """Per column, sum psi(neighbours of the same class) - psi(neighbours of any class)."""
    n_rows, steps = within.shape[1], 0
    lows, highs = np.empty(n_rows), np.empty(n_rows)
    same, anyone = np.empty(n_rows, np.int64), np.empty(n_rows, np.int64)
    for j in range(len(within)):
        total = 0.0
        for c in range(len(bounds) - 1):
            values = within[j, bounds[c] : bounds[c + 1]]
            size = len(values)
            k = min(n_neighbors, size - 1)
            radius = highs[:size]
            radius[:] = np.inf
            for left in range(k + 1):  # The k nearest are a window with `left` of them below.
                below, here, above = values[: size - k], values[left:], values[k:]
                nearest = radius[left:]
                for i in range(size - k):
                    nearest[i] = min(nearest[i], max(here[i] - below[i], above[i] - here[i]))
                    steps += 1
            for i in range(size):
                lows[i] = values[i] - radius[i] - _SAME
                highs[i] = values[i] + radius[i] + _SAME
            steps += _count_between(values, lows[:size], highs, same)
            steps += _count_between(pooled[j], lows[:size], highs, anyone)
            for i in range(size):
                total += psi[same[i] - 1] - psi[anyone[i] - 1]
        sums[j] = total
    return steps


@kernel
def _count_between(rising: np.ndarray, lows: np.ndarray, highs: np.ndarray, out: np.ndarray) -> int:
    """Count the values in each interval. Both ends of the intervals only ever move up."""
    n, first, last, steps = len(rising), 0, 0, 0
    for i in range(len(lows)):
        if n > 4 * len(lows):  # A small class moves in long steps. Fixed strides are unrolled.
            first, steps = _advance(rising, n, first, lows[i], 16, steps)
            last, steps = _advance(rising, n, last, highs[i], 16, steps)
        else:
            first, steps = _advance(rising, n, first, lows[i], 8, steps)
            last, steps = _advance(rising, n, last, highs[i], 8, steps)
        out[i] = last - first
    return steps


@kernel
def _advance(
    rising: np.ndarray, n: int, at: int, bound: float, stride: int, steps: int
) -> tuple[int, int]:
    """The first place from `at` on that reaches `bound`, and `steps` plus the comparisons made."""
    while at + stride <= n:  # Several at a time, since a branch per value is mostly mispredicted.
        passed = 0
        for step in range(stride):
            passed += rising[np.uint64(at + step)] < bound
        at, steps = at + passed, steps + stride
        if passed < stride:
            return at, steps
    while at < n and rising[at] < bound:
        at, steps = at + 1, steps + 1
    return at, steps
