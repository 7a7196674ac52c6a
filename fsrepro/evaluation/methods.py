"""Get subsets of columns from any kind of selector, with as few fits as it allows."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from inspect import signature
from numbers import Real
from typing import Any

import numpy as np
from sklearn.base import OneToOneFeatureMixin, clone
from sklearn.feature_selection import SelectFromModel, SelectKBest, SelectorMixin
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from fsrepro.evaluation.preparation import Fold
from fsrepro.selectors.base import TableSelector

type Subset = tuple[int, ...]
type Choice = tuple[Subset, float]  # The columns, and the seconds that fitting took.
CONTROLS = RANDOM, ALL_COLUMNS, GUESS = ("Random", "All columns", "Guess the mean")
_SIZE_OPTIONS = ("n_features_to_select", "n_features", "k_features")


@dataclass(frozen=True)
class RandomSubset:
    """The control: in each fold, random columns, as many as each other method kept there.

    Parameters
    ----------
    random_state : int, default=0
        With the fold's rows, it seeds the draw.
    """

    random_state: int = 0


@dataclass(frozen=True)
class NoColumns:
    """The control that guesses the training rows' mean, or their commonest class."""


def _steps(selector: Any) -> list[Any]:
    return [step for _, step in selector.steps] if isinstance(selector, Pipeline) else [selector]


def check_method(name: str, method: Any) -> None:
    """Refuse what cannot say which of the table's columns it keeps."""
    if isinstance(method, type):
        raise TypeError(f"{name!r} is a class: pass an instance, such as {method.__name__}().")
    if hasattr(method, "fit"):
        *before, last = _steps(method)
        in_place = SelectorMixin | OneToOneFeatureMixin | SimpleImputer
        if not (hasattr(last, "get_support") and hasattr(last, "get_params")):
            raise TypeError(f"{name!r} is not a selector: it needs get_support and get_params.")
        if not all(isinstance(step, in_place) for step in before):
            raise TypeError(f"{name!r} has a step that may mix or reorder the table's columns.")
    elif not (method is None or callable(method) or isinstance(method, RandomSubset | NoColumns)):
        if np.ndim(method) != 1 or np.asarray(method).dtype.kind not in "iu":
            raise TypeError(f"{name!r} is not a selector, a score function or a list of positions.")
        if min(method) < 0 or len(set(method)) < len(method):
            raise ValueError(f"{name!r} must list distinct column positions, counted from 0.")


def stated_size(method: Any) -> Any:
    """The count or share of columns that a selector was built to keep; None if left at default."""
    if not hasattr(method, "fit"):
        return None
    last = _steps(method)[-1]
    option = next(iter(_size_options(last, 1)), None)
    if option is None:
        return None
    size, declared = last.get_params()[option], signature(type(last)).parameters.get(option)
    return size if isinstance(size, Real) and not (declared and size == declared.default) else None


def is_sized(method: Any) -> bool:
    """Whether the method can be told how many columns to keep."""
    if hasattr(method, "fit"):
        return bool(_size_options(method, 1))
    return not isinstance(method, NoColumns | None)


def choose(method: Any, fold: Fold, sizes: Sequence[int | None]) -> Iterable[tuple[Any, Choice]]:
    """Pair each size with the choice made at it. Size None is the method's own."""
    m = fold.data.table.n_columns
    start = time.perf_counter()
    if method is None:
        return [(None, (tuple(range(m)), 0.0))]
    if isinstance(method, NoColumns):
        return [(None, ((), 0.0))]
    if isinstance(method, RandomSubset):
        order = np.random.default_rng([method.random_state, *fold.train]).permutation(m)
    elif type(method) is SelectKBest and None not in sizes:
        order = _order_by_score(method.score_func, fold)
    elif getattr(method, "nested", False) and None not in sizes:
        order = np.argsort(_fit(method, fold, max(filter(None, sizes))).ranking_, kind="stable")
    elif hasattr(method, "fit"):
        return ((size, _fit_one_size(method, fold, size)) for size in sizes)
    else:
        order = _order_by_score(method, fold) if callable(method) else np.asarray(method)
    seconds = time.perf_counter() - start
    counts = {size: max(1, m // 2) if size is None else size for size in sizes}
    if max(counts.values()) > len(order):
        raise ValueError(f"The ranking holds {len(order)} columns, too few for {list(sizes)}.")
    return [(size, (tuple(sorted(order[:k].tolist())), seconds)) for size, k in counts.items()]


def _size_options(selector: Any, size: int) -> dict[str, Any]:
    if isinstance(selector, Pipeline):
        name, last = selector.steps[-1]
        return {f"{name}__{key}": value for key, value in _size_options(last, size).items()}
    if isinstance(selector, SelectFromModel):
        return {"max_features": size, "threshold": -np.inf}
    options = selector.get_params(deep=False)
    # In other selectors, k is as likely to count neighbours.
    if isinstance(selector, SelectKBest) and "k" in options:
        return {"k": size}
    return next(({name: size} for name in _SIZE_OPTIONS if name in options), {})


def _fit(selector: Any, fold: Fold, size: int | None) -> Any:
    selector, y = clone(selector), fold.y_train.copy()
    # Keep our selectors from guessing the task anew from one fold's labels.
    for step in (step for step in _steps(selector) if isinstance(step, TableSelector)):
        if getattr(step, "task", None) == "auto":
            step.set_params(task=fold.target.task)
        elif not (fold.target.is_numeric or hasattr(step, "task")) and len(set(y)) > 5:
            y = y.astype(str)
    if size is not None:
        selector.set_params(**_size_options(selector, size))
    first = _steps(selector)[0]
    mixed_types = hasattr(first, "__sklearn_tags__") and get_tags(first).input_tags.string
    selector.fit(fold.for_selector(mixed_types=mixed_types, named=True), y)
    return selector


def _fit_one_size(selector: Any, fold: Fold, size: int | None) -> Choice:
    start = time.perf_counter()
    fitted = _fit(selector, fold, size)
    seconds = time.perf_counter() - start
    columns = np.arange(fold.data.table.n_columns)
    for step in _steps(fitted):
        if hasattr(step, "get_support"):
            support = np.asarray(step.get_support())
            if support.dtype != bool or support.shape != columns.shape:
                raise ValueError(f"get_support must give a mask of the {len(columns)} columns.")
            columns = columns[support]
    return tuple(columns.tolist()), seconds


def _order_by_score(function: Any, fold: Fold) -> np.ndarray:
    result = function(fold.for_selector(mixed_types=False, named=False), fold.y_train.copy())
    # Like f_classif, a function may return p-values after its scores.
    paired = isinstance(result, tuple | list) and np.ndim(result[0]) == 1
    scores = np.asarray(result[0] if paired else result, dtype=float)
    m = fold.data.table.n_columns
    if scores.shape != (m,):
        raise ValueError(f"Expected one score for each of {m} columns, not shape {scores.shape}.")
    if np.isnan(scores).all():
        raise ValueError("Every score is NaN.")
    # Ties go to the lower column, whatever the last bits, and NaN sorts last.
    mantissa, exponent = np.frexp(scores)
    return np.argsort(-np.ldexp(mantissa.round(12), exponent), kind="stable")
