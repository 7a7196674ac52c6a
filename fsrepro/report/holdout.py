"""Score the whole selection on rows that it never saw, and say how sure that score is."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.utils import Tags

from fsrepro.evaluation import stability
from fsrepro.evaluation.folds import fair_folds
from fsrepro.evaluation.methods import NoColumns
from fsrepro.report.predictions import Predictions, predict_unseen
from fsrepro.report.problem import Problem
from fsrepro.report.scores import Estimate, Measure, Statistic, blocks_of, jackknife
from fsrepro.report.time_order import folds_in_time, sorted_by_class
from fsrepro.search.selector_cv import SelectorCV

KEPT, ALL, CHANCE = "Selected columns", "All columns", "Guessing"
WITHOUT, SHUFFLED = "Without the doubtful columns", "All columns, rows shuffled"
_SYMMETRIC = ("balanced_accuracy", "roc_auc")  # Noise scores the same as guessing by these.
_PERIODS = 10  # Rows that are near in time vary together.
# The jackknife sees only the luck of the test rows. These factors widen its error for the rest,
# and were set on the development seeds of benchmarks/calibration.py.
_SHARED_TRAINING = 1.3  # The folds learn from the same rows, so their errors are not independent.
_UNSTEADY = 0.7  # Added where no rerun agrees with the list, whose own luck is then unmeasured.
_NEXT_PERIOD = 1.3  # The coming period is none of those that were scored.
_LONG_TAILS = 1.2  # Squared errors have them, and a sample seldom shows it.


@dataclass(frozen=True)
class HeldOut:
    """What whole reruns of the selection showed on the rows that each left out."""

    scores: pd.DataFrame  # `score`, `low`, `high` and, for quantities, `error` and `median_error`
    difference: Estimate  # the selection's score less that of all columns
    beats_guessing: bool
    n_rows: int
    sizes: list[int]  # how many columns each rerun kept
    frequency: pd.Series  # the share of the reruns that kept each column
    overlap: float  # the share of the reruns' lists that is in the final one, and the reverse
    stability: float


def hold_out(problem: Problem, selector: SelectorCV, n_jobs: int | None = None) -> HeldOut:
    """Repeat `selector`'s search in each of five folds, and predict the rows that it left out."""
    X, target, measure = problem.X, problem.target, problem.measure
    groups = problem.groups
    selectors: dict[str, Any] = {KEPT: _Rerun(selector, groups), ALL: None}
    if 0 < len(problem.doubtful) < X.shape[1]:
        selectors[WITHOUT] = _Rerun(selector, groups, problem.doubtful)
    if target.is_numeric:
        selectors[CHANCE] = NoColumns()
    options: dict[str, Any] = {"scoring": measure.name, "seed": problem.seed, "n_jobs": n_jobs}
    if problem.times is None:
        folds = fair_folds(target.codes, problem.units, problem.seed)
    else:
        folds = folds_in_time(problem.times, target.codes, problem.units)
    found = predict_unseen(selectors, X, target, folds, progress="Reruns", **options)
    kept, blockings = found[KEPT], _blockings(problem, found[KEPT].rows)
    if not target.is_numeric:
        found[CHANCE] = _commonest_class(kept)

    statistics = {name: _remembered(measure.of_rows(each)) for name, each in found.items()}
    counts = np.bincount(np.concatenate(kept.subsets).astype(int), minlength=X.shape[1])
    frequency = pd.Series(counts / len(kept.subsets), X.columns)
    overlap = frequency[selector.support_].sum() / max(selector.n_features_, frequency.sum())
    factor = _SHARED_TRAINING + _UNSTEADY * (1 - overlap)
    factor *= _NEXT_PERIOD ** (problem.times is not None) * _LONG_TAILS**target.is_numeric
    floor = _floor(problem, kept)
    estimates = {
        name: _widened(jackknife(statistic, blockings), floor, factor)
        for name, statistic in statistics.items()
        if name != CHANCE
    }
    estimates[CHANCE] = Estimate(statistics[CHANCE](np.arange(len(kept.rows))))
    if problem.drifts:
        folds = fair_folds(target.codes, problem.units, problem.seed)
        dated = X.assign(**{str(problem.times.name): problem.times})  # type: ignore[union-attr]
        mixed = predict_unseen({ALL: None}, dated, target, folds, **options)[ALL]
        found[SHUFFLED] = mixed
        estimates[SHUFFLED] = Estimate(measure.of_rows(mixed)(np.arange(len(mixed.rows))))
    difference = jackknife(lambda rows: statistics[KEPT](rows) - statistics[ALL](rows), blockings)
    return HeldOut(
        _table(estimates, found, measure),
        _widened(difference, floor),
        any(_is_linked(found[name], problem, blockings) for name in (KEPT, ALL)),
        len(kept.rows),
        list(map(len, kept.subsets)),
        frequency,
        overlap,
        stability(kept.subsets, X.shape[1]),
    )


def _remembered(statistic: Statistic) -> Statistic:
    by_bytes = cache(lambda key: statistic(np.frombuffer(key, dtype=np.intp)))
    return lambda rows: by_bytes(rows.tobytes())


