"""The train/test splits that every method in an experiment shares."""

import warnings
from copy import copy
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold, check_cv

Split = tuple[np.ndarray, np.ndarray]


def make_folds(
    cv: Any, X: Any, y: np.ndarray, groups: Any = None, random_state: int | None = 0
) -> list[Split]:
    """Return row numbers (train, test) from a fold count, a splitter or ready-made splits.

    A count gives shuffled, stratified folds that keep each group together. A splitter that
    shuffles without a seed gets `random_state`.
    """
    if isinstance(cv, Integral):
        splitter = StratifiedKFold if groups is None else StratifiedGroupKFold
        cv = splitter(cv, shuffle=True, random_state=random_state)
    elif getattr(cv, "random_state", 0) is None and getattr(cv, "shuffle", True):
        cv = copy(cv)
        cv.random_state = random_state
    with warnings.catch_warnings():
        # A class with fewer rows than folds is absent from some test folds, which does no harm.
        warnings.filterwarnings("ignore", "The least populated class")
        splits = list(check_cv(cv).split(X, y, groups))
    rows = np.arange(len(y))
    folds = [(rows[train], rows[test]) for train, test in splits]
    if not folds or not all(len(train) and len(test) for train, test in folds):
        raise ValueError("cv gave an empty fold: there are too few rows or groups for it.")
    return folds
