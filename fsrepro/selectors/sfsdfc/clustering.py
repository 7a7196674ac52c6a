"""SFSDFC's density-based clustering of columns (Algorithm 1), step by step."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from fsrepro.measures.ties import TOLERANCE, best_first
from fsrepro.selectors.sfsdfc.distances import ColumnDistance, Columns
from fsrepro.threads import CACHE_CELLS, spans, thread_map

_TILE = 256
_MOST_HELD = 2000  # Past this many columns, distances are recomputed and not stored.


@dataclass(frozen=True)
class Clustering:
    """Every step's outcome. Centres are column numbers in rising order; labels index them."""

    density: np.ndarray
    reach: float  # R: a temporary centre covers the columns nearer than this.
    temporary_centres: np.ndarray
    temporary_labels: np.ndarray
    radii: np.ndarray  # Of the temporary clusters.
    merges: list[tuple[int, int]]  # (centre that stays, centre absorbed)
    centres: np.ndarray
    labels: np.ndarray
    distance_to_centre: np.ndarray
    n_reads: int  # Of distances, each as often as it was looked at.


class _Tiles:
    """The upper triangle of a distance matrix, in square tiles that are kept if they are few."""

    def __init__(self, distance: ColumnDistance, n_jobs: int | None) -> None:
        self.n_columns, self.n_reads = distance.n_columns, 0
        self._distance, self._n_jobs = distance, n_jobs
        self._held: np.ndarray | None = None
        if self.n_columns <= _MOST_HELD:
            held = np.empty((self.n_columns, self.n_columns))
            for rows, columns, tile in self.map(lambda tile, _: tile):
                held[rows, columns], held[columns, rows] = tile, tile.T
            self._held = held

    def block(self, rows: Columns, columns: Columns) -> np.ndarray:
        block = self._fetch(rows, columns)
        self.n_reads += block.size
        return block

    def _fetch(self, rows: Columns, columns: Columns) -> np.ndarray:
        if self._held is None:
            return self._distance(rows, columns)
        return np.array(self._held[rows][:, columns])

    def map(
        self, function: Callable[[np.ndarray, bool], Any]
    ) -> Iterator[tuple[slice, slice, Any]]:
        """Yield `function(tile, is on the diagonal)` with its place. It may overwrite the tile."""
        strips = spans(self.n_columns, _TILE)

        def along(index: int) -> list[tuple[slice, slice, Any]]:
            rows = strips[index]
            return [(rows, c, function(self._fetch(rows, c), c == rows)) for c in strips[index:]]

        for results in thread_map(along, range(len(strips)), self._n_jobs):
            for rows, columns, result in results:
                self.n_reads += (rows.stop - rows.start) * (columns.stop - columns.start)
                yield rows, columns, result


def cluster_columns(
    distance: ColumnDistance, radius: float = 2 / 3, gamma: float = 5.0, n_jobs: int | None = None
) -> Clustering:
    """Find dense centres, let them cover their surroundings, then merge overlapping clusters."""
    tiles = _Tiles(distance, n_jobs)
    nearest, mean, beta = _typical_distances(tiles)
    density = _density(tiles, gamma / beta if beta > 0 else 0.0)
    reach = nearest + radius * (mean - nearest)
    temporary = _cover(tiles, density, reach)
    every = np.arange(tiles.n_columns)
    temporary_labels, distances = _nearest_centre(tiles, every, temporary)
    radii = np.bincount(temporary_labels, distances) / np.bincount(temporary_labels)
    merges = _merges(tiles, temporary, radii, density)
    centres = np.setdiff1d(temporary, [absorbed for _, absorbed in merges])
    labels, distances = _nearest_centre(tiles, every, centres)
    return Clustering(
        density, reach, temporary, temporary_labels, radii, merges, centres, labels, distances,
        tiles.n_reads,
    )  # fmt: skip


def _typical_distances(tiles: _Tiles) -> tuple[float, float, float]:
    """Mean distance to the nearest column, mean pair distance, and beta = (mean root)²."""
    if tiles.n_columns == 1:
        return 0.0, 0.0, 0.0

    def summarise(tile: np.ndarray, diagonal: bool) -> tuple[np.ndarray, ...]:
        if diagonal:
            np.fill_diagonal(tile, np.inf)
        down, across = tile.min(axis=1), tile.min(axis=0)
        if diagonal:
            np.fill_diagonal(tile, 0)
        sums = np.array([tile.sum(), np.sqrt(tile, out=tile).sum()])
        return down, across, sums if diagonal else 2 * sums

    nearest, totals = np.full(tiles.n_columns, np.inf), np.zeros(2)
    for rows, columns, (down, across, sums) in tiles.map(summarise):
        nearest[rows] = np.minimum(nearest[rows], down)
        nearest[columns] = np.minimum(nearest[columns], across)
        totals += sums
    mean, mean_root = totals / (tiles.n_columns * (tiles.n_columns - 1))
    return float(nearest.mean()), float(mean), float(mean_root**2)


def _density(tiles: _Tiles, sharpness: float) -> np.ndarray:
    """Eq. 4 with its minus sign restored: the sum over k of exp(-sharpness * d(j, k)²)."""

    def summarise(tile: np.ndarray, diagonal: bool) -> tuple[np.ndarray, np.ndarray | float]:
        tile *= tile
        tile *= -sharpness
        np.exp(tile, out=tile)
        return tile.sum(axis=1), 0.0 if diagonal else tile.sum(axis=0)

    density = np.zeros(tiles.n_columns)
    for rows, columns, (down, across) in tiles.map(summarise):
        density[rows] += down
        density[columns] += across
    return density


def _cover(tiles: _Tiles, density: np.ndarray, reach: float) -> np.ndarray:
    """In falling density, each column not yet covered becomes a centre."""
    covered = np.zeros(tiles.n_columns, dtype=bool)
    centres = []
    for column in best_first(density).tolist():
        if not covered[column]:
            centres.append(column)
            distances = tiles.block(slice(column, column + 1), slice(None))[0]
            covered |= distances < max(reach - TOLERANCE, TOLERANCE)
    return np.sort(centres)


def _nearest_centre(
    tiles: _Tiles, columns: np.ndarray, centres: np.ndarray, *, other: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """For each column, the index of its nearest centre (`other` than itself) and the distance."""
    labels, distances = np.empty(len(columns), dtype=np.intp), np.empty(len(columns))
    for span in spans(len(columns), max(_TILE, CACHE_CELLS // len(centres))):
        block = tiles.block(columns[span], centres)
        block[columns[span, None] == centres] = np.inf if other else -1
        least = block.min(axis=1, keepdims=True)
        labels[span] = np.argmax(block <= least + TOLERANCE, axis=1)
        distances[span] = np.maximum(least[:, 0], 0)
    return labels, distances


def _merges(
    tiles: _Tiles, centres: np.ndarray, radii: np.ndarray, density: np.ndarray
) -> list[tuple[int, int]]:
    """Remark 1, in one pass: a cluster merges with its nearest if d < r1 + r2, at most once."""
    neighbours, distances = _nearest_centre(tiles, centres, centres, other=True)
    order = best_first(density[centres])
    place = np.argsort(order)
    merged = np.zeros(len(centres), dtype=bool)
    merges = []
    for cluster in order.tolist():
        pair = [cluster, neighbours[cluster]]
        if distances[cluster] < radii[pair].sum() - TOLERANCE and not merged[pair].any():
            merged[pair] = True
            stays, absorbed = centres[sorted(pair, key=place.__getitem__)].tolist()
            merges.append((stays, absorbed))
    return merges
