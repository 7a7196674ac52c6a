"""`compare`: read the user's request, add the controls, and run the engine on each dataset."""

import warnings
from collections.abc import Iterable, Mapping
from functools import partial
from inspect import isfunction, signature
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from fsrepro.comparison.result import Comparison
from fsrepro.datasets import load_dataset
from fsrepro.evaluation import (
    ALL_COLUMNS,
    RANDOM,
    Preparation,
    RandomSubset,
    default_estimator,
    evaluate,
    make_folds,
    one_run,
)
from fsrepro.evaluation.methods import check_method, stated_size
from fsrepro.selectors import SELECTORS
from fsrepro.selectors.base import Selector
from fsrepro.tabular.frames import as_table_like, check_row_order
from fsrepro.tabular.options import size_as_count
from fsrepro.tabular.target import CLASSES_ONLY, Target


def default_selectors() -> dict[str, Any]:
    """Return the package's twelve selectors by name, at their defaults."""
    return {name: selector() for name, selector in SELECTORS.items()}


@one_run()
def compare(
    selectors: Mapping[str, Any] | None = None,
    X: Any = None,
    y: Any = None,
    *,
    datasets: Mapping[str, tuple] | Iterable[str] | None = None,
    classifiers: Any = None,
    sizes: Iterable[float] | float | str | None = None,
    cv: Any = 5,
    groups: Any = None,
    scoring: Any = "balanced_accuracy",
    categorical_features: Any = None,
    random_state: int = 0,
    n_jobs: int | None = None,
    cache: bool = True,
    progress: bool = True,
) -> Comparison:
    """Cross-validate selectors on the same folds, against all columns and random ones.

    selectors: names mapped to scikit-learn selectors, or to functions of (X, y) that return a
        score per column, higher being better. By default, the package's twelve.
    datasets: in place of X and y, names for `load_dataset`, or names mapped to (X, y) or
        (X, y, groups).
    classifiers: one, a list, or a mapping from names. Each is given the kept columns as an array:
        filled, standardised and one-hot encoded. By default, a small forest.
    sizes: counts or shares of the columns, or the name of a selector whose count the others take
        in each fold. By default, the sizes that the selectors were built with, if any, or else
        five up to half the columns. A selector that takes no size keeps its own.
    cv, groups, scoring: as in scikit-learn. A fold count gives shuffled, stratified folds.
    random_state: seeds the folds, the random control, and whatever was left unseeded.
    cache: keep each fold's results on disk, so that a repeated or interrupted run goes on.

    Everything is fitted inside the training fold. A selector that fails is recorded, with a
    warning, and the rest go on.
    """
    if not isinstance(random_state, Integral):
        raise TypeError(f"random_state must be a whole number, not {random_state!r}.")
    methods = default_selectors() if selectors is None else _named(selectors)
    for name, method in methods.items():
        if name in (RANDOM, ALL_COLUMNS):
            raise ValueError(f"{name!r} is the name of a control: call your selector another.")
        check_method(name, method)
        if not (callable(method) or hasattr(method, "fit")):
            raise TypeError(
                f"{name!r} must be a selector or a score function, to fit in each fold."
            )
    if sizes is None:
        sizes = [size for size in map(stated_size, methods.values()) if size] or None
    elif not isinstance(sizes, str):
        sizes = list(sizes) if isinstance(sizes, Iterable) else [sizes]
    methods = {
        name: _typed(_seeded(method, random_state), categorical_features)
        for name, method in methods.items()
    } | {RANDOM: RandomSubset(random_state), ALL_COLUMNS: None}
    models = (
        {"forest": default_estimator(random_state=None)}
        if classifiers is None
        else _named(classifiers)
    )

    # Check every dataset before spending time on the first.
    jobs = {}
    for name, (table, labels, units) in _datasets(X, y, groups, datasets).items():
        table = as_table_like(table)
        check_row_order(table, labels, "y")
        Target.of(labels, len(table), CLASSES_ONLY)
        jobs[name] = {"X": table, "y": labels, "sizes": _counts(sizes, table.shape[1])}
        jobs[name]["cv"] = make_folds(cv, table, np.ravel(labels), units, random_state)

    scores = {}
    for name, job in jobs.items():
        scores[name] = rows = evaluate(
            methods,
            **job,
            classifiers={label: _seeded(model, random_state) for label, model in models.items()},
            preparation=Preparation("rank" if classifiers is None else "standard", one_hot=True),
            categorical_features=categorical_features,
            scoring=scoring,
            on_error="record",
            cache=cache,
            progress=str(name) if progress else None,
            n_jobs=n_jobs,
        )
        if (rows.error != "").all():
            reason = rows.error[rows.selector == ALL_COLUMNS].iloc[0]
            raise ValueError(f"Nothing could be scored on {name!r}, not even all columns. {reason}")
    tidy = pd.concat(scores, names=["dataset"]).reset_index(level=0).reset_index(drop=True)
    widths = {name: job["X"].shape[1] for name, job in jobs.items()}
    result = Comparison(tidy, widths, scoring if isinstance(scoring, str) else "score")
    for failure in result.failures.drop_duplicates("selector").itertuples():
        warnings.warn(
            f"{failure.selector!r} failed on {failure.dataset!r} ({failure.error}). "
            "The result's `failures` lists every case.",
            stacklevel=2,
        )
    return result


