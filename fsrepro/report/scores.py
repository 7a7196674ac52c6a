"""Score pooled predictions by any of scikit-learn's measures, with a standard error."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.metrics import get_scorer_names

from fsrepro.comparison.export import fixed
from fsrepro.evaluation.scoring import is_for_quantities, resolve_scorer, usual_scoring
from fsrepro.report.predictions import Predictions
from fsrepro.tabular.target import Target

type Statistic = Callable[[np.ndarray], float]  # of some of the pooled rows

_MOST_BLOCKS = 50
_LABELS = {"r2": "R²", "roc_auc": "ROC AUC", "f1": "F1"}
_PERCENT = ("accuracy", "balanced_accuracy")


@dataclass(frozen=True)
class Measure:
    """A scorer of scikit-learn's, and how to write its values."""

    name: str
    numeric: bool

    @classmethod
    def of(cls, name: str | None, target: Target) -> Measure:
        """The default is balanced accuracy or R². Raise ValueError if the scorer does not fit."""
        if name is None:
            return cls(usual_scoring(target.task), target.is_numeric)
        if name not in get_scorer_names():
            near = ", ".join(get_close_matches(name, get_scorer_names(), cutoff=0.4))
            raise ValueError(f"scikit-learn has no scorer {name!r}. The nearest: {near or 'none'}.")
        measure, y = cls(name, target.is_numeric), np.unique(target.values)
        rows = np.arange(len(y))
        perfect = Predictions(rows, rows, y, y, None if target.is_numeric else np.eye(len(y)), [])
        try:
            if target.is_numeric != is_for_quantities(name):
                raise ValueError("it is for " + ("classes" if target.is_numeric else "quantities"))
            measure._score(perfect, rows)
        except (ValueError, AttributeError) as error:
            hint = ""
            if not target.is_numeric and len(rows) > 2:
                fitting = [n for n in (f"{name}_ovr", f"{name}_macro") if n in get_scorer_names()]
                hint = f" For {len(rows)} classes, set `scoring={fitting[0]!r}`." if fitting else ""
            cause = "" if hint else f": {str(error).rstrip('.')}"
            raise ValueError(
                f"The scorer {name!r} does not fit this target{cause}.{hint}"
            ) from None
        return measure

    @property
    def is_loss(self) -> bool:
        return self.name.startswith("neg_")

    @property
    def label(self) -> str:
        return _LABELS.get(self.name, self.name.removeprefix("neg_").replace("_", " "))

    @property
    def title(self) -> str:
        return self.label[0].upper() + self.label[1:]

    @property
    def bounds(self) -> tuple[float, float]:
        if self.is_loss or "likelihood" in self.name:
            return -np.inf, 0.0 if self.is_loss else np.inf
        signed = self.numeric or self.name.startswith(("matthews", "adjusted", "d2"))
        return -np.inf if signed else 0.0, 1.0

    def show(self, score: float) -> str:
        """A score as people write it. A loss is positive."""
        if self.name in _PERCENT:
            return f"{fixed(100 * score, 1)}%".replace("-", "−")
        if self.is_loss or abs(score) >= 1.5:
            return amount(-score if self.is_loss else score)
        return fixed(score, 3).replace("-", "−")

    def show_interval(self, low: float, high: float) -> str:
        """The two ends, the smaller number first."""
        if not np.isfinite([low, high]).all():
            return "unknown"
        return " to ".join(map(self.show, (high, low) if self.is_loss else (low, high)))

    def show_difference(self, difference: float) -> str:
        """The size of a difference between two scores."""
        size, sign = abs(difference), -1 if self.is_loss else 1
        return f"{fixed(100 * size, 1)} points" if self.name in _PERCENT else self.show(size * sign)

    def of_rows(self, found: Predictions) -> Statistic:
        """The score of any of the predicted rows, or NaN where they cannot be scored."""

        def statistic(rows: np.ndarray) -> float:
            try:
                return self._score(found, rows)
            except ValueError:
                return np.nan

        return statistic

    def _score(self, found: Predictions, rows: np.ndarray) -> float:
        model = (_ReplayRegressor if self.numeric else _ReplayClassifier)(found)
        with warnings.catch_warnings(), config_context(skip_parameter_validation=True):
            warnings.simplefilter("ignore")  # about classes that are never predicted
            return float(resolve_scorer(self.name)(model, rows, found.truth[rows]))


class _Replay(BaseEstimator):
    """Hands stored predictions to a scorer, which passes row numbers in place of `X`."""

    def __init__(self, found: Predictions) -> None:
        self.found = found

    def predict(self, rows: np.ndarray) -> np.ndarray:
        return self.found.predicted[rows]


class _ReplayRegressor(RegressorMixin, _Replay):
    pass


class _ReplayClassifier(ClassifierMixin, _Replay):
    @property
    def classes_(self) -> np.ndarray:
        return np.unique(self.found.truth)

    def predict_proba(self, rows: np.ndarray) -> Any:
        return np.asarray(self.found.chances)[rows]


def amount(value: float) -> str:
    """A quantity to three significant digits, or as a whole number if it has more."""
    if value == 0 or not np.isfinite(value):
        return f"{value:zg}"
    decimals = max(0, 2 - int(np.floor(np.log10(abs(value)) + 1e-9)))
    return f"{round(value, decimals + 6):,.{decimals}f}".replace("-", "−")


@dataclass(frozen=True)
class Estimate:
    """A score, its standard error, and that error's degrees of freedom."""

    score: float
    error: float = 0.0
    freedom: int = 1

    @property
    def margin(self) -> float:
        """Half the width of the 95% interval, by Student's t."""
        return float(stdtrit(self.freedom, 0.975)) * self.error


def blocks_of(units: np.ndarray) -> np.ndarray:
    """Deal the units, be they rows or groups, into at most fifty blocks."""
    codes = pd.factorize(units, sort=True)[0]
    return np.random.default_rng(0).permutation(codes.max() + 1)[codes] % _MOST_BLOCKS


def jackknife(statistic: Statistic, blockings: Sequence[np.ndarray]) -> Estimate:
    """Leave out each of G blocks in turn. Of several ways to block, the least certain counts.

    For a mean, this is the cluster-robust error with its factor G / (G − 1).
    """
    score, estimates = statistic(np.arange(len(blockings[0]))), []
    for blocks in blockings:
        others = np.array([statistic(np.flatnonzero(blocks != b)) for b in np.unique(blocks)])
        count = len(others)
        error = np.sqrt((count - 1) * others.var()) if count > 1 else np.nan
        estimates.append(
            Estimate(score, error if np.isfinite(error) else np.inf, max(count - 1, 1))
        )
    return max(estimates, key=lambda estimate: estimate.margin)
