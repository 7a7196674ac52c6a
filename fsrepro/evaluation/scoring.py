"""Which task an experiment is, and how its predictions are scored."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import get_scorer, get_scorer_names, roc_auc_score
from sklearn.utils import get_tags

from fsrepro.tabular.frames import check_row_order
from fsrepro.tabular.options import check_choice
from fsrepro.tabular.target import AUTO, LIKELY_CLASSES, REGRESSION, TASKS, Target

type Scorer = Callable[..., float]

_AUCS = ("roc_auc_ovr", "roc_auc_ovr_weighted", "roc_auc_ovo", "roc_auc_ovo_weighted")


def is_for_quantities(scoring: str) -> bool:
    """Whether one of scikit-learn's scorers, by name, takes a numeric target."""
    return any(word in scoring for word in ("r2", "_error", "_deviance", "_variance"))


def usual_scoring(task: str) -> str:
    """The score by which users' tables are judged, unless they choose another."""
    return "r2" if task == REGRESSION else "balanced_accuracy"


def read_target(X: Any, y: Any, task: str, estimators: Iterable[Any], scoring: Any) -> Target:
    """Read `y` once for all folds. With "auto", the estimators and scorer say what is meant."""
    if isinstance(y, Target):
        return y
    check_row_order(X, y, "y")
    check_choice(task, "task", TASKS)
    kinds = {get_tags(e).estimator_type for e in estimators if hasattr(e, "__sklearn_tags__")}
    if isinstance(scoring, str) and scoring in get_scorer_names():
        kinds.add("regressor" if is_for_quantities(scoring) else "classifier")
    if task == AUTO and kinds - {None} == {"regressor"}:
        task = REGRESSION
    elif task == AUTO and "classifier" in kinds:
        task = LIKELY_CLASSES
    target = Target.of(y, len(X), task)
    if target.is_numeric and "classifier" in kinds:
        raise ValueError(
            "y is continuous, but an estimator or the scoring is for classes. Use a regressor and "
            'a score such as "r2", or pass task="classification" if the values are classes.'
        )
    if not target.is_numeric and target.values.dtype.kind == "f" and (target.values % 1).any():
        return replace(target, values=target.values.astype(str))  # Classifiers refuse fractions.
    return target


def resolve_scorer(scoring: Any) -> Scorer:
    """Return scikit-learn's scorer, made to work in a fold that lacks a rare class.

    None is the estimator's own `score`. The two usual scorers skip checks that cost as much as a
    fit.
    """
    if scoring is None:
        return _own_score
    if scoring == "accuracy":
        return _accuracy
    if scoring == "balanced_accuracy":
        return _balanced_accuracy
    if scoring in _AUCS:
        return partial(_mean_auc, scoring)
    return partial(_with_every_class, get_scorer(scoring))


def _own_score(model: Any, X: np.ndarray, y: np.ndarray) -> float:
    return model.score(X, y)


def _accuracy(model: Any, X: np.ndarray, y: np.ndarray) -> float:
    return float(np.mean(model.predict(X) == y))


def _balanced_accuracy(model: Any, X: np.ndarray, y: np.ndarray) -> float:
    codes = np.unique(y, return_inverse=True)[1]
    return float(np.mean(np.bincount(codes, model.predict(X) == y) / np.bincount(codes)))


class _Widened(ClassifierMixin, BaseEstimator):
    """A fitted classifier that gives no probability to the classes in `y` that it never saw."""

    def __init__(self, model: Any, y: np.ndarray) -> None:
        self.model, self.y, self.classes_ = model, y, np.union1d(model.classes_, y)

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self.model.predict_proba(X) @ (self.model.classes_[:, None] == self.classes_)


def _with_every_class(scorer: Scorer, model: Any, X: np.ndarray, y: np.ndarray) -> float:
    try:
        return scorer(model, X, y)
    except ValueError:
        if not hasattr(model, "predict_proba") or set(model.classes_) == set(y):
            raise
        # A row of no weight tells the scorer of each class that the fold lacks.
        wide, n = _Widened(model, y), len(y)
        y = np.append(y, np.setdiff1d(wide.classes_, y))
        rows = np.arange(len(y))
        with suppress(AttributeError, TypeError):  # The scorer wants something else.
            return scorer(wide, X[rows % n], y, sample_weight=1.0 * (rows < n))
        raise


def _mean_auc(scoring: str, model: Any, X: np.ndarray, y: np.ndarray) -> float:
    """The mean AUC over the classes that the fold holds, or over their pairs."""
    wide, average = _Widened(model, y), "weighted" if "weighted" in scoring else "macro"
    members, chances = y[:, None] == wide.classes_, wide.predict_proba(X)
    if (held := members.any(axis=0)).sum() < 2:
        return np.nan
    if "ovo" in scoring and len(held) > 2:
        return roc_auc_score(y, chances, multi_class="ovo", average=average, labels=wide.classes_)
    return roc_auc_score(members[:, held], chances[:, held], average=average)
