"""Turn a fold of a mixed table into finite numbers, learning from its training rows only."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.dummy import DummyClassifier, DummyRegressor

from fsrepro.evaluation.folds import Split
from fsrepro.tabular.encoding import EncodedTable
from fsrepro.tabular.target import Target

_MOST_LEVELS = 32
_GRID = 2.0**20


@dataclass(frozen=True)
class Preparation:
    """How an estimator sees the table. A missing number always takes the median.

    Parameters
    ----------
    scale : {"minmax", "standard", "rank"}, optional
        "rank" is the share of training rows below. By default nothing is scaled.
    one_hot : bool, default=False
        Give each common level of a nominal column its own 0/1 column. Otherwise the column holds
        its levels' numbers, in their own order, with the commonest level where it is missing.
    before_selection : bool, default=False
        Selectors get the filled and scaled array too, not the table as it is.
    snap : bool, default=False
        Round scaled values to six decimals or so, in binary. Their dot products are then exact, so
        that an SVM gives the same answer with any BLAS.

    Examples
    --------
    >>> Preparation("standard", one_hot=True).scale
    'standard'
    """

    scale: Literal["minmax", "standard", "rank"] | None = None
    one_hot: bool = False
    before_selection: bool = False
    snap: bool = False


class Fold:
    """One split of the data. Arrays hold the training rows first, then the test rows."""

    def __init__(self, data: EncodedTable, target: Target, split: Split, how: Preparation) -> None:
        self.data, self.target, self.split, self.how = data, target, split, how
        self.y_train, self.y_test = (target.values[rows] for rows in split)
        self.train, self._rows, self._n = split[0], np.concatenate(split), len(split[0])

    def fit(self, estimator: Any, columns: tuple[int, ...], **params: Any) -> tuple[Any, Any]:
        """A copy of the estimator fitted on some columns, and the test matrix that it takes."""
        train, test = self.for_classifier(columns)
        if not columns:  # With nothing to go on, an estimator can only guess.
            estimator = DummyRegressor() if self.target.is_numeric else DummyClassifier()
        model = clone(estimator)
        model.fit(train, self.y_train, **params if columns else {})
        return model, test

    def for_selector(self, *, mixed_types: bool, named: bool) -> Any:
        """The training rows: untouched for a selector that takes mixed types, else as numbers."""
        X = self.data.original
        if self.how.before_selection:
            return self._scaled[: self._n].copy()
        if mixed_types:
            return X.iloc[self.train] if isinstance(X, pd.DataFrame) else X[self.train]
        numbers = self._filled[: self._n].copy()
        if named and isinstance(X, pd.DataFrame) and X.columns.is_unique:
            return pd.DataFrame(numbers, X.index[self.train], X.columns.map(str), copy=False)
        return numbers

    def for_classifier(self, columns: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
        """The training and test matrices for some columns of the table."""
        matrix, source = self._expanded
        wanted = np.zeros(self.data.table.n_columns, dtype=bool)
        wanted[list(columns)] = True
        part = matrix.compress(wanted[source], axis=1)
        return part[: self._n], part[self._n :]

    @cached_property
    def _filled(self) -> np.ndarray:
        values = np.ascontiguousarray(self.data.numbers[self._rows])
        missing = np.isnan(values)
        for j in np.flatnonzero(missing.any(axis=0)):
            known = values[: self._n, j][~missing[: self._n, j]]
            if not known.size:
                values[:, j] = 0
            elif self.data.table.nominal[j]:
                values[missing[:, j], j] = np.bincount(known.astype(int)).argmax()
            else:
                values[missing[:, j], j] = np.median(known)
        return values

    @cached_property
    def _scaled(self) -> np.ndarray:
        values, train = self._filled, self._filled[: self._n]
        if self.how.scale is None:
            return values
        if self.how.scale == "rank":
            return np.column_stack([_ranks(column, self._n) for column in values.T])
        span = np.ptp(train, axis=0)
        if self.how.scale == "minmax":
            return (values - train.min(axis=0)) / np.where(span > 0, span, 1)
        return (values - train.mean(axis=0)) / np.where(span > 0, train.std(axis=0), 1)

    @cached_property
    def _expanded(self) -> tuple[np.ndarray, np.ndarray]:
        """The classifier's matrix, and the table's column behind each of its columns."""
        table = self.data.table
        matrix = np.round(self._scaled * _GRID) / _GRID if self.how.snap else self._scaled
        if not (self.how.one_hot and table.nominal.any()):
            return matrix, np.arange(table.n_columns)
        blocks = [
            _indicators(table.values[self._rows, j], self._n) if nominal else matrix[:, [j]]
            for j, nominal in enumerate(table.nominal)
        ]
        widths = [block.shape[1] for block in blocks]
        return np.hstack(blocks, dtype=float), np.repeat(np.arange(table.n_columns), widths)


def _ranks(column: np.ndarray, n_train: int) -> np.ndarray:
    levels, counts = np.unique(column[:n_train], return_counts=True)
    return np.interp(column, levels, (counts.cumsum() - counts / 2) / n_train)


def _indicators(codes: np.ndarray, n_train: int) -> np.ndarray:
    levels, counts = np.unique(codes[:n_train], return_counts=True)
    # One column tells two levels apart, and a level seen once says nothing about another row.
    count = 1 if len(levels) <= 2 else np.clip(np.sum(counts > 1), 1, _MOST_LEVELS)
    return codes[:, None] == levels[np.argsort(-counts, kind="stable")[:count]]
