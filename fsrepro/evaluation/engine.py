"""The one loop behind every experiment: in each fold select, then fit and score classifiers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache as once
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
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from fsrepro.evaluation.cache import open_record, record_path
from fsrepro.evaluation.classifiers import resolve_scorer
from fsrepro.evaluation.fingerprint import fingerprint
from fsrepro.evaluation.folds import Split, make_folds
from fsrepro.evaluation.methods import RandomSubset, Subset, choose, is_sized
from fsrepro.evaluation.preparation import Data, Fold, Preparation
from fsrepro.labels import encode_labels

COLUMNS = "fold selector size n_selected classifier score fit_time columns error".split()  # noqa: SIM905

_thread_pools = once(ThreadpoolController)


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
    encode_labels(y, data.table.n_rows)
    labels = np.ravel(y)
    if labels.dtype == object:
        labels = np.array(labels.tolist())  # Classifiers are quicker on a native type.
    _check_sizes(sizes, selectors, data.table.n_columns)
    scorer = resolve_scorer(scoring)
    folds = make_folds(cv, data.original, labels, groups)

    about = (data.original, labels, data.table.nominal, preparation)
    task = _Task(
        data,
        labels,
        preparation,
        [_Entry.of(name, method, method, cache) for name, method in selectors.items()],
        [_Entry.of(name, model, (model, scorer), cache) for name, model in classifiers.items()],
        sizes,
        scorer,
        on_error,
    )
    key = fingerprint(about) if cache else None
    paths = [record_path(key, fold) if key else None for fold in folds]

    rows: dict[int, list[tuple]] = {}
    bar = tqdm(total=len(folds), desc=progress, unit="fold", leave=False, disable=progress is None)
    with bar, _thread_pools().limit(limits=1):
        # Pass over the folds that another process is working on, and come back for its results.
        for wait in (False, True):
            todo = [number for number in range(len(folds)) if number not in rows]
            jobs = (delayed(_run_fold)(task, folds[i], paths[i], wait) for i in todo)
            results = Parallel(n_jobs, return_as="generator")(jobs) if todo else ()
            for number, result in zip(todo, results, strict=True):
                if result is not None:
                    rows[number] = result
                    bar.update()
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
    """A selector or classifier. Without a key, its results last for one fold of one call."""

    name: str
    value: Any
    key: str | None

    @classmethod
    def of(cls, name: str, value: Any, identity: Any, cache: bool) -> "_Entry":
        return cls(name, value, fingerprint(identity) if cache else None)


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


def _run_fold(task: _Task, split: Split, path: Path | None, wait: bool) -> list[tuple] | None:
    if path is not None:
        path.parent.mkdir(parents=True, exist_ok=True)  # A worker may be on another machine.
    try:
        # One thread each: folds already fill the cores, and sums keep one order.
        with open_record(path, wait=wait) as record, _thread_pools().limit(limits=1):
            return list(_FoldRun(task, split, record).rows())
    except Timeout:
        return None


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
            for size, columns, seconds, failure in self._subsets(entry, asked):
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
