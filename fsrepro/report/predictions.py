"""Predict rows that neither the selection nor the model has seen, through the one engine."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from joblib import parallel_config

from fsrepro.evaluation import Preparation, evaluate
from fsrepro.evaluation.folds import Split, sample_rows
from fsrepro.evaluation.forest import default_estimator
from fsrepro.report.audit import SMALLEST_CLASS
from fsrepro.tabular.target import Target

_MOST_TRAINING_ROWS, _MOST_TEST_ROWS = 20_000, 2000  # in one fold


@dataclass(frozen=True)
class Predictions:
    """One selector's results, pooled over the folds."""

    rows: np.ndarray
    folds: np.ndarray
    truth: np.ndarray
    predicted: np.ndarray
    chances: np.ndarray | None  # (rows, classes), for the sorted classes of `truth`
    subsets: list[tuple[int, ...]]  # the columns of each fold


def scored_rows(target: Target) -> np.ndarray:
    """The rows of the classes that are large enough to score, or else of the two largest."""
    sizes = np.bincount(target.codes)
    return target.is_numeric | (sizes >= min(SMALLEST_CLASS, np.sort(sizes)[-2]))[target.codes]


def predict_unseen(
    selectors: Mapping[str, Any],
    X: pd.DataFrame,
    target: Target,
    folds: list[Split],
    *,
    scoring: str | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
    progress: str | None = None,
) -> dict[str, Predictions]:
    """Let each selector choose in each fold, and a forest predict the fold's other rows."""
    rng, scored = np.random.default_rng(seed), scored_rows(target)
    # Scores such as precision need the classes in their true shares.
    strata = target.codes if scoring in (None, "balanced_accuracy") else None
    samples = []
    for train, test in folds:
        test = test[scored[test]]
        if strata is None or target.is_numeric:
            test = np.sort(rng.permutation(test)[: 5 * _MOST_TEST_ROWS])
            train = np.sort(rng.permutation(train)[:_MOST_TRAINING_ROWS])
        else:
            test = sample_rows(test, strata, _MOST_TEST_ROWS, seed)
            train = sample_rows(train, strata, _MOST_TRAINING_ROWS, seed)
        samples += [(train, test)] if len(test) else []
    # Threads share the table, and leave nothing behind when the command is stopped.
    with parallel_config(backend="threading"):
        results = evaluate(
            selectors,
            X,
            target,
            classifiers={"forest": default_estimator(target.task, seed, scoring)},
            cv=samples,
            preparation=Preparation(one_hot=True),
            scoring=_not_scored,
            predictions=True,
            cache=False,
            progress=progress if sys.stderr.isatty() else None,
            n_jobs=n_jobs,
        )
    tests = [test for _, test in samples]
    rows, numbers = np.concatenate(tests), np.repeat(np.arange(len(tests)), list(map(len, tests)))
    truth, pooled = target.values[rows], {}
    if np.ptp(pd.factorize(truth)[0]) == 0:
        raise ValueError("The held-out rows all have the same target, so they cannot be scored.")
    for name, part in results.groupby("selector", sort=False):
        found = part["predictions"].tolist()
        chances = None if target.is_numeric else _pooled_chances(found, np.unique(truth))
        predicted = np.concatenate([each["predict"] for each in found])
        pooled[name] = Predictions(rows, numbers, truth, predicted, chances, [*part["columns"]])
    return pooled


def _not_scored(*_: Any) -> float:
    """A fold may hold a single class, so only the pooled predictions are scored."""
    return 0.0


def _pooled_chances(found: list[dict[str, np.ndarray]], classes: np.ndarray) -> np.ndarray:
    by_fold = [pd.DataFrame(f["predict_proba"], columns=f["classes_"]) for f in found]
    chances = pd.concat(by_fold).reindex(columns=classes).fillna(0).to_numpy() + 1e-12
    return chances / chances.sum(axis=1, keepdims=True)
