"""Check and encode class labels."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import column_or_1d

MAX_CLASSES = 1000


def encode_labels(y: Any, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Codes 0, 1, ... in order of first appearance, and the label behind each code."""
    if y is None:
        raise ValueError("This selector requires y to be passed, but the target y is None.")
    if not isinstance(y, pd.Series):
        # As objects, a NaN in a list of text stays a gap and does not become "nan".
        y = np.asarray(y, dtype=object if isinstance(y, list | tuple) else None)
        y = y if y.ndim == 1 else column_or_1d(y, warn=True)
    if len(y) != n_rows:
        raise ValueError(
            f"X and y have inconsistent numbers of samples: {n_rows} rows and {len(y)} labels."
        )
    codes, distinct = pd.factorize(y)
    if codes.min() < 0:
        missing = np.flatnonzero(codes < 0)
        raise ValueError(
            f"y has {len(missing)} missing label(s) (NaN), the first at position {missing[0]}. "
            "Drop those rows or label them."
        )
    classes = np.asarray(distinct)
    _refuse_non_classes(classes.tolist(), n_rows)
    return codes, classes


def _refuse_non_classes(classes: list[Any], n_rows: int) -> None:
    if len(classes) == 1:
        raise ValueError(f"y holds only one class, {classes[0]!r}. At least two are needed.")
    remedy = "These selectors need class labels: cut y into classes first, with pandas.qcut say."
    if len(classes) > min(MAX_CLASSES, max(20, n_rows // 2)):
        raise ValueError(
            f"y looks continuous: it has {len(classes)} distinct values in {n_rows} rows. {remedy}"
        )
    for label in classes:
        if isinstance(label, float) and np.isinf(label):
            raise ValueError("y holds infinity, which is not a class label.")
        if isinstance(label, float) and not label.is_integer():
            raise ValueError(f"y is continuous: it holds {label!r}. {remedy}")
