"""The user's own selectors, estimator and scorer, as SelectorCV runs them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.dummy import DummyClassifier, DummyRegressor

from fsrepro.evaluation.folds import Split
from fsrepro.evaluation.methods import choose, is_sized
from fsrepro.evaluation.preparation import Data, Fold, Preparation
from fsrepro.tabular.screening import ScreenedTable

Subsets = dict[int | None, np.ndarray]  # Usable columns by size. None is a method's own size.


def subsets_by(
    selector: Any, data: ScreenedTable, fold: Fold, sizes: list[int], required: np.ndarray
) -> Subsets:
    """What a selector keeps of a fold's training rows at each size, with the `required` columns."""
    usable = np.full(data.table.n_columns, -1)
    usable[data.positions] = np.arange(len(data.positions))
    asked: list[Any] = [None]
    if is_sized(selector):
        n_required = int(required.sum())
        # A selector may pick required or useless columns too, so ask on until enough others are in.
        slack = n_required + len(data.set_aside)
        steps = {*range(min(slack, 8) + 1), slack}
        others = {size - n_required for size in sizes} - {0}
        asked = sorted({min(k + step, data.table.n_columns) for k in others for step in steps})
    picks = {}
    y = data.target.values[fold.train]
    for size, (columns, _) in choose(selector, fold, y, asked, data.target.task) if asked else ():
        chosen = usable[list(columns)]
        picks[size] = np.union1d(chosen[chosen >= 0], np.flatnonzero(required))
    if not is_sized(selector):
        return picks
    found = {len(columns): columns for columns in [np.flatnonzero(required), *picks.values()]}
    return {size: found[max(k for k in found if k <= size)] for size in sizes}


class EstimatorScores:
    """Scores subsets of the usable columns with a scikit-learn estimator."""

    def __init__(
        self,
        data: ScreenedTable,
        folds: list[Fold],
        splits: list[Split],
        estimator: Any,
        scorer: Any,
        metadata: tuple[Mapping[str, Any], Mapping[str, Any]],
    ) -> None:
        self.data, self.folds, self.splits = data, folds, splits
        self.estimator, self.scorer, self.metadata = estimator, scorer, metadata

    def score(self, fold: int, columns: np.ndarray) -> tuple[float, float]:
        """A fold's score, twice: there is no smoother form. With no column, that of guessing."""
        (train, test), y = self.splits[fold], self.data.target.values
        seen, unseen = self.folds[fold].for_classifier(tuple(self.data.positions[columns]))
        for_fit, for_score = (
            {key: _of_rows(value, rows, len(y)) for key, value in given.items()}
            for given, rows in zip(self.metadata, (train, test), strict=True)
        )
        if len(columns):
            model = clone(self.estimator).fit(seen, y[train], **for_fit)
        else:
            guess = DummyRegressor() if self.data.target.is_numeric else DummyClassifier()
            model = guess.fit(seen, y[train])
        score = float(self.scorer(model, unseen, y[test], **for_score))
        return score, score


def prepared_folds(
    data: ScreenedTable, splits: list[Split], categorical_features: Any, scale: Any
) -> list[Fold]:
    """The folds as the engine hands them to selectors and estimators."""
    numbers = Data.of(data.original, categorical_features)
    return [Fold(numbers, *split, Preparation(scale, one_hot=True)) for split in splits]


def _of_rows(value: Any, rows: np.ndarray, n_rows: int) -> Any:
    return np.asarray(value)[rows] if np.shape(value)[:1] == (n_rows,) else value
