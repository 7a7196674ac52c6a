"""The Laplacian score."""

from typing import ClassVar

import numpy as np

from fsrepro.jit import kernel
from fsrepro.measures.design import Design
from fsrepro.measures.neighbours import euclidean_neighbours
from fsrepro.selectors.base import Ranker, check_design_size
from fsrepro.tabular.options import TooLargeError, number, with_options
from fsrepro.tabular.table import Table

MAX_PRODUCTS = 2e12  # Rows² × design columns: 200,000 × 50.

# A row far from all others keeps this much weight, so that its edges never vanish entirely.
_LARGEST_EXPONENT = 30.0


@with_options
class LaplacianScore(Ranker):
    """The Laplacian score: keep the columns on which near rows agree.

    It needs no target, and ignores any given.

    Parameters
    ----------
    n_features_to_select : int or float, optional
        A count, or a share of the columns up to 1.0. By default half of them.
    n_neighbors : int, default=5
        The graph joins each row to this many nearest, on min-max scaled columns.
    clip_outliers : bool, default=True
        Move values that lie far from all the others next to the rest, so that one wrong cell
        cannot hide a column. False gives the textbook method.
    categorical_features : list or mask, optional
        The nominal columns, by name or position. By default those of text, booleans or categories.
    n_jobs : int, optional
        Threads to use; -1 for all. The result does not depend on it.

    Attributes
    ----------
    support_ : ndarray of bool
        The kept columns.
    ranking_ : ndarray of int
        Each column's rank. 1 is best.
    scores_ : ndarray of float
        One minus the criterion.
    criterion_ : ndarray of float
        The published score. Lower is better.

    References
    ----------
    X. He, D. Cai and P. Niyogi. Laplacian Score for Feature Selection. NIPS, 2005.

    Examples
    --------
    >>> from fsrepro import LaplacianScore, load_dataset
    >>> X, y = load_dataset("wine")
    >>> LaplacianScore(n_features_to_select=3).fit(X).get_feature_names_out().tolist()
    ['Flavanoids', 'OD280/OD315_of_diluted_wines', 'Proline']
    """

    needs_labels: ClassVar[bool] = False

    n_neighbors: int = number(5, 1, whole=True)
    clip_outliers: bool = True

    def _score(self, table: Table, labels: np.ndarray) -> np.ndarray:
        most = int((MAX_PRODUCTS / max(check_design_size(table, "LaplacianScore"), 50)) ** 0.5)
        if table.n_rows > most:
            raise TooLargeError(
                f"LaplacianScore compares every pair of rows, and takes at most {most:,} of this "
                f"width, not {table.n_rows:,}. Fit it on a random sample of the rows."
            )
        criterion = laplacian_scores(table, min(self.n_neighbors, table.n_rows - 1), self.n_jobs)
        self.criterion_ = self._spread(criterion, np.nan)
        return 1 - criterion

    def _detail(self, column: int) -> str:
        return f"near rows differ {1 - self._usable_scores[column]:.3f} times as much as any two"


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
    neighbours, lengths = euclidean_neighbours(points, n_neighbors, n_jobs).reshape(2, -1)
    edges = np.minimum(rows, neighbours) * n_rows + np.maximum(rows, neighbours)
    edges, places = np.unique(edges, return_index=True)
    (first, second), lengths = np.divmod(edges, n_rows), lengths[places]
    weights = np.exp(-np.minimum(lengths / (lengths.mean() or 1.0), _LARGEST_EXPONENT))
    degrees = np.bincount(first, weights, n_rows) + np.bincount(second, weights, n_rows)

    roughness = _weighted_squares(points, first, second, weights)
    points -= degrees @ points / degrees.sum()
    points *= points
    return design.per_column(roughness) / design.per_column(degrees @ points)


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
