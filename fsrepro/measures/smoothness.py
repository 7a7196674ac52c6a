"""How smoothly each column varies over the graph of nearest rows (He, Cai and Niyogi, 2005)."""

import numpy as np

from fsrepro.jit import kernel
from fsrepro.measures.design import Design
from fsrepro.measures.neighbours import euclidean_neighbours
from fsrepro.table import Table

# A row far from all others keeps this much weight, so that its edges never vanish entirely.
_LARGEST_EXPONENT = 30.0


def laplacian_scores(table: Table, n_neighbors: int, n_jobs: int | None = None) -> np.ndarray:
    """f'Lf / f'Df per column, with heat-kernel weights whose width is the mean squared edge.

    A nominal column sums both forms over its indicators, and a mismatch is a distance of 1.
    """
    design = Design(table)
    points = design.matrix(n_jobs)
    unit = 2.0 ** int(np.log2(2.0**50 / table.n_columns) / 2)
    points *= np.where(design.is_indicator, unit / np.sqrt(2), unit)
    np.rint(points, out=points)

    n_rows = table.n_rows
    rows = np.repeat(np.arange(n_rows), n_neighbors)
    neighbours = euclidean_neighbours(points, n_neighbors, n_jobs).ravel()
    pairs = np.unique(np.minimum(rows, neighbours) * n_rows + np.maximum(rows, neighbours))
    first, second = np.divmod(pairs, n_rows)
    lengths = _squared_lengths(points, first, second)
    weights = np.exp(-np.minimum(lengths / (lengths.mean() or 1.0), _LARGEST_EXPONENT))
    degrees = np.bincount(first, weights, n_rows) + np.bincount(second, weights, n_rows)

    roughness = _weighted_squares(points, first, second, weights)
    points -= degrees @ points / degrees.sum()
    points *= points
    return design.per_column(roughness) / design.per_column(degrees @ points)


@kernel
def _squared_lengths(points: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    lengths = np.empty(len(first), np.int64)
    for edge in range(len(first)):
        a, b, total = points[first[edge]], points[second[edge]], np.int64(0)
        for f in range(len(a)):
            total += np.int64((a[f] - b[f]) * (a[f] - b[f]))  # Integer sums vectorise.
        lengths[edge] = total
    return lengths


@kernel
def _weighted_squares(
    points: np.ndarray, first: np.ndarray, second: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    sums = np.zeros(points.shape[1])
    for edge in range(len(first)):
        a, b, weight = points[first[edge]], points[second[edge]], weights[edge]
        for f in range(len(a)):
            sums[f] += weight * (a[f] - b[f]) * (a[f] - b[f])
    return sums
