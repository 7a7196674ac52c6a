"""The train/test splits that every method in an experiment shares."""

import warnings
from copy import copy
from itertools import pairwise
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold, check_cv

from fsrepro.tabular.frames import as_column, check_row_order

type Split = tuple[np.ndarray, np.ndarray]

_ROWS_SPARED = 100  # Sampling leaves each class at least this many.
_FEW_GROUPS = 60


def make_folds(
    cv: Any, X: Any, y: np.ndarray, groups: Any = None, random_state: int | None = 0
) -> list[Split]:
    """Return row numbers (train, test) from a fold count, a splitter or ready-made splits.

    A count gives shuffled, stratified folds that keep each group together. A splitter that
    shuffles without a seed gets `random_state`. For a numeric target, `y` is its bins.
    """
    check_row_order(X, groups, "groups")
    if isinstance(cv, Integral) and groups is not None:
        cv = _grouped_folds(int(cv), y, groups, random_state)
    elif isinstance(cv, Integral):
        cv = StratifiedKFold(cv, shuffle=True, random_state=random_state)
    elif getattr(cv, "random_state", 0) is None and getattr(cv, "shuffle", True):
        cv = copy(cv)
        cv.random_state = random_state
    splits = _split(check_cv(cv), X, y, groups)
    rows = np.arange(len(y))
    folds = [(rows[train], rows[test]) for train, test in splits]
    if not folds or not all(len(train) and len(test) for train, test in folds):
        raise ValueError("cv gave an empty fold: there are too few rows or groups for it.")
    return folds


def _split(splitter: Any, X: Any, y: np.ndarray, groups: Any) -> list[Split]:
    with warnings.catch_warnings():
        # A class with fewer rows than folds is absent from some test folds, which does no harm.
        warnings.filterwarnings("ignore", "The least populated class")
        return list(splitter.split(X, y, groups))


def _grouped_folds(count: int, y: np.ndarray, groups: Any, seed: int | None) -> list[Split]:
    labels = pd.factorize(y)[0]
    codes, distinct = pd.factorize(as_column(groups), use_na_sentinel=False)
    if not 2 <= count <= len(distinct):
        raise ValueError(f"cv must be from 2 to the {len(distinct)} groups, not {count}.")
    if len(distinct) <= _FEW_GROUPS:
        splitter = StratifiedGroupKFold(count, shuffle=True, random_state=seed)
        folds = _split(splitter, y, labels, codes)
        if all(len(test) for _, test in folds):
            return folds
    # scikit-learn's search is slow on many groups, and may leave a fold empty on few. Sort the
    # groups by their rarest class and their size, and deal them out like cards.
    rarity = np.bincount(labels).argsort(kind="stable").argsort()[labels]
    rarest = pd.Series(rarity).groupby(codes).min().to_numpy()
    luck = np.random.default_rng(seed).permutation(len(distinct))
    size_class = np.log2(np.bincount(codes)).astype(int)
    places = np.lexsort((luck, -size_class, rarest)).argsort()
    fold = places[codes] % count
    return [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(count)]


def fair_folds(labels: np.ndarray, groups: np.ndarray | None, seed: int) -> list[Split]:
    """Five stratified folds, or as many as the rows and groups allow, with two classes to learn.

    `labels` are a `Target`'s codes, and `groups` come from `row_groups`.
    """
    count = min(5, int(np.bincount(labels).max()), 5 if groups is None else len(pd.unique(groups)))
    folds = make_folds(count, labels, labels, groups, seed) if count > 1 else []
    return _learnable(folds, labels, f"{'rows' if groups is None else 'groups'} in each class")


def forward_folds(times: Any, labels: np.ndarray, count: int = 5) -> list[Split]:
    """Train on the past and test on what follows, in any row order.

    The later two thirds of the rows are tested, in `count` runs. Equal times stay on one side.
    """
    order = pd.factorize(as_column(times), sort=True)[0]
    if order.min() < 0:
        raise ValueError(f"The time is missing in {np.sum(order < 0):,} row(s).")
    places = np.linspace(len(order) / 3, len(order), count + 1)[:-1].astype(int)
    starts = np.unique(np.append(np.sort(order)[places].clip(1), order.max() + 1))
    folds = [
        (np.flatnonzero(order < start), np.flatnonzero((order >= start) & (order < stop)))
        for start, stop in pairwise(starts)
    ]
    return _learnable(folds, labels, "distinct times, and early rows of each class,")


def _learnable(folds: list[Split], labels: np.ndarray, needs: str) -> list[Split]:
    folds = [(train, test) for train, test in folds if np.ptp(labels[train]) > 0]
    if len(folds) < 2:
        raise ValueError(f"Cross-validation needs more {needs} than there are.")
    return folds


def sample_rows(rows: np.ndarray, labels: np.ndarray, most: int | None, seed: int) -> np.ndarray:
    """About `most` of the rows, the same share of each class that is not small."""
    if most is None or len(rows) <= most:
        return rows
    shuffled = np.random.default_rng(seed).permutation(rows)
    classes = labels[shuffled].astype(np.uint16)
    sizes = np.bincount(classes)
    places = np.arange(len(rows)) - np.repeat(sizes.cumsum() - sizes, sizes)  # Within the class.
    quotas = np.repeat(np.maximum(sizes * most / len(rows), _ROWS_SPARED), sizes)
    return np.sort(shuffled[np.argsort(classes, kind="stable")][places < quotas])
