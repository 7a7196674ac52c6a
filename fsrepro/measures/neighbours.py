"""Nearest rows, for ReliefF and the Laplacian score. Ties go to the earlier row."""

from collections.abc import Callable

import numpy as np

from fsrepro.jit import kernel
from fsrepro.threads import spans, thread_map

_TILE = 128  # Rows compared with a query in one vector loop.
GROUP = 8  # Columns added in one pass over a tile.
_STRIP = 32  # Queries whose running distances fit in the first-level cache.


def manhattan_neighbours(
    rows: np.ndarray, unit: int, ends: np.ndarray, n_neighbors: int
) -> Callable[[np.ndarray], np.ndarray]:
    """Return a search for the nearest other rows in each group of consecutive rows.

    `rows` come from `on_grid` with `GROUP` lanes, and the groups stop at `ends`. The search maps
    row numbers to an array of (queries, groups, n_neighbors), with -1 where a group runs out.
    """
    tiles = np.zeros((-(-len(rows) // _TILE), rows.shape[1], _TILE), dtype=np.int32)
    for tile, span in zip(tiles, spans(len(rows), _TILE), strict=True):
        tile[:, : span.stop - span.start] = rows[span].T

    def search(queries: np.ndarray) -> np.ndarray:
        shape = (len(queries), len(ends), n_neighbors)
        nearest, found = np.full(shape, 2**31 - 1, dtype=np.int32), np.full(shape, -1)
        _search_manhattan(rows, tiles, unit, ends, queries, nearest, found)
        return found

    return search


def euclidean_neighbours(points: np.ndarray, n_neighbors: int, n_jobs: int | None) -> np.ndarray:
    """Each row's nearest other rows and their squared distances, as (2, rows, n_neighbors).

    `points` must be whole numbers with squared norms below 2⁵¹. Their dot products are then exact,
    whichever way a BLAS library orders them.
    """
    n_rows = len(points)
    half_norms = np.einsum("ij,ij->i", points, points) / 2
    one_group = np.array([n_rows])

    def search(strip: slice) -> np.ndarray:
        queries = np.arange(strip.start, strip.stop)
        shape = (len(queries), 1, n_neighbors)
        nearest, found = np.full(shape, np.inf), np.full(shape, -1)
        for tile in spans(n_rows, 256):
            distances = points[strip] @ points[tile].T
            # Not the distance, but it orders a query's rows as the distance does.
            np.subtract(half_norms[tile], distances, out=distances)
            _keep_nearest(distances, tile.start, one_group, queries, nearest, found)
        return np.array([found[:, 0], 2 * (nearest[:, 0] + half_norms[strip, None])], np.int64)

    return np.concatenate(list(thread_map(search, spans(n_rows, 256), n_jobs)), axis=1)


@kernel
def _keep_nearest(
    distances: np.ndarray,
    first_row: int,
    ends: np.ndarray,
    queries: np.ndarray,
    nearest: np.ndarray,
    found: np.ndarray,
) -> None:
    """Merge a tile of distances into each query's sorted list per group of consecutive rows."""
    last, stop = nearest.shape[2] - 1, 0
    for group in range(len(ends)):
        start, stop = stop, max(0, min(ends[group] - first_row, distances.shape[1]))
        for q in range(len(queries) if start < stop else 0):
            worst, hopeful = nearest[q, group, last], np.int32(0)
            for t in range(np.uint64(start), np.uint64(stop)):
                hopeful = np.int32(hopeful + (distances[q, t] < worst))
            for t in range(start, stop if hopeful else start):
                distance, place = distances[q, np.uint64(t)], last
                if distance >= worst or first_row + t == queries[q]:
                    continue
                while place > 0 and nearest[q, group, place - 1] > distance:
                    nearest[q, group, place] = nearest[q, group, place - 1]
                    found[q, group, place] = found[q, group, place - 1]
                    place -= 1
                nearest[q, group, place], found[q, group, place] = distance, first_row + t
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
    distances = np.empty((_STRIP, _TILE), np.int32)
    for index in range(len(tiles)):
        tile = tiles[index]
        for start in range(0, len(queries), _STRIP):
            strip = queries[start : start + _STRIP]
            distances[:] = 0
            for group in range(rows.shape[1] // GROUP):
                f = np.uint64(group * GROUP)
                for q in range(len(strip)):
                    i = np.uint64(strip[q])
                    a0, a1, a2, a3 = rows[i, f], rows[i, f + 1], rows[i, f + 2], rows[i, f + 3]
                    a4, a5, a6, a7 = rows[i, f + 4], rows[i, f + 5], rows[i, f + 6], rows[i, f + 7]
                    for t in range(tile.shape[1]):
                        distances[q, t] += (
                            _difference(a0, tile[f, t], unit)
                            + _difference(a1, tile[f + 1, t], unit)
                            + _difference(a2, tile[f + 2, t], unit)
                            + _difference(a3, tile[f + 3, t], unit)
                            + _difference(a4, tile[f + 4, t], unit)
                            + _difference(a5, tile[f + 5, t], unit)
                            + _difference(a6, tile[f + 6, t], unit)
                            + _difference(a7, tile[f + 7, t], unit)
                        )
            _keep_nearest(distances, index * _TILE, ends, strip, nearest[start:], found[start:])
