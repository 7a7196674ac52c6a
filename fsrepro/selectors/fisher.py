"""The Fisher score."""

import numpy as np

from fsrepro.selectors.base import Ranker
from fsrepro.tabular.options import with_options
from fsrepro.tabular.table import Table
from fsrepro.threads import CACHE_CELLS, spans, thread_map

# Shares this close to 0 or 1 are rounding. The cap also gives a perfect column a finite score.
_ROUNDING = 1e-12


@with_options
class FisherScore(Ranker):
    """Rank each column alone by its scatter between classes over its scatter within them.

    For a numeric column that is `f_classif`'s F times (classes - 1) / (rows - classes). A nominal
    column gets the score of its best numeric coding, corrected for its number of levels.

    Parameters
    ----------
    n_features_to_select : int or float, optional
        A count, or a share of the columns up to 1.0. By default half of them.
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
        The ratio of the two scatters.
    task_ : str
        Always "classification".

    References
    ----------
    Eq. 2 of Z. Zhao, Z. Rui and X. Duan. Feature selection for binary classification based on class
    labeling, SOM, and hierarchical clustering. Measurement and Control 56(9-10), 2023.

    Examples
    --------
    >>> from fsrepro import FisherScore, load_dataset
    >>> X, y = load_dataset("wine")
    >>> FisherScore(n_features_to_select=3).fit(X, y).get_feature_names_out().tolist()
    ['Flavanoids', 'OD280/OD315_of_diluted_wines', 'Proline']
    """

    clip_outliers: bool = True

    def _score(self, table: Table, labels: np.ndarray) -> np.ndarray:
        return fisher_scores(table, labels, self.n_jobs)

    def _detail(self, column: int) -> str:
        ratio = self._usable_scores[column]
        return f"the class explains {ratio / (1 + ratio):.1%} of its variance"


def fisher_scores(table: Table, labels: np.ndarray, n_jobs: int | None = None) -> np.ndarray:
    """FS-CSH's Eq. 2 per column. A nominal column is scored by its best numeric coding."""
    sizes = np.bincount(labels)
    between = _numeric_shares(table, labels, sizes, n_jobs)  # Of the total scatter.
    for column in np.flatnonzero(table.nominal):
        between[column] = _nominal_share(table.values[:, column].astype(np.intp), labels, sizes)
    between = np.where(between < _ROUNDING, 0.0, np.minimum(between, 1 - _ROUNDING))
    return between / (1 - between)


def _numeric_shares(
    table: Table, labels: np.ndarray, sizes: np.ndarray, n_jobs: int | None
) -> np.ndarray:
    height = min(table.n_rows, 2048)
    classes = np.arange(len(sizes))[:, None]

    def shares(columns: slice) -> np.ndarray:
        sums, squares = 0.0, 0.0
        for rows in spans(table.n_rows, height):
            block = table.scaled(rows, columns)
            sums += (labels[rows] == classes).astype(float) @ block
            squares += np.einsum("ij,ij->j", block, block)
        mean = np.sum(sums, axis=0) / table.n_rows
        return sizes @ (sums / sizes[:, None] - mean) ** 2 / (squares - table.n_rows * mean**2)

    pieces = spans(table.n_columns, CACHE_CELLS // height)
    return np.concatenate(list(thread_map(shares, pieces, n_jobs)))


def _nominal_share(levels: np.ndarray, labels: np.ndarray, sizes: np.ndarray) -> float:
    """The first squared canonical correlation, less what fitting a value per level adds by luck."""
    n_rows, n_levels = len(levels), levels.max() + 1
    cells = np.bincount(levels * len(sizes) + labels, minlength=n_levels * len(sizes))
    counts = cells.reshape(n_levels, -1)
    expected = np.outer(counts.sum(axis=1), sizes) / n_rows
    share = np.linalg.norm((counts - expected) / np.sqrt(expected * n_rows), 2) ** 2
    return float(share - (1 - share) * (n_levels - 2) / max(n_rows - n_levels, 1))
