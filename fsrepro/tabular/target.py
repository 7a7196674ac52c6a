"""The column to predict, and whether it holds classes or quantities."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtri

from fsrepro.tabular.encoding import as_numbers
from fsrepro.tabular.frames import as_column

TASKS = AUTO, CLASSIFICATION, REGRESSION = ("auto", "classification", "regression")
CLASSES_ONLY = "classes only"  # For a method with no `task`: what may be classes is taken so.
LIKELY_CLASSES = "likely classes"  # The same, but what is clearly continuous is no error.
MAX_CLASSES = 1000


@dataclass(frozen=True)
class Target:
    """The labels, checked and encoded."""

    task: str
    values: np.ndarray  # The user's own labels, or the quantities as floats.
    codes: np.ndarray  # Classes in order of first appearance, or rising bins of the quantities.

    @classmethod
    def of(cls, y: Any, n_rows: int, task: str = AUTO) -> Target:
        """Read `y` for one of `TASKS`, or for `CLASSES_ONLY` or `LIKELY_CLASSES`."""
        if y is None:
            raise ValueError("This selector requires y to be passed, but the target y is None.")
        if not (type(y) is np.ndarray and y.ndim == 1 and y.dtype.kind in "ifb"):
            y = as_column(y)
            y = y.to_numpy() if y.dtype in (int, float, bool) else y
        if len(y) != n_rows:
            raise ValueError(
                f"X and y have inconsistent numbers of samples: {n_rows} rows and {len(y)} labels."
            )
        codes, distinct = pd.factorize(y)
        if len(missing := np.flatnonzero(codes < 0)):
            raise ValueError(
                f"y has {len(missing)} missing label(s) (NaN), the first at position {missing[0]}. "
                "Drop those rows or label them."
            )
        if len(distinct) == 1:
            raise ValueError(
                f"y holds only one class or value, {distinct.tolist()[0]!r}. Two are needed."
            )
        numbers = _as_quantities(distinct, insist=task == REGRESSION)
        if numbers is not None and _choose(task, numbers, np.bincount(codes)) == REGRESSION:
            return cls(REGRESSION, numbers[codes], _quantile_bins(numbers[codes]))
        if len(distinct) > min(MAX_CLASSES, max(20, n_rows // 2)):
            raise ValueError(
                f"y has {len(distinct):,} distinct values in {n_rows:,} rows: too many for "
                f"classes, which may number {MAX_CLASSES:,} and half the rows. If it is "
                'continuous, pass it as numbers, with task="regression".'
            )
        # Estimators are quicker on a native type than on objects.
        return cls(CLASSIFICATION, np.array(distinct.tolist())[codes], codes)

    @classmethod
    def absent(cls) -> Target:
        """The target of a method that needs none."""
        return cls(CLASSIFICATION, np.zeros(0), np.zeros(0, dtype=np.intp))

    @property
    def is_numeric(self) -> bool:
        return self.task == REGRESSION

    @property
    def strata(self) -> np.ndarray:
        """What folds are stratified on: the classes, or bins of the quantities."""
        return self.codes if self.is_numeric else self.values

    @cached_property
    def normal_scores(self) -> np.ndarray:
        """The quantities, made normal by rank, so that no skew or wild value outweighs the rest."""
        _, places, counts = np.unique(self.values, return_inverse=True, return_counts=True)
        # On a binary grid their sums are exact, and so the same in any order.
        return (np.round(ndtri((counts.cumsum() - counts / 2) / len(places)) * 1024) / 1024)[places]

    def take(self, rows: np.ndarray) -> Target:
        """The target of some rows, for the same task."""
        values = self.values[rows]
        codes = _quantile_bins(values) if self.is_numeric else pd.factorize(self.codes[rows])[0]
        return Target(self.task, values, codes)


def _as_quantities(distinct: Any, *, insist: bool) -> np.ndarray | None:
    """The labels as floats. Text, categories and booleans are classes, unless we `insist`."""
    if isinstance(distinct, np.ndarray) and distinct.dtype.kind == "i":
        return distinct.astype(float)
    distinct = pd.Series(distinct, name="y")
    if not insist and pd.api.types.infer_dtype(distinct) in ("string", "mixed", "mixed-integer"):
        return None
    numbers = as_numbers(distinct, eager=insist)
    if numbers is None and insist:
        word = distinct[pd.to_numeric(distinct.astype(str), errors="coerce").isna()].tolist()[0]
        raise ValueError(f'task="regression" needs numbers, but y holds {word!r}.')
    if numbers is not None and not np.isfinite(numbers).all():
        raise ValueError("y holds infinity, which is neither a class nor a quantity.")
    return numbers


def _choose(task: str, numbers: np.ndarray, counts: np.ndarray) -> str:
    if task in (CLASSIFICATION, REGRESSION):
        return task
    order = np.argsort(numbers)
    guess = _guess_task(numbers[order], counts[order])
    facts = f"{len(numbers):,} distinct values from {numbers.min():g} to {numbers.max():g}"
    if task == CLASSES_ONLY and guess == REGRESSION:
        raise ValueError(
            f"y looks continuous ({facts}), and this method is defined only for classes. Use MRMR "
            "or ReliefF, which take a numeric target. If these are classes, pass them as text."
        )
    if task == AUTO and guess is None:
        raise ValueError(
            f"y has {facts}, which could be class codes or quantities. "
            'Pass task="classification" or task="regression".'
        )
    return guess or CLASSIFICATION


def _guess_task(values: np.ndarray, counts: np.ndarray) -> str | None:
    """Tell class codes from quantities by the rising distinct `values` and their `counts`."""
    n_values, span = len(values), values[-1] - values[0] + 1
    if n_values > 2 and ((values % 1).any() or n_values > max(5, 0.75 * counts.sum())):
        return REGRESSION
    if n_values <= 10 or (n_values <= 20 and span <= 30):
        return CLASSIFICATION
    if counts.min() >= 3 and np.ptp(counts) <= max(1, counts.min() / 10):  # Balanced by design.
        return CLASSIFICATION
    chi_square = ((counts - counts.mean()) ** 2).sum() / counts.mean()
    even = chdtrc(n_values - 1, chi_square) > 1e-4 or counts.max() <= 2 * counts.min()
    steps = np.diff(values)
    if np.mean(steps == steps.min()) < 0.75:  # Scattered: quantities have some rare values.
        return REGRESSION if counts.min() <= 2 else CLASSIFICATION if even else None
    if steps.min() > 1 or values[0] not in (0, 1, 100, 101, 1000, 1001):
        return REGRESSION
    if even and counts.mean() >= 4:
        return CLASSIFICATION if n_values <= 50 else None
    # Near quantities occur about equally often. Neighbouring codes need not.
    smooth = np.mean(np.diff(np.sqrt(counts)) ** 2) < np.var(np.sqrt(counts))
    return REGRESSION if smooth or span > 1.1 * n_values else None


def _quantile_bins(values: np.ndarray) -> np.ndarray:
    """Up to ten bins of equal shares of the rows. No value counts for more than one full bin."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    n_bins = int(np.clip(np.cbrt(len(values)) + 1e-9, 2, 10))
    weights = np.minimum(counts, max(1, len(values) // n_bins))
    bins = (2 * weights.cumsum() - weights) * n_bins // (2 * weights.sum())
    return np.unique(bins, return_inverse=True)[1][places]
