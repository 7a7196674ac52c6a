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

from fsrepro.tabular.options import check_choice
from fsrepro.tabular.target import AUTO, CLASSES_ONLY, REGRESSION, TASKS, Target

Scorer = Callable[..., float]

_REGRESSION_WORDS = ("r2", "_error", "_deviance", "_variance")


def read_target(y: Any, n_rows: int, task: str, estimators: Iterable[Any], scoring: Any) -> Target:
    """Read `y` once for all folds. With "auto", the estimators and scorer say what is meant."""
    if isinstance(y, Target):
        return y
    check_choice(task, "task", TASKS)
    kinds = {get_tags(e).estimator_type for e in estimators if hasattr(e, "__sklearn_tags__")}
    if isinstance(scoring, str) and scoring in get_scorer_names():
        numeric = any(word in scoring for word in _REGRESSION_WORDS)
        kinds.add("regressor" if numeric else "classifier")
    if task == AUTO and kinds - {None} == {"regressor"}:
        task = REGRESSION
    if task != AUTO or "classifier" not in kinds:
        target = Target.of(y, n_rows, task)
    else:
        try:
            target = Target.of(y, n_rows, CLASSES_ONLY)
        except ValueError:
            target = Target.of(y, n_rows, AUTO)
    if target.is_numeric and "classifier" in kinds:
        raise ValueError(
            "y is continuous, but an estimator or the scoring is for classes. Use a regressor and "
            'a score such as "r2", or pass task="classification" if the values are classes.'
        )
    if not target.is_numeric and target.values.dtype.kind == "f" and (target.values % 1).any():
        return replace(target, values=target.values.astype(str))  # Classifiers refuse fractions.
    return target


def strata(target: Target) -> np.ndarray:
    """What folds are stratified on: the classes, or bins of the quantities."""
    return target.codes if target.is_numeric else target.values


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
    if scoring in ("roc_auc_ovr", "roc_auc_ovr_weighted"):
        return partial(_one_against_rest, weighted=scoring.endswith("weighted"))
    if scoring in ("roc_auc_ovo", "roc_auc_ovo_weighted"):
        return partial(_one_against_one, weighted=scoring.endswith("weighted"))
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


def _one_against_rest(model: Any, X: np.ndarray, y: np.ndarray, weighted: bool) -> float:
    """The mean AUC over the classes that the fold holds."""
    wide = _Widened(model, y)
    members = y[:, None] == wide.classes_
    held = members.any(axis=0)
    if held.sum() < 2:
        return np.nan
    average = "weighted" if weighted else "macro"
    return roc_auc_score(members[:, held], wide.predict_proba(X)[:, held], average=average)


def _one_against_one(model: Any, X: np.ndarray, y: np.ndarray, weighted: bool) -> float:
    wide = _Widened(model, y)
    if len(wide.classes_) == 2 or len(set(y)) < 2:
        return _one_against_rest(model, X, y, weighted)
    average = "weighted" if weighted else "macro"
    chances = wide.predict_proba(X)
    return roc_auc_score(y, chances, multi_class="ovo", average=average, labels=wide.classes_)
