"""`compare`: read the user's request, add the controls, and run the engine on each dataset."""

import warnings
from collections.abc import Iterable, Mapping
from functools import partial
from inspect import isfunction, signature
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from fsrepro.comparison.result import Comparison, joined
from fsrepro.datasets import load_dataset
from fsrepro.evaluation import (
    ALL_COLUMNS,
    CONTROLS,
    GUESS,
    RANDOM,
    NoColumns,
    Preparation,
    RandomSubset,
    default_estimator,
    evaluate,
    make_folds,
    one_run,
)
from fsrepro.evaluation.methods import check_method, stated_size
from fsrepro.evaluation.scoring import read_target, usual_scoring
from fsrepro.measures.outliers import clip_target
from fsrepro.selectors import SELECTORS
from fsrepro.selectors.base import Selector
from fsrepro.tabular.frames import as_table_like
from fsrepro.tabular.options import check_number, size_as_count
from fsrepro.tabular.target import CLASSIFICATION, REGRESSION, Target


def default_selectors(task: str = CLASSIFICATION) -> dict[str, Any]:
    """Return the package's selectors by name, at their defaults.

    Parameters
    ----------
    task : {"classification", "regression"}, default="classification"
        For "regression", the methods that are defined only for classes are left out.

    Returns
    -------
    dict

    Examples
    --------
    >>> len(default_selectors()), "FisherScore" in default_selectors("regression")
    (16, False)
    """
    made = {name: selector() for name, selector in SELECTORS.items()}
    return {
        name: selector
        for name, selector in made.items()
        if task != REGRESSION or hasattr(selector, "task") or not selector.needs_labels
    }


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
    task: str = "auto",
    scoring: Any = "auto",
    categorical_features: Any = None,
    random_state: int = 0,
    n_jobs: int | None = None,
    cache: bool = True,
    progress: bool = True,
) -> Comparison:
    """Cross-validate selectors on the same folds, against all columns and random ones.

    Everything is fitted inside the training fold. A selector that fails is recorded, with a
    warning, and the rest go on.

    Parameters
    ----------
    selectors : mapping, optional
        Names mapped to scikit-learn selectors, or to functions of (X, y) that return a score per
        column, higher being better. By default, all of the package's that suit the target.
    X : frame or array of shape (rows, columns), optional
        The table, as it is.
    y : array of shape (rows,), optional
        Classes or quantities.
    datasets : list or mapping, optional
        In place of `X` and `y`: names for `load_dataset`, or names mapped to (X, y) or
        (X, y, groups).
    classifiers : estimator, list or mapping, optional
        Classifiers, or regressors for a numeric target. Each gets the kept columns as an array:
        filled, standardised and one-hot encoded. By default, a small forest.
    sizes : int, float, list or str, optional
        Counts or shares of the columns, or the name of a selector whose count the others take in
        each fold. By default, the sizes that the selectors were built with, if any, or else five
        up to half the columns. A selector that takes no size keeps its own.
    cv : int, splitter or list of splits, default=5
        A count gives shuffled, stratified folds.
    groups : array of shape (rows,), optional
        Rows of one group stay in one fold.
    task : {"auto", "classification", "regression"}, default="auto"
        "auto" follows the kind of the estimators and of the scorer, and otherwise `y`. Regression
        adds a third control, which guesses the mean.
    scoring : str, callable or None, default="auto"
        As in scikit-learn. "auto" is balanced accuracy for classes and R² for quantities, of
        which any wild ones are first moved next to the rest.
    categorical_features : list or mask, optional
        The nominal columns. By default those of text, booleans or categories.
    random_state : int, default=0
        Seeds the folds, the random control, and whatever was left unseeded.
    n_jobs : int, optional
        Folds to run at once; -1 for as many as there are cores.
    cache : bool, default=True
        Keep the results of our and scikit-learn's estimators on disk, and let an interrupted run
        go on where it stopped.
    progress : bool, default=True
        Show a bar.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> from sklearn.feature_selection import f_classif
    >>> from fsrepro import MRMR, compare, load_dataset
    >>> X, y = load_dataset("wine")
    >>> result = compare({"mRMR": MRMR(), "F": f_classif}, X, y, sizes=[2, 4], progress=False)
    >>> bool(result.summary().vs_random["mRMR"] > 0)
    True
    """
    check_number(random_state, "random_state", 0, whole=True)
    methods = {} if selectors is None else prepare_selectors(selectors, random_state)
    models = {} if classifiers is None else _named(classifiers)
    if not isinstance(sizes, str | None):
        sizes = list(sizes) if isinstance(sizes, Iterable) else [sizes]
    elif sizes is None:
        sizes = [size for size in map(stated_size, methods.values()) if size] or None

    # Check every dataset before spending time on the first.
    jobs: dict[str, dict[str, Any]] = {}
    for name, (table, labels, units) in _datasets(X, y, groups, datasets).items():
        table = as_table_like(table)
        target = read_target(table, labels, task, models.values(), scoring)
        if target.is_numeric and scoring == "auto":
            target = _without_wild_values(target, name)
        jobs[name] = {"X": table, "y": target, "sizes": _counts(sizes, table.shape[1])}
        jobs[name]["cv"] = make_folds(cv, table, target.strata, units, random_state)
    tasks = {job["y"].task: name for name, job in jobs.items()}
    if len(tasks) > 1:
        raise ValueError(
            f"{tasks[REGRESSION]!r} has a numeric target and {tasks[CLASSIFICATION]!r} seems to "
            "have classes. Compare them apart, or pass task= if they are of one kind."
        )
    [task] = tasks
    scoring = usual_scoring(task) if scoring == "auto" else scoring
    methods = methods or prepare_selectors(default_selectors(task), random_state)
    methods = {name: _typed(method, categorical_features) for name, method in methods.items()}
    methods |= {RANDOM: RandomSubset(random_state), ALL_COLUMNS: None}
    if task == REGRESSION:
        methods[GUESS] = NoColumns()
    models = models or {"forest": default_estimator(task, None, scoring or "accuracy")}

    scores = {}
    for name, job in jobs.items():
        rows = evaluate(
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
        scores[name] = _scored_folds(rows, name)
    widths = {name: job["X"].shape[1] for name, job in jobs.items()}
    result = Comparison(joined(scores), widths, scoring if isinstance(scoring, str) else "score")
    for failure in result.failures.drop_duplicates("selector").itertuples():
        warnings.warn(
            f"{failure.selector!r} failed on {failure.dataset!r} ({failure.error}). "
            "The result's `failures` lists every case.",
            stacklevel=3,
        )
    return result


def prepare_selectors(selectors: Any, random_state: int) -> dict[str, Any]:
    """Name and check a user's selectors, and return copies with every unset seed set."""
    methods = _named(selectors)
    for name, method in methods.items():
        if name in CONTROLS:
            raise ValueError(f"{name!r} is the name of a control: call your selector another.")
        check_method(name, method)
        if not (callable(method) or hasattr(method, "fit")):
            raise TypeError(
                f"{name!r} must be a selector or a score function, to fit in each fold."
            )
    return {name: _seeded(method, random_state) for name, method in methods.items()}


def _without_wild_values(target: Target, name: str) -> Target:
    """One wrong value would decide every fold's R², and so the order of the selectors."""
    clipped = clip_target(target)
    if not len(wild := target.values[clipped.values != target.values]):
        return target
    warnings.warn(
        f"The target of {name!r} has {len(wild)} value(s) far from the rest, such as {wild[0]:g}. "
        'They were moved next to the rest. Pass scoring="r2" to leave them as they are.',
        stacklevel=4,
    )
    return clipped


def _scored_folds(rows: pd.DataFrame, name: str) -> pd.DataFrame:
    """Drop the folds in which the score is undefined, as AUC is where one class is absent."""
    if (rows.error != "")[rows.selector != GUESS].all():
        reason = rows.error[rows.selector == ALL_COLUMNS].iloc[0]
        raise ValueError(f"Nothing could be scored on {name!r}, not even all columns. {reason}")
    scored = rows.score.notna().groupby(rows.fold).transform("any")
    if not scored.any():
        raise ValueError(f"The score is undefined in every fold of {name!r}. Use fewer folds.")
    if not scored.all():
        count = rows.fold[~scored].nunique()
        message = f"The score is undefined in {count} fold(s) of {name!r}, which are left out."
        warnings.warn(message, stacklevel=4)
    return rows[scored]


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