def _blockings(problem: Problem, rows: np.ndarray) -> list[np.ndarray]:
    blockings = [blocks_of(rows if problem.units is None else problem.units[rows])]
    # A drift too weak for the check to find still makes the score less certain.
    dates = (each for each in problem.dates.values() if not sorted_by_class(each, problem.target))
    if (times := next(dates, None) if problem.times is None else problem.times) is not None:
        ranks = times.iloc[rows].rank(method="min", na_option="top").to_numpy(int) - 1
        blockings.append(ranks * _PERIODS // len(rows))
    return blockings


def _floor(problem: Problem, found: Predictions) -> float:
    """A few rows can all agree by luck: allow for one that goes the other way in each class."""
    if problem.target.is_numeric:
        return 0.0
    units = found.rows if problem.units is None else problem.units[found.rows]
    # A group of one class is one observation. In a mixed group, the model is tested on each row.
    mixed = pd.Series(found.truth).groupby(units).transform("nunique") > 1
    sizes = pd.Series(np.where(mixed, -1 - found.rows, units)).groupby(found.truth).nunique()
    if problem.times is not None:  # A class that lasts for weeks is one event, not many.
        ties = np.random.default_rng(0).random(len(units))
        times = problem.times.iloc[found.rows].rank().to_numpy()
        in_turn = pd.Series(found.truth[np.lexsort((ties, times))])
        sizes = np.minimum(sizes, in_turn[in_turn != in_turn.shift()].value_counts().sort_index())
    if problem.measure.name == "accuracy" or problem.measure.is_loss:
        return 1 / (sizes.sum() + 2)
    return float(np.linalg.norm(1 / (sizes + 2)) / len(sizes))


def _widened(estimate: Estimate, floor: float, factor: float = _SHARED_TRAINING) -> Estimate:
    return replace(estimate, error=float(np.hypot(factor * estimate.error, floor)))


def _commonest_class(like: Predictions) -> Predictions:
    classes, counts = np.unique(like.truth, return_counts=True)
    chances = np.broadcast_to(counts / counts.sum(), (len(like.rows), len(counts)))
    return replace(
        like, predicted=np.full(len(like.rows), classes[counts.argmax()]), chances=chances
    )


def _is_linked(found: Predictions, problem: Problem, blockings: list[np.ndarray]) -> bool:
    """Whether the predictions clearly follow the target, whatever the scorer or a wild value."""
    if problem.target.is_numeric:
        pairs = pd.DataFrame({"truth": found.truth, "predicted": found.predicted.round(12)})
        # Within each fold: a forest can tell the period from a column that only drifts.
        ranks = pairs.groupby(found.folds).rank(pct=True)
        products = (ranks - ranks.groupby(found.folds).transform("mean")).prod(axis=1).to_numpy()
        link = _widened(jackknife(lambda rows: products[rows].mean(), blockings), 0.0)
        return link.score > link.margin
    n_classes = len(np.unique(found.truth))
    if problem.measure.name != "balanced_accuracy":  # The forest then favoured the common classes.
        classes, counts = np.unique(found.truth, return_counts=True)
        found = replace(
            found,
            predicted=classes[np.divide(np.asarray(found.chances), counts + 5).argmax(axis=1)],
        )
    balanced = Measure("balanced_accuracy", numeric=False)
    link = jackknife(balanced.of_rows(found), blockings)
    link = _widened(link, _floor(replace(problem, measure=balanced), found))
    return link.score - link.margin > 1 / n_classes


def _table(
    estimates: dict[str, Estimate], found: dict[str, Predictions], measure: Measure
) -> pd.DataFrame:
    rows = {}
    for name in filter(estimates.__contains__, [KEPT, WITHOUT, ALL, SHUFFLED, CHANCE]):
        score, margin = estimates[name].score, estimates[name].margin
        if name in (SHUFFLED, CHANCE):
            margin = np.nan
        # Noise often scores under guessing in cross-validation, but cannot be expected to.
        centre = score if measure.name not in _SYMMETRIC else max(score, estimates[CHANCE].score)
        low, high = np.clip([score - margin, centre + margin], *measure.bounds)
        rows[name] = {"score": score, "low": low, "high": high}
        if measure.numeric:
            errors = np.abs(found[name].predicted - found[name].truth)
            rows[name] |= {"error": errors.mean(), "median_error": np.median(errors)}
    return pd.DataFrame.from_dict(rows, orient="index")


class _Rerun(BaseEstimator):
    """The whole search on a fold's rows, with their groups, and without some columns."""

    def __init__(self, selector: SelectorCV, groups: pd.Series | None, without: Any = ()) -> None:
        self.selector, self.groups, self.without = selector, groups, without

    def fit(self, X: pd.DataFrame, y: np.ndarray) -> Self:
        offered = ~X.columns.isin(self.without)
        groups = None if self.groups is None else self.groups[X.index]
        search = clone(self.selector).set_params(n_jobs=None)
        try:
            search.fit(X.loc[:, offered], y, groups=groups)
        except ValueError:
            if groups is None:
                raise
            # The groups left are too few to split again. The held-out ones are still unseen.
            search.fit(X.loc[:, offered], y)
        self.support_ = offered.copy()
        self.support_[offered] = search.get_support()
        return self

    def get_support(self) -> np.ndarray:
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        return self.selector.__sklearn_tags__()
