"""AllRelevant: every column that is linked to the target, at a chosen false discovery rate."""

from typing import Any, Self

import numpy as np

from fsrepro.search.links import find_links
from fsrepro.selectors.base import TableSelector
from fsrepro.tabular.options import number, with_options
from fsrepro.threads import one_native_thread


@with_options
class AllRelevant(TableSelector):
    """Keep every column that is linked to the target, and bound the share of false finds.

    Each column is tested for a trend, a curve, any other shape, and an interaction with a second
    column. The null hypothesis is that it is independent of the target and of the columns that
    matter. A column that only echoes a cause is therefore relevant too. It may keep nothing.

    Parameters
    ----------
    fdr : float, default=0.1
        The false discovery rate: the expected share of the kept columns that have no link.
    task : {"auto", "classification", "regression"}, default="auto"
        Whether the target holds classes or quantities.
    categorical_features : names, positions or a mask, optional
        The nominal columns. By default, those of text, booleans and categories.
    n_jobs : int, optional
        Threads. The result does not depend on it.

    Attributes
    ----------
    q_values_ : ndarray of shape (columns,)
        The lowest `fdr` at which each column is kept. It is 1 for a column set aside.
    p_values_ : ndarray of shape (columns,)
        Corrected for the several tests of one column, but not for the number of columns.
    support_ : ndarray of shape (columns,)
        The mask of kept columns.
    task_ : str
        The task that was used.

    References
    ----------
    Y. Benjamini and Y. Hochberg. Controlling the false discovery rate. Journal of the Royal
    Statistical Society B 57(1), 1995.

    Examples
    --------
    >>> import numpy as np
    >>> from fsrepro import AllRelevant
    >>> X = np.random.default_rng(0).normal(size=(400, 50))
    >>> y = X[:, 3] ** 2 + 2 * X[:, 10] * X[:, 20] > 0.5
    >>> AllRelevant(fdr=0.01).fit(X, y).get_support(indices=True).tolist()
    [3, 10, 20]
    """

    fdr: float = number(0.1, 0, 0.99)
    task: str = "auto"

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Test the columns.

        Parameters
        ----------
        X : frame or array of shape (rows, columns)
            Numbers, text, dates and missing values, as they are.
        y : array of shape (rows,)
            The target.
        groups : array of shape (rows,), optional
            Rows that share a value, such as one patient's visits, are not taken as independent.
            Nor are copied rows.

        Returns
        -------
        self
        """
        data = self._screen(X, y, groups)
        with one_native_thread():
            self._links = find_links(data.usable, data.target, data.row_groups(), self.n_jobs)
        self._usable_scores = np.abs(np.log10(np.maximum(self._links.p_values, 1e-300)))
        self.p_values_ = self._spread(self._links.p_values, 1.0)
        self.q_values_ = self._spread(self._links.q_values, 1.0)
        self.support_ = self.q_values_ <= self.fdr
        return self

    def _extra_columns(self) -> dict[str, np.ndarray]:
        return {"q_value": self.q_values_}

    def _reasons(self) -> list[str]:
        return self._links.describe(self.fdr, self._name)
