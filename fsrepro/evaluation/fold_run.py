"""The work in one fold: each selector's subsets, and each estimator's score on them."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn import config_context

from fsrepro.evaluation.cache import open_record
from fsrepro.evaluation.fingerprint import fingerprint
from fsrepro.evaluation.folds import Split
from fsrepro.evaluation.methods import NoColumns, RandomSubset, Subset, choose, is_sized
from fsrepro.evaluation.preparation import Fold, Preparation
from fsrepro.tabular.encoding import EncodedTable
from fsrepro.tabular.target import Target
from fsrepro.threads import one_native_thread


@dataclass(frozen=True)
class Entry:
    """A selector or estimator. The user's own code has no key, and no lasting results."""

    name: str
    value: Any
    identity: Any  # What the key is the fingerprint of.
    key: str | None

    @classmethod
    def of(cls, name: str, value: Any, identity: Any) -> Entry:
        return cls(name, value, identity, fingerprint(identity))


@dataclass(frozen=True)
class Experiment:
    """What all the folds share."""

    data: EncodedTable
    target: Target
    preparation: Preparation
    selectors: list[Entry]
    estimators: list[Entry]
    sizes: list[int]
    leader: str | None  # The selector whose count the others take, in place of `sizes`.
    scorer: Any
    predictions: bool
    on_error: str
    caller: int = field(default_factory=os.getpid)


class Row(NamedTuple):
    """One subset, scored by one estimator."""

    selector: str
    size: int | None
    n_selected: int | None
    classifier: str
    score: float
    fit_time: float
    columns: Subset | None
    error: str
    mae: float = np.nan
    predictions: dict[str, np.ndarray] | None = None


def run_fold(experiment: Experiment, split: Split, path: Path | None, wait: bool) -> list[Row]:
    """Return the fold's rows, with what the record at `path` already holds."""
    # One thread each: folds already fill the cores, and sums keep one order.
    with open_record(path, wait=wait) as record, one_native_thread():
        return list(_FoldRun(experiment, split, record).rows())


class _FoldRun:
    """The work in one fold. `record` holds the subsets and scores already known."""

    def __init__(self, experiment: Experiment, split: Split, record: dict[Any, Any]) -> None:
        self.experiment, self.record = experiment, record
        self.fold = Fold(experiment.data, experiment.target, split, experiment.preparation)
        self.unstored: dict[Any, Any] = {}
        self.validated: set[str] = set()

    def rows(self) -> Iterator[Row]:
        experiment = self.experiment
        leader, listed, sizes = experiment.leader, experiment.sizes, experiment.sizes
        kept: set[int] = set()
        # The leader sets the others' size, and the random control matches all that went before.
        for entry in sorted(
            experiment.selectors,
            key=lambda e: (e.name != leader, isinstance(e.value, RandomSubset)),
        ):
            asked: list[Any] = sizes if sizes and is_sized(entry.value) else [None]
            if isinstance(entry.value, RandomSubset):
                asked = sorted(kept.union(sizes))
            choices = self._subsets(entry, asked)
            if leader not in (None, entry.name) and not sizes and is_sized(entry.value):
                choices = iter([(None, None, np.nan, f"{leader} gave no size to follow.")])
            for size, columns, seconds, failure in choices:
                count = None if columns is None else len(columns)
                if count is not None and not isinstance(entry.value, NoColumns | None):
                    kept.add(count)
                if entry.name == leader and count:
                    sizes = [count]
                about = entry.name, size if size in listed else None, count
                for model in experiment.estimators:
                    row = Row(*about, model.name, np.nan, seconds, columns, failure)
                    yield row if columns is None else row._replace(**self._score(model, columns))

    def _memory(self, entry: Entry) -> tuple[dict[Any, Any], str]:
        return (self.record, entry.key) if entry.key else (self.unstored, entry.name)

    def _describe(self, error: Exception, entry: Entry) -> str:
        if self.experiment.on_error == "raise":
            error.add_note(f"This happened while fitting {entry.name!r}.")
            raise error
        return f"{type(error).__name__}: {error}"

    def _subsets(self, entry: Entry, sizes: list[Any]) -> Iterator[tuple]:
        """Yield (size, columns, seconds, error) for each size."""
        memory, key = self._memory(entry)
        missing = [size for size in sizes if ("subset", key, size) not in memory]
        failure = ""
        if missing:
            try:
                for size, choice in choose(entry.value, self.fold, missing):
                    memory["subset", key, size] = choice
            except Exception as error:
                failure = self._describe(error, entry)
        for size in sizes:
            known = memory.get(("subset", key, size))
            yield (size, *known, "") if known else (size, None, np.nan, failure)

    def _score(self, entry: Entry, columns: Subset) -> dict[str, Any]:
        """Return the fields of a `Row` that the estimator decides."""
        memory, key = self._memory(entry)
        if ("score", key, columns) not in memory:
            checked = entry.name in self.validated
            try:
                with config_context(assume_finite=checked, skip_parameter_validation=checked):
                    memory["score", key, columns] = self._fit_and_score(entry.value, columns)
            except Exception as error:
                return {"error": f"{entry.name}: {self._describe(error, entry)}"}
            if columns:
                self.validated.add(entry.name)
        return memory["score", key, columns]

    def _fit_and_score(self, estimator: Any, columns: Subset) -> dict[str, Any]:
        (model, test), y = self.fold.fit(estimator, columns), self.fold.y_test
        fields: dict[str, Any] = {"score": float(self.experiment.scorer(model, test, y))}
        if self.fold.target.is_numeric:
            fields["mae"] = float(np.abs(np.ravel(model.predict(test)) - y).mean())
        if self.experiment.predictions:
            fields["predictions"] = found = {"predict": model.predict(test)}
            if hasattr(model, "predict_proba"):
                found |= {"predict_proba": model.predict_proba(test), "classes_": model.classes_}
        return fields
