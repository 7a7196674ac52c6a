"""Folds that run forward in time, and the check for whether a table needs them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fsrepro.evaluation.folds import Split, fair_folds, forward_folds
from fsrepro.reading.columns import TextColumn
from fsrepro.reading.context import Context, ReadError
from fsrepro.report.predictions import predict_unseen
from fsrepro.report.scores import Estimate, Measure, blocks_of, jackknife
from fsrepro.tabular.target import Target

_DATE_NAME = re.compile(r"(?i)(^|[\W_])(date|datetime|timestamp)($|[\W_])")
_BIRTH_NAME = re.compile(r"(?i)birth|(^|[\W_])(dob|born)($|[\W_])")  # It tells an age, not a time.
_MOST_CHECKED, _MOST_ROWS, _MOST_COLUMNS = 3, 6000, 300
_LEAST_FLATTERY = 0.02
_FEWEST_TESTED = 3  # rows, in each of two classes


@dataclass(frozen=True, eq=False)
class ForwardSplit:
    """A splitter that trains on the past and tests on what follows.

    Parameters
    ----------
    times : Series
        Dates or numbers, under the index that the rows of `X` have.

    Examples
    --------
    >>> X = pd.DataFrame({"day": range(30), "y": [0, 1] * 15})
    >>> [(len(past), len(then)) for past, then in ForwardSplit(X["day"]).split(X, X["y"])]
    [(10, 4), (14, 4), (18, 4), (22, 4), (26, 4)]
    """

    times: pd.Series

    def split(self, X: pd.DataFrame, y: Any, groups: Any = None) -> Iterator[Split]:
        """Yield `folds_in_time`, or shuffled folds if not even those can be made."""
        labels = pd.factorize(np.asarray(y))[0]
        units = None if groups is None else pd.factorize(groups, use_na_sentinel=False)[0]
        try:
            yield from folds_in_time(self.times[X.index], labels, units)
        except ValueError:
            yield from fair_folds(labels, units, seed=0)

    def get_n_splits(self, X: pd.DataFrame, y: Any, groups: Any = None) -> int:
        """Count the folds."""
        return len(list(self.split(X, y, groups)))


def folds_in_time(times: Any, labels: np.ndarray, units: np.ndarray | None) -> list[Split]:
    """`past_and_future` or, where that cannot be scored, each fifth of the time left out."""
    try:
        return past_and_future(times, labels, units)
    except ValueError:
        periods = (pd.Series(times).rank(method="min").to_numpy(int) - 1) * 5 // len(labels)
        folds = [(np.flatnonzero(periods != p), np.flatnonzero(periods == p)) for p in range(5)]
        return _units_apart(folds, labels, units)


def past_and_future(times: Any, labels: np.ndarray, units: np.ndarray | None) -> list[Split]:
    """Forward folds in which no unit, such as a patient, is both learnt and tested."""
    return _units_apart(forward_folds(times, labels), labels, units)


def _units_apart(folds: list[Split], labels: np.ndarray, units: np.ndarray | None) -> list[Split]:
    apart = []
    for number, (train, test) in enumerate(folds):
        if units is not None:  # Of those on both sides, a third are tested and the others learnt.
            test = test[~np.isin(units[test], units[train]) | (units[test] % 3 == number % 3)]
            train = train[~np.isin(units[train], units[test])]
        if len(test) and len(set(labels[train])) > 1:
            apart.append((train, test))
    if len(apart) < 2:
        raise ValueError("There are too few groups or times to keep them apart.")
    sizes = np.bincount(labels[np.concatenate([test for _, test in apart])])
    if np.sum(sizes >= _FEWEST_TESTED) < 2:
        raise ValueError("The later rows have nearly all the same target.")
    return apart


def date_columns(table: pd.DataFrame, as_text: list[str]) -> dict[str, pd.Series]:
    """The columns that may tell when a row was seen. Those named in `as_text` were not typed."""
    found = {}
    for name, dtype in table.dtypes.items():
        if dtype.kind == "M" or (dtype.kind in "iuf" and _DATE_NAME.search(name)):
            found[name] = table[name]
        elif name in as_text and dtype == "category":
            cells = table[name].astype(object).fillna("").map(str).tolist()
            text = TextColumn(name, cells, np.arange(len(cells)), Context())
            try:
                found[name] = text.spread(text.dates()).set_axis(table.index).rename(name)
            except ReadError:
                continue
    return {
        name: times
        for name, times in found.items()
        if times.dtype.kind != "m"
        and times.count() >= 0.9 * len(times)
        and times.nunique() > 2
        and not _BIRTH_NAME.search(name)
    }


def sorted_by_class(times: pd.Series, target: Target) -> bool:
    """Whether each class has a period of its own, so that the past cannot teach the future."""
    spans = times.groupby(target.codes).agg(["min", "max"]).dropna().sort_values(["min", "max"])
    return not target.is_numeric and (spans["max"].array[:-1] <= spans["min"].array[1:]).all()


def find_drift(
    X: pd.DataFrame,
    target: Target,
    units: np.ndarray | None,
    dates: dict[str, pd.Series],
    seed: int,
) -> str | None:
    """The date column, if any, along which shuffled folds flatter the score.

    A forest is scored forward in time, and again with the dates dealt out at random. Both learn
    from equally many rows, so only the order can explain a difference. The difference must be
    clear, unless neighbours in time clearly share their target.
    """
    rng, flattery = np.random.default_rng(seed), {}
    for name, times in list(dates.items())[:_MOST_CHECKED]:
        rows = np.sort(rng.permutation(np.flatnonzero(times.notna()))[:_MOST_ROWS])
        columns = X.columns.isin(dates) | (rng.permutation(X.shape[1]) < _MOST_COLUMNS)
        part, aim = X.iloc[rows, columns], target.take(rows)
        if aim.is_numeric:  # No wild value may hide the drift.
            aim = Target(aim.task, aim.normal_scores, aim.codes)
        owners = None if units is None else units[rows]
        true = pd.factorize(times.iloc[rows], sort=True)[0]
        try:
            forward = _score_along(true, part, aim, owners, seed)
            shuffled = _score_along(rng.permutation(true), part, aim, owners, seed)
        except ValueError:  # Too few early rows to learn from.
            continue
        gap = shuffled.score - forward.score
        clear = max(_LEAST_FLATTERY, 2 * np.hypot(shuffled.error, forward.error))
        if gap > (0 if _neighbours_agree(true, aim.codes, owners, rng) else clear):
            flattery[name] = gap
    return max(flattery, key=flattery.__getitem__, default=None)


def _neighbours_agree(
    times: np.ndarray, codes: np.ndarray, units: np.ndarray | None, rng: np.random.Generator
) -> bool:
    order = np.lexsort((rng.random(len(times)), times))
    apart = slice(None) if units is None else np.diff(units[order]) != 0
    agree, shares = (np.diff(codes[order]) == 0)[apart], np.bincount(codes) / len(codes)
    kappa = (agree.mean() - shares @ shares) / (1 - shares @ shares)
    return bool(kappa > max(0.1, 3.5 / np.sqrt(len(agree))))


def _score_along(
    times: np.ndarray, X: pd.DataFrame, target: Target, units: np.ndarray | None, seed: int
) -> Estimate:
    folds = folds_in_time(times, target.codes, units)
    found = predict_unseen({"all": None}, X, target, folds, seed=seed)["all"]
    blocks = blocks_of(found.rows if units is None else units[found.rows])
    return jackknife(Measure.of(None, target).of_rows(found), [blocks])
