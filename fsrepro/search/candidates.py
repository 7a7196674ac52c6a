"""The user's own selectors, estimator and scorer, as SelectorCV runs them."""

from typing import Any

import numpy as np

from fsrepro.evaluation.methods import choose, is_sized
from fsrepro.evaluation.preparation import Fold
from fsrepro.tabular.screening import ScreenedTable

type Subsets = dict[int | None, np.ndarray]  # Usable columns by size. None is a method's own.
type Metadata = tuple[dict[str, Any], dict[str, Any]]  # For the estimator's fit; for the scorer.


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
    for size, (columns, _) in choose(selector, fold, asked) if asked else ():
        chosen = usable[list(columns)]
        picks[size] = np.union1d(chosen[chosen >= 0], np.flatnonzero(required))
    if not is_sized(selector):
        return picks
    found = {len(columns): columns for columns in [np.flatnonzero(required), *picks.values()]}
    return {size: found[max(k for k in found if k <= size)] for size in sizes}


def score_with(
    estimator: Any, scorer: Any, metadata: Metadata, fold: Fold, columns: np.ndarray
) -> float:
    """An estimator's score on a fold, with some of the user's columns."""
    for_fit, for_score = (
        {key: _of_rows(value, rows, fold.data.table.n_rows) for key, value in given.items()}
        for given, rows in zip(metadata, fold.split, strict=True)
    )
    model, test = fold.fit(estimator, tuple(columns), **for_fit)
    return float(scorer(model, test, fold.y_test, **for_score))


def _of_rows(value: Any, rows: np.ndarray, n_rows: int) -> Any:
    return np.asarray(value)[rows] if np.shape(value)[:1] == (n_rows,) else value
