"""The one loop behind every experiment: in each fold select, then fit and score classifiers."""

import os
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from filelock import Timeout
from sklearn import config_context
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.utils.parallel import Parallel, delayed
from tqdm import tqdm

from fsrepro.evaluation.cache import (
    one_run,
    open_record,
    progress_file,
    read_record,
    record_path,
    write_record,
)
from fsrepro.evaluation.classifiers import resolve_scorer
from fsrepro.evaluation.fingerprint import fingerprint
from fsrepro.evaluation.folds import Split, make_folds
from fsrepro.evaluation.methods import RandomSubset, Subset, check_method, choose, is_sized
from fsrepro.evaluation.preparation import Data, Fold, Preparation
from fsrepro.tabular.frames import check_row_order
from fsrepro.tabular.target import CLASSES_ONLY, Target
from fsrepro.threads import one_native_thread

COLUMNS = "fold selector size n_selected classifier score fit_time columns error".split()  # noqa: SIM905

_TIME, _ERROR = (COLUMNS[1:].index(name) for name in ("fit_time", "error"))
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
    scoring: Any = "accuracy",
    on_error: Literal["raise", "record"] = "raise",
    cache: bool = True,
    progress: str | None = None,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Score each selector's columns with each classifier, on the same folds.

    A selector is a scikit-learn selector, a function of (X, y) that scores the columns, a list of
    columns ranked beforehand, `RandomSubset()`, or None for all columns. `sizes` is a list of
    counts, or the name of the selector whose count in each fold the others must take. With None,
    and for a selector that takes no count, each decides for itself. `progress` labels a bar.

    Returns a row per fold, selector, size and classifier. `size` is the count from the list
    (missing otherwise), `n_selected` the count kept, and `columns` their positions.
    """
    data = Data.of(X, categorical_features)
    check_row_order(X, y, "y")
    Target.of(y, data.table.n_rows, CLASSES_ONLY)
    labels = np.ravel(y)
    if labels.dtype == object:
        labels = np.array(labels.tolist())  # Classifiers are quicker on a native type.
    for name, method in selectors.items():
        check_method(name, method)
    _check_sizes(sizes, selectors, data.table.n_columns)
    scorer = resolve_scorer(scoring)
    folds = make_folds(cv, data.original, labels, groups)

    about = (data.original, labels, data.table.nominal, preparation)
    task = _Task(
        data,
        labels,
        preparation,
        [_Entry.of(name, method, method) for name, method in selectors.items()],
        [_Entry.of(name, model, (model, scorer)) for name, model in classifiers.items()],
        sizes,
        scorer,
        on_error,
    )
    key = fingerprint(about) if cache else None
    rows = _run_folds(task, folds, key, progress, n_jobs)
    table = [(number, *row) for number in sorted(rows) for row in rows[number]]
    return pd.DataFrame(table, columns=COLUMNS).astype(
        {"size": "Int64", "n_selected": "Int64", "score": float, "fit_time": float}
    )


def _check_sizes(sizes: Sequence[int] | str | None, selectors: Mapping[str, Any], m: int) -> None:
    if isinstance(sizes, str):
        if sizes not in selectors:
            raise ValueError(f"sizes names {sizes!r}, which is not among {list(selectors)}.")
    elif sizes is not None and not (
        len(sizes) and all(isinstance(size, Integral) and 1 <= size <= m for size in sizes)
    ):
        raise ValueError(f"sizes must be whole numbers from 1 to the {m} columns, not {sizes!r}.")


@dataclass(frozen=True)
class _Entry:
    """A selector or estimator. The user's own code has no key, and no lasting results."""

    name: str
    value: Any
    identity: Any  # What the key is the fingerprint of.
    key: str | None

    @classmethod
    def of(cls, name: str, value: Any, identity: Any) -> "_Entry":
        return cls(name, value, identity, fingerprint(identity))


@dataclass(frozen=True)
class _Task:
    data: Data
    labels: np.ndarray
    preparation: Preparation
    selectors: list[_Entry]
    classifiers: list[_Entry]
    sizes: Sequence[int] | str | None
    scorer: Any
    on_error: str
    caller: int = field(default_factory=os.getpid)


def _run_folds(
    task: _Task, folds: list[Split], key: str | None, label: str | None, n_jobs: int | None
) -> dict[int, list[tuple]]:
    """Return each fold's rows. `key` stands for the data, or is None to store nothing."""
    paths = [record_path(key, fold) if key else None for fold in folds]
    entries, guess = [*task.selectors, *task.classifiers], None
    if key and not all(entry.key for entry in entries):
        request = key, folds, task.sizes, [(entry.name, entry.identity) for entry in entries]
        guess = fingerprint(request, guess=True)
    bar = tqdm(total=len(folds), desc=label, unit="fold", leave=False, disable=label is None)
    rows: dict[int, list[tuple]] = {}

    def finish(number: int, result: list[tuple]) -> None:
        rows[number] = result
        bar.update(len(rows) - bar.n)
        if file:  # A failure may have been mended by the time that the run goes on.
            write_record(file, {n: r for n, r in rows.items() if not any(row[_ERROR] for row in r)})

    with bar, one_native_thread(), one_run() as run:
        file = run.enter_context(progress_file(guess))
        if stored := read_record(file) if file else None:
            last = max(stored)
            again = _run_fold(task, folds[last], paths[last], wait=True)
            if _untimed(again) == _untimed(stored[last]):
                rows |= stored
            finish(last, again)
        due = [number for number in range(len(folds)) if number not in rows]
        jobs = (delayed(_offer_fold)(task, folds[number], paths[number]) for number in due)
        for number, result in zip(due, Parallel(n_jobs, return_as="generator")(jobs), strict=True):
            if result is not None:
                finish(number, result)
        for number in due:
            if number not in rows:
                finish(number, _run_fold(task, folds[number], paths[number], wait=True))
    return rows


