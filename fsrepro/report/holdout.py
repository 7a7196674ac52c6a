"""Score the whole selection on rows that it never saw."""

import numpy as np
import pandas as pd
from sklearn.base import clone

from fsrepro.evaluation import default_estimator
from fsrepro.evaluation.folds import fair_folds, sample_rows
from fsrepro.evaluation.preparation import Data, Fold
from fsrepro.report.audit import SMALLEST_CLASS
from fsrepro.report.problem import Problem
from fsrepro.search.selector_cv import (
    FOR_FOREST,
    SelectorCV,
)

KEPT, ALL, DIFFERENCE, CHANCE = "Selected columns", "All columns", "Difference", "Guessing"
_ENOUGH_TEST_ROWS = 2000
_MOST_ROWS = 20_000


def held_out_scores(selector: SelectorCV, problem: Problem, seed: int = 0) -> pd.DataFrame:
    """Repeat the selection without a fifth of the rows, and predict those; then the next fifth.

    Returns balanced accuracies in percent, as `score` and the `margin` of its 95% interval,
    with the number of `rows` held out. Large tables stop once enough rows have been.
    """
    X, labels = problem.X, pd.factorize(problem.y)[0]
    groups = None if problem.groups is None else pd.factorize(problem.groups)[0]
    data, outcomes = Data.of(X), []
    for split in fair_folds(labels, groups, seed):
        train, test = (sample_rows(rows, labels, _MOST_ROWS, seed) for rows in split)
        inner_groups = None if groups is None else groups[train]
        fitted = clone(selector).fit(X.iloc[train], labels[train], inner_groups)
        fold, right = Fold(data, train, test, FOR_FOREST), {}
        for name, columns in (KEPT, fitted.get_support(indices=True)), (ALL, range(X.shape[1])):
            seen, unseen = fold.for_classifier(tuple(columns))
            guesses = default_estimator(random_state=seed).fit(seen, labels[train]).predict(unseen)
            right[name] = guesses == labels[test]
        outcomes.append(pd.DataFrame(right, index=test, dtype=float))
        if sum(map(len, outcomes)) >= _ENOUGH_TEST_ROWS:
            break
    hits = pd.concat(outcomes)
    hits = hits[np.isin(labels[hits.index], scored_classes(labels))]
    hits[DIFFERENCE] = hits[KEPT] - hits[ALL]
    units = hits.index if groups is None else groups[hits.index]
    return balanced_means(hits, labels[hits.index], np.asarray(units)).assign(rows=len(hits))


def scored_classes(labels: np.ndarray) -> np.ndarray:
    """The classes large enough to score, or else the two largest."""
    sizes = np.bincount(labels)
    return np.flatnonzero(sizes >= min(SMALLEST_CLASS, np.sort(sizes)[-2]))


def balanced_means(hits: pd.DataFrame, labels: np.ndarray, units: np.ndarray) -> pd.DataFrame:
    """Average each column over classes. The rows of one unit, say a patient, vary together."""
    by_class = hits.groupby(labels)
    sizes, n_classes = np.bincount(labels)[labels], by_class.ngroups
    scale = n_classes * np.sqrt(sizes * np.maximum(sizes - 1, 1))
    influence = (hits - by_class.transform("mean")).div(scale, axis=0)
    # A few rows can all agree by luck: allow for one that goes the other way in each class.
    floor = np.sum(1 / (n_classes * (by_class.size() + 2.0)) ** 2)
    error = np.sqrt((influence.groupby(units).sum() ** 2).sum() + floor)
    table = pd.DataFrame({"score": by_class.mean().mean(), "margin": 1.96 * error})
    table.loc[CHANCE] = [1 / n_classes, np.nan]
    return 100 * table
