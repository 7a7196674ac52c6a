"""From a table and a user's options to the rows and columns that take part."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from fsrepro.reading import ReadError, find_column
from fsrepro.report.audit import LEAK, Flag, audit
from fsrepro.report.scores import Measure
from fsrepro.report.time_order import (
    ForwardSplit,
    date_columns,
    find_drift,
    past_and_future,
    sorted_by_class,
)
from fsrepro.search.selector_cv import SelectorCV
from fsrepro.tabular.copies import row_groups
from fsrepro.tabular.screening import ScreenedTable
from fsrepro.tabular.target import Target

_FEWEST_IN_CLASS = 3  # One to hold out, one to validate on, one to learn from.
_FEWEST_ROWS = 15  # for a numeric target


@dataclass(frozen=True)
class Problem:
    """What is predicted, from what, and how it is scored."""

    table: pd.DataFrame  # as it was read, with every row and column
    X: pd.DataFrame
    y: pd.Series
    target: Target  # Its classes are numbered in the order of their names.
    measure: Measure
    groups: pd.Series | None
    units: np.ndarray | None  # the groups and the copied rows, as one code per row
    times: pd.Series | None
    must_keep: list[str]
    left_out: dict[str, str]  # why each other column is not in `X`
    flags: list[Flag]
    dates: dict[str, pd.Series]
    seed: int
    drifts: bool = False  # whether the check, and not the user, asked for `times`

    @property
    def class_sizes(self) -> pd.Series:
        """Rows per class, largest first."""
        sizes = self.y.astype(str).value_counts()
        return sizes.sort_index().sort_values(ascending=False, kind="stable")

    @property
    def doubtful(self) -> list[str]:
        """The possible leaks that take part, though the user has not vouched for them."""
        taking_part = (flag for flag in self.flags if flag.kind == LEAK and not flag.set_aside)
        return [f.column for f in taking_part if f.column not in {*self.must_keep, *self.left_out}]

    @property
    def forward(self) -> bool:
        """Whether the future is scored. With `times`, it is otherwise each period in turn."""
        try:
            return self.times is not None and bool(
                past_and_future(self.times, self.target.codes, self.units)
            )
        except ValueError:
            return False

    def search(self, max_features: int | None = None, n_jobs: int | None = None) -> SelectorCV:
        """Choose columns on all rows."""
        options: dict[str, Any] = {}
        if self.measure != Measure.of(None, self.target):
            options["scoring"] = self.measure.name
        if self.times is not None:
            options["cv"] = ForwardSplit(self.times)
        selector = SelectorCV(
            task=self.target.task,
            must_keep=self.must_keep or None,
            max_features=max_features,
            random_state=self.seed,
            n_jobs=n_jobs,
            **options,
        )
        return selector.fit(self.X, self.target.values, groups=self.groups)


def frame_problem(
    table: pd.DataFrame,
    target: str | int,
    *,
    ignore: Sequence[str] = (),
    keep: Sequence[str] = (),
    group: str | None = None,
    time: str | None = None,
    task: str = "auto",
    scoring: str | None = None,
    seed: int = 0,
) -> Problem:
    """Leave out unlabelled rows, identifiers and the target in disguise, and check for drift.

    The parameters are the options of `fsrepro select`. A column in `keep` always takes part.
    """
    left_out, must_keep, (target, group, time) = _roles(table, ignore, keep, target, group, time)
    rows = table.dropna(subset=[target, *filter(None, [time])])
    rows.attrs = {}  # pandas would copy them at every step.
    y = rows[target].convert_dtypes() if rows[target].dtype == float else rows[target]
    aim = _read_target(y, task)
    measure = Measure.of(scoring, aim)
    X, groups = _remaining(rows, left_out), rows[group] if group else None
    if groups is not None and groups.nunique(dropna=False) < 3:
        raise ValueError(f"Column {group!r} has under 3 groups: too few to hold one out.")
    data = ScreenedTable.of(X, aim, groups=groups)
    units = _units(data, groups, without=[])
    flags = audit(data, units)
    aside = {
        flag.column: f"set aside as a likely {flag.kind}: {flag.evidence}"
        for flag in flags
        if flag.set_aside and flag.column not in must_keep
    }
    if aside:
        X = _remaining(rows, left_out := left_out | aside)
        units = _units(data, groups, without=list(aside))

    dates = date_columns(rows, as_text=[name for name in left_out if name not in aside][:20])
    dates = {name: dates[name] for name in dates if name not in [target, *must_keep]}
    times = rows[time] if time else None
    problem = Problem(
        table, X, y, aim, measure, groups, units, times, must_keep, left_out, flags, dates, seed
    )
    if times is not None:
        _check_times(times, aim, units)
        return problem
    moving = {name: each for name, each in dates.items() if not sorted_by_class(each, aim)}
    drifting = find_drift(X, aim, units, moving, seed)
    return _along(problem, drifting) if drifting else problem


def _along(problem: Problem, name: str) -> Problem:
    """The problem with a date column as its time, and without the rows that have no date."""
    known = problem.dates[name].notna().to_numpy()
    left_out = problem.left_out | {name: "the time column"}
    by_row = {"X": _remaining(problem.X, left_out), "y": problem.y, "times": problem.dates[name]}
    by_row |= {"groups": problem.groups, "units": problem.units}
    dated = {key: rows[known] for key, rows in by_row.items() if rows is not None}
    target = problem.target.take(np.flatnonzero(known))
    return replace(problem, **dated, target=target, left_out=left_out, drifts=True)


def file_columns(table: pd.DataFrame) -> list[str]:
    """The names of the file's columns, with those that could not be read, as positions count."""
    names = table.columns.tolist()
    for name, place in table.attrs.get("left_out", {}).items():
        names.insert(place, name)
    return names


