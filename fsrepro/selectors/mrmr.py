"""mRMR and MIFS: relevance less a penalty for redundancy, one column at a time."""

import numpy as np

from fsrepro.selectors.counting import CountingRanker
from fsrepro.tabular.options import number, with_options
from fsrepro.tabular.table import Table


class _RelevanceLessRedundancy(CountingRanker):
    def _pick(self, table: Table, labels: np.ndarray, beta: float, mean: bool) -> np.ndarray:
        information = self._information(table, labels)
        steps = np.arange(min(self._size, table.n_columns))
        shares = 1 / np.maximum(steps, 1) if mean else np.ones(len(steps))
        picks, summed, self._closest, self._shared = information.greedy(beta * shares)
        criterion = information.relevance[picks] - beta * shares * summed
        return self._note_picks(picks, information.relevance, criterion, shares * summed)

    def _detail(self, column: int) -> str:
        detail = f"{self._relevance[column]:.3f} bits about the target"
        if (closest := self._closest[column]) >= 0:
            detail += f"; shares {self._shared[column]:.3f} with {self._name(closest)}"
        return detail


class MRMR(_RelevanceLessRedundancy):
    """Minimum redundancy, maximum relevance.

    Each pick maximises its information about the target less its *mean* information about the
    earlier picks.

    Parameters
    ----------
    n_features_to_select : int or float, optional
        A count, or a share of the columns up to 1.0. By default half of them.
    task : {"auto", "classification", "regression"}, default="auto"
        Whether `y` holds classes or quantities. Quantities are cut into bins of equal counts.
    categorical_features : list or mask, optional
        The nominal columns, by name or position. By default those of text, booleans or categories.
    n_bins : int or "auto", default="auto"
        Bins for each numeric column. "auto" takes the cube root of the rows, from 3 to 10, and
        subtracts the information that chance alone would give. A number gives the textbook method.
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
        Each column's information about the target, in bits.
    criterion_ : ndarray of float
        Relevance less redundancy, when the column was picked. NaN for a column never picked.
    redundancy_ : ndarray of float
        A pick's mean information about the earlier picks.
    task_ : str
        "classification" or "regression".

    References
    ----------
    H. Peng, F. Long and C. Ding. Feature Selection Based on Mutual Information: Criteria of Max-
    Dependency, Max-Relevance, and Min-Redundancy. IEEE TPAMI 27(8), 2005.

    Examples
    --------
    >>> from fsrepro import MRMR, load_dataset
    >>> X, y = load_dataset("wine")
    >>> MRMR(n_features_to_select=3).fit(X, y).get_feature_names_out().tolist()
    ['Alcohol', 'Flavanoids', 'Proline']
    """

    def _score(self, table: Table, labels: np.ndarray) -> np.ndarray:
        return self._pick(table, labels, beta=1.0, mean=True)


@with_options
class MIFS(_RelevanceLessRedundancy):
    """Mutual information feature selection.

    Each pick maximises its information about the target less `beta` times its *summed*
    information about the earlier picks.

    Parameters
    ----------
    n_features_to_select : int or float, optional
        A count, or a share of the columns up to 1.0. By default half of them.
    beta : float, default=0.5
        The weight of redundancy. 0 ranks by relevance alone.
    task : {"auto", "classification", "regression"}, default="auto"
        Whether `y` holds classes or quantities. Quantities are cut into bins of equal counts.
    categorical_features : list or mask, optional
        The nominal columns, by name or position. By default those of text, booleans or categories.
    n_bins : int or "auto", default="auto"
        Bins for each numeric column. "auto" takes the cube root of the rows, from 3 to 10, and
        subtracts the information that chance alone would give. A number gives the textbook method.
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
        Each column's information about the target, in bits.
    criterion_ : ndarray of float
        Relevance less `beta` times redundancy, when picked. NaN for a column never picked.
    redundancy_ : ndarray of float
        A pick's summed information about the earlier picks.
    task_ : str
        "classification" or "regression".

    References
    ----------
    R. Battiti. Using Mutual Information for Selecting Features in Supervised Neural Net Learning.
    IEEE Transactions on Neural Networks 5(4), 1994.

    Examples
    --------
    >>> from fsrepro import MIFS, load_dataset
    >>> X, y = load_dataset("wine")
    >>> MIFS(n_features_to_select=3).fit(X, y).get_feature_names_out().tolist()
    ['Alcohol', 'Flavanoids', 'Proline']
    """

    beta: float = number(0.5, 0)

    def _score(self, table: Table, labels: np.ndarray) -> np.ndarray:
        return self._pick(table, labels, float(self.beta), mean=False)
