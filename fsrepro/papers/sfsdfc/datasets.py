"""The paper's 13 datasets, with the labels that it states and those that its accuracies fit."""

from functools import cache

import pandas as pd

from fsrepro.datasets import load_dataset

DATASETS = {
    "PBC": "pbc",
    "Hepatitis": "hepatitis",
    "Heart Disease": "heart_cleveland",
    "Heart Stat": "heart_statlog",
    "Horse": "horse_colic",
    "Autos": "autos",
    "Arrhythmia": "arrhythmia",
    "Ionosphere": "ionosphere",
    "Credit Approval": "credit_approval",
    "German": "german_credit",
    "Contraceptive": "contraceptive",
    "Libras": "libras",
    "Soybean": "soybean_large",
}

INFERRED_LABELS = {
    "PBC": "the stage, with the status as a feature",
    "Hepatitis": "histology, with survival as a feature",
    "Heart Disease": "five grades of disease",
    "Arrhythmia": "13 kinds of rhythm",
    "Ionosphere": "a third label on rows 21-101",
    "Soybean": "the 47-row set",
}

_read = cache(load_dataset)  # Each reading loads every dataset again.


def load(name: str, *, inferred: bool = False) -> tuple[pd.DataFrame, pd.Series]:
    """Return a dataset by its name in Table I, with the stated label or the inferred one."""
    known = INFERRED_LABELS if inferred else DATASETS
    if name not in known:
        raise ValueError(f"{name!r} is not one of {', '.join(known)}.")
    small = inferred and name == "Soybean"
    X, y = (part.copy() for part in _read("soybean_small" if small else DATASETS[name]))
    if name == "PBC":
        complete = X.notna().all(axis=1)
        X, y = X[complete].reset_index(drop=True), y[complete].reset_index(drop=True)
    match name, inferred:
        case "Heart Disease", False:
            y = (y > 0).astype(int)
        case "Arrhythmia", False:
            y = (y != 1).astype(int)
        case "PBC", True:
            X, y = _swap_label(X, y, "stage", "status")
        case "Hepatitis", True:
            X, y = _swap_label(X, y, "histology", "survival")
        case "Ionosphere", True:
            y = y.mask((y.index >= 20) & (y.index < 101), "third")
    return X, y


def _swap_label(
    X: pd.DataFrame, y: pd.Series, label: str, old_label: str
) -> tuple[pd.DataFrame, pd.Series]:
    features = pd.concat([y.astype("category").rename(old_label), X.drop(columns=label)], axis=1)
    return features, X[label].astype(str)


def is_discrete(X: pd.DataFrame) -> list[bool]:
    """Return the mask of the columns that the dataset's owners document as discrete."""
    return [isinstance(dtype, pd.CategoricalDtype) for dtype in X.dtypes]