def _roles(
    table: pd.DataFrame, ignore: Sequence[str], keep: Sequence[str], *given: Any
) -> tuple[dict[str, str], list[str], list[Any]]:
    """Find the columns that the user named. Return those left out, those kept, and `given`."""
    names, unread = file_columns(table), table.attrs.get("left_out", {})
    try:
        found = [None if name is None else find_column(names, name) for name in given]
    except ReadError as error:
        in_first = str(given[0]) in table.iloc[:, 0].astype(str).tolist() and given[0] not in names
        hint = " The first column holds that name: set `transpose=True` if each line is a variable."
        raise ReadError(f"{error}{hint * in_first}") from None
    left_out = {find_column(names, name): "ignored, as you asked" for name in ignore}
    roles = dict.fromkeys(unread, "a column of lists, records or bytes")
    for name, role in zip(
        found, ["the target", "the group column", "the time column"], strict=True
    ):
        if name in roles and {role, roles[name]} != {"the group column", "the time column"}:
            raise ValueError(f"Column {name!r} cannot be both {roles[name]} and {role}.")
        roles |= {} if name is None else {name: role}
    left_out |= roles
    must_keep = list(dict.fromkeys(find_column(names, name) for name in keep))
    if clashing := [name for name in must_keep if name in left_out]:
        raise ValueError(f"Column {clashing[0]!r} cannot be kept: it is {left_out[clashing[0]]}.")
    return left_out, must_keep, found


def _units(data: ScreenedTable, groups: pd.Series | None, without: list[str]) -> np.ndarray | None:
    """Join groups and copied rows, whatever the columns `without` hold."""
    compared = ~data.names.isin(without)
    compared |= not compared.any()
    return row_groups(data.table.take(compared), data.frame.loc[:, compared], groups)


def _remaining(rows: pd.DataFrame, left_out: dict[str, str]) -> pd.DataFrame:
    X = rows.drop(columns=list(left_out), errors="ignore")
    if X.shape[1] == 0:
        reasons = "; ".join(f"{name!r} is {why}" for name, why in left_out.items())
        raise ValueError(f"No column is left to choose from: {reasons}.")
    return X


def _read_target(y: pd.Series, task: str) -> Target:
    if y.empty:
        raise ValueError(f"The target {y.name!r} is empty in every row.")
    try:
        target = Target.of(y, len(y), task)
    except ValueError as error:
        message = re.sub(r'task="(\w+)"', r"`task='\1'`", str(error))
        message = re.sub(
            r"\by (?=has|holds)", lambda _: f"the target {y.name!r} ", message, count=1
        )
        raise ValueError(message[0].upper() + message[1:]) from None
    if target.is_numeric:
        if len(y) < _FEWEST_ROWS:
            raise ValueError(f"A numeric target needs {_FEWEST_ROWS} rows, and there are {len(y)}.")
        return target
    sizes = np.bincount(target.codes)
    if np.sum(sizes >= _FEWEST_IN_CLASS) < 2:
        raise ValueError(
            f"The target {y.name!r} needs two classes of at least {_FEWEST_IN_CLASS} rows each, "
            "or no score can be trusted."
        )
    # Scorers such as f1 take class 1 for the positive one, which is then the later name.
    return Target(target.task, np.unique(target.values, return_inverse=True)[1], target.codes)


def _check_times(times: pd.Series, target: Target, units: np.ndarray | None) -> None:
    if times.dtype.kind not in "iufMm":
        raise ValueError(
            f"The time column {times.name!r} must hold dates or numbers, but has {times.iloc[0]!r}."
        )
    try:
        past_and_future(times, target.codes, units)
    except ValueError as error:
        raise ValueError(
            f"The rows cannot be scored forward along {times.name!r}. {error}"
        ) from None
