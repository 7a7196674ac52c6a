"""Nearest rows, for ReliefF and the Laplacian score. Ties go to the earlier row."""

import numpy as np

from fsrepro.jit import kernel
from fsrepro.measures.grid import FINEST_UNIT, on_grid
from fsrepro.tabular.table import Table
from fsrepro.threads import spans, thread_map

_TILE = 128  # Rows compared with a query in one vector loop.
_GROUP = 8  # Columns added in one pass over a tile.
_STRIP = 32  # Queries whose running distances fit in the first-level cache.


def relief_weights(
    table: Table, labels: np.ndarray, queries: np.ndarray, n_neighbors: int, n_jobs: int | None
) -> np.ndarray:
    """ReliefF's weight per column: the mean difference to near misses, less that to near hits."""
    unit = min(FINEST_UNIT, (2**31 - 2) // table.n_columns)
    by_class = np.argsort(labels, kind="stable")
    rows = on_grid(table, unit, _GROUP, n_jobs)[by_class]
    labels, queries = labels[by_class], np.argsort(by_class)[queries]
    tiles = np.zeros((-(-table.n_rows // _TILE), rows.shape[1], _TILE), dtype=np.int32)
    for tile, span in zip(tiles, spans(table.n_rows, _TILE), strict=True):
        tile[:, : span.stop - span.start] = rows[span].T
    sizes = np.bincount(labels)
    ends = np.cumsum(sizes)
    n_neighbors = min(n_neighbors, sizes.max())

    def weigh(span: slice) -> np.ndarray:
        shape = (span.stop - span.start, len(sizes), n_neighbors)
        nearest, found = np.full(shape, 2**31 - 1, dtype=np.int32), np.full(shape, -1)
        _search_manhattan(rows, tiles, unit, ends, queries[span], nearest, found)
        weights = np.zeros(rows.shape[1])
        _add_differences(rows, unit, labels, sizes, queries[span], found, weights)
        return weights

    pieces = spans(len(queries), _STRIP * 8)
    return sum(thread_map(weigh, pieces, n_jobs))[: table.n_columns] / (unit * len(queries))  # type: ignore[index]


def euclidean_neighbours(points: np.ndarray, n_neighbors: int, n_jobs: int | None) -> np.ndarray:
    """Each row's nearest other rows. `points` must be whole numbers with squared norms below 2⁵¹.

    Their dot products are then exact, whichever way a BLAS library orders them.
    """
    n_rows = len(points)
    half_norms = np.einsum("ij,ij->i", points, points) / 2
    one_group = np.array([n_rows])

    def search(strip: slice) -> np.ndarray:
        queries = np.arange(strip.start, strip.stop)
        shape = (len(queries), 1, n_neighbors)
        nearest, found = np.full(shape, np.inf), np.full(shape, -1)
        for tile in spans(n_rows, 256):
            gaps = points[strip] @ points[tile].T
            np.subtract(half_norms[tile], gaps, out=gaps)  # Orders a query's rows as distance does.
            _keep_nearest(gaps, tile.start, one_group, queries, nearest, found)
        return found[:, 0]

    return np.concatenate(list(thread_map(search, spans(n_rows, 256), n_jobs)))


@kernel
def _keep_nearest(
    gaps: np.ndarray,
    first_row: int,
    ends: np.ndarray,
    queries: np.ndarray,
    nearest: np.ndarray,
    found: np.ndarray,
) -> None:
    """Merge a tile of distances into each query's sorted list per group of consecutive rows."""
    last, stop = nearest.shape[2] - 1, 0
    for group in range(len(ends)):
        start, stop = stop, max(0, min(ends[group] - first_row, gaps.shape[1]))
        for q in range(len(queries) if start < stop else 0):
            worst, hopeful = nearest[q, group, last], np.int32(0)
            for t in range(np.uint64(start), np.uint64(stop)):
                hopeful = np.int32(hopeful + (gaps[q, t] < worst))
            for t in range(start, stop if hopeful else start):
                gap, place = gaps[q, np.uint64(t)], last
                if gap >= worst or first_row + t == queries[q]:
                    continue
                while place > 0 and nearest[q, group, place - 1] > gap:
                    nearest[q, group, place] = nearest[q, group, place - 1]
                    found[q, group, place] = found[q, group, place - 1]
                    place -= 1
                nearest[q, group, place], found[q, group, place] = gap, first_row + t
                worst = nearest[q, group, last]


@kernel
def _difference(a: int, b: int, unit: int) -> np.int32:
    """The numeric difference, and `unit` between any two levels. The casts keep it in 32 bits."""
    return min(np.int32(abs(np.int32(a - b))), np.int32(unit))


@kernel
def _search_manhattan(
    rows: np.ndarray,
    tiles: np.ndarray,
    unit: int,
    ends: np.ndarray,
    queries: np.ndarray,
    nearest: np.ndarray,
    found: np.ndarray,
) -> None:
    gaps = np.empty((_STRIP, _TILE), np.int32)
    for index in range(len(tiles)):
        tile = tiles[index]
        for start in range(0, len(queries), _STRIP):
            strip = queries[start : start + _STRIP]
            gaps[:] = 0
            for group in range(rows.shape[1] // _GROUP):
                f = np.uint64(group * _GROUP)
                for q in range(len(strip)):
                    i = np.uint64(strip[q])
                    a0, a1, a2, a3 = rows[i, f], rows[i, f + 1], rows[i, f + 2], rows[i, f + 3]
                    a4, a5, a6, a7 = rows[i, f + 4], rows[i, f + 5], rows[i, f + 6], rows[i, f + 7]
                    for t in range(tile.shape[1]):
                        gaps[q, t] += (
                            _difference(a0, tile[f, t], unit)
                            + _difference(a1, tile[f + 1, t], unit)
                            + _difference(a2, tile[f + 2, t], unit)
                            + _difference(a3, tile[f + 3, t], unit)
                            + _difference(a4, tile[f + 4, t], unit)
                            + _difference(a5, tile[f + 5, t], unit)
                            + _difference(a6, tile[f + 6, t], unit)
                            + _difference(a7, tile[f + 7, t], unit)
                        )
            _keep_nearest(gaps, index * _TILE, ends, strip, nearest[start:], found[start:])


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
                    weights[f] += share / count * _difference(query[f], neighbour[f], unit)
