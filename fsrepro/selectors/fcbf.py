"""The fast correlation-based filter."""

import numpy as np

from fsrepro.measures.information import NO_MORE_THAN_CHANCE
from fsrepro.measures.ties import TOLERANCE, best_first
from fsrepro.selectors.counting import CountingRanker
from fsrepro.tabular.options import number, with_options
from fsrepro.tabular.table import Table


@with_options
class FCBF(CountingRanker):
    """The fast correlation-based filter, on symmetric uncertainty.

    Columns are taken in falling relevance. Each removes the later ones that go with it at least as
    closely as with the target. Those that remain are called predominant.

    Parameters
    ----------
    n_features_to_select : int or float, optional
        A count, or a share of the columns up to 1.0. By default the predominant ones.
        If more are wanted, the others follow by relevance.
    threshold : float, default=0.0
        A column needs more relevance than this. The most relevant is always kept.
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
        Each column's symmetric uncertainty with the target.
    criterion_ : ndarray of float
        A predominant column's relevance less its redundancy. NaN for a column never picked.
    redundancy_ : ndarray of float
        Its greatest symmetric uncertainty with an earlier predominant column.
    task_ : str
        "classification" or "regression".

    References
    ----------
    L. Yu and H. Liu. Feature Selection for High-Dimensional Data: A Fast Correlation-Based Filter
    Solution. ICML, 2003.

    Examples
    --------
    >>> from fsrepro import FCBF, load_dataset
    >>> X, y = load_dataset("wine")
    >>> FCBF(n_features_to_select=3).fit(X, y).get_feature_names_out().tolist()
    ['Flavanoids', 'OD280/OD315_of_diluted_wines', 'Proline']
    """

    threshold: float = number(0.0, 0, 1)

    def _score(self, table: Table, labels: np.ndarray) -> np.ndarray:
        information = self._information(table, labels)
        relevance = information.target_uncertainty()
        order = best_first(relevance)
        relevant = relevance[order] > max(self.threshold, NO_MORE_THAN_CHANCE)
        waiting = order[: max(1, relevant.sum())]
        picks: list[int] = []
        redundancy = np.zeros(table.n_columns)
        self._removed_by = np.full(table.n_columns, -1)
        while len(waiting):
            picks.append(waiting[0])
            rest = waiting[1:]
            shared = information.uncertainty(waiting[:1], rest)[0]
            redundancy[rest] = np.maximum(redundancy[rest], shared)
            removed = shared >= relevance[rest] - TOLERANCE
            self._removed_by[rest[removed]], waiting = picks[-1], rest[~removed]
        if self.n_features_to_select is None:
            self._size = len(picks)
        self._redundancy = redundancy
        return self._note_picks(
            picks, relevance, (relevance - redundancy)[picks], redundancy[picks]
        )

    def _detail(self, column: int) -> str:
        detail = f"symmetric uncertainty {self._relevance[column]:.3f} with the target"
        if (rival := self._removed_by[column]) >= 0:
            detail += f", and {self._redundancy[column]:.3f} with {self._name(rival)}"
        return detail
