"""The one loop behind every experiment: in each fold select, then fit and score estimators."""

import os
import sys
import time
from collections.abc import Mapping, Sequence
from numbers import Integral
from pathlib import Path
from typing import Any, Literal

import pandas as pd
from filelock import Timeout
from sklearn.utils.parallel import Parallel, delayed
from tqdm import tqdm

from fsrepro.evaluation.cache import (
    one_run,
    progress_file,
    read_record,
    record_path,
    write_record,
)
from fsrepro.evaluation.fingerprint import fingerprint
from fsrepro.evaluation.fold_run import Entry, Experiment, Row, run_fold
from fsrepro.evaluation.folds import Split, make_folds
from fsrepro.evaluation.methods import check_method
from fsrepro.evaluation.preparation import Preparation
from fsrepro.evaluation.scoring import read_target, resolve_scorer
from fsrepro.tabular.encoding import EncodedTable, encode_table
from fsrepro.tabular.frames import as_table_like
from fsrepro.tabular.options import check_choice
from fsrepro.threads import one_native_thread

_STARTED = time.time()


def evaluate(
    selectors: Mapping[str, Any],
    X: Any,
    y: Any,
    *,
    classifiers: Mapping[str, Any],
    cv: Any = 5,
    groups: Any = None,
    sizes: Sequence[int] | str | None = None,
    preparation: Preparation = Preparation(),  # noqa: B008 (frozen)
    categorical_features: Any = None,
    task: str = "auto",
    scoring: Any = "auto",
    predictions: bool = False,
    on_error: Literal["raise", "record"] = "raise",
    cache: bool = True,
    progress: str | None = None,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Score each selector's columns with each estimator, on the same folds.

    This is the loop behind `fsrepro.compare` and the papers' protocols. It adds no controls and
    sets no seeds.

    Parameters
    ----------
    selectors : mapping
        Names mapped to any of: a scikit-learn selector, a function of (X, y) that scores the
        columns, a list of column positions ranked beforehand, `RandomSubset()`, `NoColumns()`,
        or None for all columns.
    X : frame or array of shape (rows, columns)
        The table.
    y : array of shape (rows,)
        The target.
    classifiers : mapping
        Names mapped to scikit-learn classifiers, or to regressors for a numeric target.
    cv : int, splitter or list of splits, default=5
        A count gives shuffled, stratified folds.
    groups : array of shape (rows,), optional
        Rows of one group stay in one fold.
    sizes : list of int or str, optional
        Counts of columns, or the name of the selector whose count in each fold the others must
        take. With None, and for a selector that takes no count, each decides for itself.
    preparation : Preparation, optional
        How the estimators see the columns. By default filled, but not scaled.
    categorical_features : list or mask, optional
        The nominal columns. By default those of text, booleans or categories.
    task : {"auto", "classification", "regression"}, default="auto"
        "auto" follows the kind of the estimators and of the scorer, and otherwise `y`.
    scoring : str, callable or None, default="auto"
        As in scikit-learn. "auto" is accuracy for classes and R² for quantities.
    predictions : bool, default=False
        Add a column `predictions`: a dictionary with `predict` over the fold's test rows and,
        if the estimator has them, `predict_proba` and `classes_`. Nothing is then cached.
    on_error : {"raise", "record"}, default="raise"
        "record" puts a failure's message in the column `error`, and goes on.
    cache : bool, default=True
        Keep results on disk, as `fsrepro.compare` does.
    progress : str, optional
        The label of a progress bar. Without one there is no bar.
    n_jobs : int, optional
        Folds to run at once.

    Returns
    -------
    pandas.DataFrame
        A row per fold, selector, size and estimator. `size` is the count from the list (missing
        otherwise), `n_selected` the count kept, and `columns` their positions. `n_train` and
        `n_test` count the fold's rows. A numeric target adds `mae`, the mean absolute error.

    Examples
    --------
    >>> from fsrepro import FisherScore, load_dataset
    >>> from fsrepro.evaluation import StableKNN, evaluate
    >>> X, y = load_dataset("wine")
    >>> rows = evaluate({"F": FisherScore()}, X, y, classifiers={"5-NN": StableKNN()}, sizes=[2, 4])
    >>> rows.groupby("size").score.count().tolist()
    [5, 5]
    """
    X = as_table_like(X)
    data = EncodedTable(X, encode_table(X, categorical_features))
    check_choice(on_error, "on_error", ["raise", "record"])
    target = read_target(X, y, task, classifiers.values(), scoring)
    for name, method in selectors.items():
        check_method(name, method)
    _check_sizes(sizes, selectors, data.table.n_columns)
    if scoring == "auto":
        scoring = "r2" if target.is_numeric else "accuracy"
    scorer = resolve_scorer(scoring)
    folds = make_folds(cv, X, target.strata, groups)

    experiment = Experiment(
        data,
        target,
        preparation,
        [Entry.of(name, method, method) for name, method in selectors.items()],
        [Entry.of(name, model, (model, scorer)) for name, model in classifiers.items()],
        [] if sizes is None or isinstance(sizes, str) else [*map(int, dict.fromkeys(sizes))],
        sizes if isinstance(sizes, str) else None,
        scorer,
        predictions,
        on_error,
    )
    about = (X, target.task, target.values, data.table.nominal, preparation)
    key = fingerprint(about) if cache and not predictions else None
    rows = _run_folds(experiment, folds, key, progress, n_jobs)
    table = pd.DataFrame(
        [(n, *row, *map(len, folds[n])) for n in sorted(rows) for row in rows[n]],
        columns=["fold", *Row._fields, "n_train", "n_test"],
    ).astype({"size": "Int64", "n_selected": "Int64", "score": float, "fit_time": float})
    unused = ["mae"] * (not target.is_numeric) + ["predictions"] * (not predictions)
    return table.drop(columns=unused)


def _check_sizes(sizes: Sequence[int] | str | None, selectors: Mapping[str, Any], m: int) -> None:
    if isinstance(sizes, str):
        if sizes not in selectors:
            raise ValueError(f"sizes names {sizes!r}, which is not among {list(selectors)}.")
    elif sizes is not None and not (
        len(sizes) and all(isinstance(size, Integral) and 1 <= size <= m for size in sizes)
    ):
        raise ValueError(f"sizes must be whole numbers from 1 to the {m} columns, not {sizes!r}.")


def _run_folds(
    experiment: Experiment,
    folds: list[Split],
    key: str | None,
    label: str | None,
    n_jobs: int | None,
) -> dict[int, list[Row]]:
    """Return each fold's rows. `key` stands for the data, or is None to store nothing."""
    paths = [record_path(key, fold) if key else None for fold in folds]
    entries, guess = [*experiment.selectors, *experiment.estimators], None
    if key and not all(entry.key for entry in entries):
        named = [(entry.name, entry.identity) for entry in entries]
        guess = fingerprint((key, folds, experiment.leader or experiment.sizes, named), guess=True)
    bar = tqdm(total=len(folds), desc=label, unit="fold", leave=False, disable=label is None)
    rows: dict[int, list[Row]] = {}

    def finish(number: int, result: list[Row]) -> None:
        rows[number] = result
        bar.update(len(rows) - bar.n)
        if file:  # A failure may have been mended by the time that the run goes on.
            write_record(file, {n: r for n, r in rows.items() if not any(row.error for row in r)})

    with bar, one_native_thread(), one_run() as run:
        file = run.enter_context(progress_file(guess))
        if stored := read_record(file) if file else None:
            last = max(stored)
            again = run_fold(experiment, folds[last], paths[last], wait=True)
            if _untimed(again) == _untimed(stored[last]):
                rows |= stored
            finish(last, again)
        due = [number for number in range(len(folds)) if number not in rows]
        jobs = (delayed(_offer_fold)(experiment, folds[number], paths[number]) for number in due)
        for number, result in zip(due, Parallel(n_jobs, return_as="generator")(jobs), strict=True):
            if result is not None:
                finish(number, result)
        for number in due:
            if number not in rows:
                finish(number, run_fold(experiment, folds[number], paths[number], wait=True))
    return rows


def _untimed(rows: list[Row]) -> str:
    return repr([row._replace(fit_time=0) for row in rows])


def _holds_other_code(experiment: Experiment) -> bool:
    """Whether this worker has other versions than the caller, or has outlived an edit."""
    entries = [*experiment.selectors, *experiment.estimators]
    if any(entry.key not in (None, fingerprint(entry.identity)) for entry in entries):
        return True
    if all(entry.key for entry in entries):
        return False
    files = [getattr(module, "__dict__", {}).get("__file__") for module in [*sys.modules.values()]]
    own = [
        Path(file) for file in files if isinstance(file, str) and not file.startswith(sys.prefix)
    ]
    return any(file.exists() and file.stat().st_mtime > _STARTED for file in own)


def _offer_fold(experiment: Experiment, split: Split, path: Path | None) -> list[Row] | None:
    """Run a fold in a worker, or return None to leave it to the caller.

    A worker passes over a fold that another process is at.
    """
    if os.getpid() != experiment.caller and _holds_other_code(experiment):
        return None
    try:
        return run_fold(experiment, split, path, wait=False)
    except Timeout:
        return None