def _named(things: Any) -> dict[str, Any]:
    if not isinstance(things, Mapping):
        if isinstance(things, pd.DataFrame | np.ndarray):
            raise TypeError("The selectors come first: call compare(selectors, X, y).")
        listed = list(things) if isinstance(things, list | tuple) else [things]
        things = {getattr(thing, "__name__", type(thing).__name__): thing for thing in listed}
        if len(things) < len(listed):
            raise ValueError("Two in the list have the same name: pass a mapping from names.")
    if not things:
        raise ValueError("There is nothing to compare: selectors or classifiers is empty.")
    return dict(things)


def _datasets(X: Any, y: Any, groups: Any, datasets: Any) -> dict[str, tuple]:
    if datasets is None:
        if X is None or y is None:
            raise ValueError("Give X and y, or several tables as datasets={name: (X, y)}.")
        return {"data": (X, y, groups)}
    if not (X is None and y is None and groups is None):
        raise ValueError("With datasets=, put each X, y and groups in its own tuple there.")
    if not isinstance(datasets, Mapping):
        names = [datasets] if isinstance(datasets, str) else datasets
        datasets = {name: load_dataset(name) for name in names}
    if not datasets or not all(len(parts) in (2, 3) for parts in datasets.values()):
        raise ValueError("datasets must map one or more names to (X, y) or (X, y, groups).")
    return {name: (*parts, None)[:3] for name, parts in datasets.items()}


def _counts(sizes: Any, n_columns: int) -> list[int] | str:
    if isinstance(sizes, str):
        return sizes
    if sizes is None:
        most = min(max(1, n_columns // 2), 50)
        return sorted({max(1, round(most * share)) for share in (0.1, 0.2, 0.4, 0.7, 1)})
    return sorted({size_as_count(size, n_columns) for size in sizes})


def _seeded(thing: Any, seed: int) -> Any:
    """Return a copy of an estimator or function with every unset `random_state` set."""
    if isfunction(thing):
        option = signature(thing).parameters.get("random_state")
        return partial(thing, random_state=seed) if option and option.default is None else thing
    if not hasattr(thing, "get_params"):
        return thing
    thing = clone(thing)
    for key, value in thing.get_params().items():
        if key.endswith("random_state") and value is None:
            thing.set_params(**{key: seed})
        elif key.endswith("score_func"):
            thing.set_params(**{key: _seeded(value, seed)})
    return thing


def _typed(method: Any, categorical_features: Any) -> Any:
    if isinstance(method, Selector) and method.categorical_features is None:
        method.set_params(categorical_features=categorical_features)
    return method