def _untimed(rows: list[tuple]) -> str:
    return repr([row[:_TIME] + row[_TIME + 1 :] for row in rows])


def _holds_other_code(task: _Task) -> bool:
    """Whether this worker has other versions than the caller, or has outlived an edit."""
    entries = [*task.selectors, *task.classifiers]
    if any(entry.key not in (None, fingerprint(entry.identity)) for entry in entries):
        return True
    if all(entry.key for entry in entries):
        return False
    files = [getattr(module, "__dict__", {}).get("__file__") for module in [*sys.modules.values()]]
    own = [Path(file) for file in files if file and not file.startswith(sys.prefix)]
    return any(file.exists() and file.stat().st_mtime > _STARTED for file in own)


def _offer_fold(task: _Task, split: Split, path: Path | None) -> list[tuple] | None:
    """Run a fold in a worker, or return None to leave it to the caller.

    A worker passes over a fold that another process is at.
    """
    if os.getpid() != task.caller and _holds_other_code(task):
        return None
    try:
        return _run_fold(task, split, path, wait=False)
    except Timeout:
        return None


def _run_fold(task: _Task, split: Split, path: Path | None, wait: bool) -> list[tuple]:
    # One thread each: folds already fill the cores, and sums keep one order.
    with open_record(path, wait=wait) as record, one_native_thread():
        return list(_FoldRun(task, split, record).rows())


class _FoldRun:
    """The work in one fold. `record` holds the subsets and scores already known."""

    def __init__(self, task: _Task, split: Split, record: dict[Any, Any]) -> None:
        self.task, self.record = task, record
        self.fold = Fold(task.data, *split, task.preparation)
        self.y_train, self.y_test = (task.labels[rows] for rows in split)
        self.unstored: dict[Any, Any] = {}
        self.validated: set[str] = set()

    def rows(self) -> Iterator[tuple]:
        task = self.task
        listed = [] if task.sizes is None or isinstance(task.sizes, str) else list(task.sizes)
        leader = task.sizes if isinstance(task.sizes, str) else None
        sizes: list[Any] = [int(size) for size in dict.fromkeys(listed)]
        kept: set[int] = set()
        # The leader sets the others' size, and the random control matches all that went before.
        for entry in sorted(
            task.selectors, key=lambda e: (e.name != leader, isinstance(e.value, RandomSubset))
        ):
            asked = sizes if sizes and is_sized(entry.value) else [None]
            if isinstance(entry.value, RandomSubset):
                asked = sorted(kept.union(sizes))
            choices = self._subsets(entry, asked)
            if leader not in (None, entry.name) and not sizes and is_sized(entry.value):
                choices = iter([(None, None, np.nan, f"{leader} gave no size to follow.")])
            for size, columns, seconds, failure in choices:
                count = None if columns is None else len(columns)
                if count is not None and entry.value is not None:
                    kept.add(count)
                if entry.name == leader and count:
                    sizes = [count]
                for model in task.classifiers:
                    score, error = np.nan, failure
                    if columns is not None:
                        score, error = self._score(model, columns)
                    shown = size if size in listed else None
                    yield entry.name, shown, count, model.name, score, seconds, columns, error

    def _memory(self, entry: _Entry) -> tuple[dict[Any, Any], str]:
        return (self.record, entry.key) if entry.key else (self.unstored, entry.name)

    def _describe(self, error: Exception, entry: _Entry) -> str:
        if self.task.on_error == "raise":
            error.add_note(f"This happened while fitting {entry.name!r}.")
            raise error
        return f"{type(error).__name__}: {error}"

    def _subsets(self, entry: _Entry, sizes: list[Any]) -> Iterator[tuple]:
        """Yield (size, columns, seconds, error) for each size."""
        memory, key = self._memory(entry)
        missing = [size for size in sizes if ("subset", key, size) not in memory]
        failure = ""
        if missing:
            try:
                for size, choice in choose(entry.value, self.fold, self.y_train, missing):
                    memory["subset", key, size] = choice
            except Exception as error:
                failure = self._describe(error, entry)
        for size in sizes:
            known = memory.get(("subset", key, size))
            yield (size, *known, "") if known else (size, None, np.nan, failure)

    def _score(self, entry: _Entry, columns: Subset) -> tuple[float, str]:
        memory, key = self._memory(entry)
        if ("score", key, columns) not in memory:
            train, test = self.fold.for_classifier(columns)
            # With no column to go on, a classifier can only guess.
            model = clone(entry.value) if columns else DummyClassifier()
            checked = entry.name in self.validated
            try:
                with config_context(assume_finite=checked, skip_parameter_validation=checked):
                    model.fit(train, self.y_train)
                    score = float(self.task.scorer(model, test, self.y_test))
            except Exception as error:
                return np.nan, f"{entry.name}: {self._describe(error, entry)}"
            self.validated.add(entry.name)
            memory["score", key, columns] = score
        return memory["score", key, columns], ""
