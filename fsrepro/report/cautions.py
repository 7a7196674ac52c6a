"""What to check before trusting the answer, each with an option that settles it."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from fsrepro.reading.context import quoted
from fsrepro.report.audit import IDENTIFIER, LEAK, SMALLEST_CLASS
from fsrepro.report.holdout import SHUFFLED, HeldOut
from fsrepro.report.problem import Problem
from fsrepro.report.scores import amount
from fsrepro.report.time_order import sorted_by_class

_SMALL_CLASS, _SMALL_TABLE, _FEW_GROUPS = 10, 100, 10


def cautions(problem: Problem, held_out: HeldOut, kept: list[str]) -> list[str]:
    """The gravest first."""
    return [
        *_about_time(problem, held_out),
        *_about_leaks(problem),
        *_about_identifiers(problem, kept),
        *_about_rows(problem),
        *_about_target(problem),
        *problem.table.attrs.get("warnings", []),
    ]


def _about_time(problem: Problem, held_out: HeldOut) -> Iterator[str]:
    if problem.times is not None:
        if problem.drifts:
            name, shuffled = problem.times.name, held_out.scores["score"][SHUFFLED]
            how = (
                "later rows from earlier ones" if problem.forward else "each period from the others"
            )
            yield (
                f"The rows drift along {name!r}: shuffled folds would claim "
                f"{problem.measure.show(shuffled)}. So the score is that of predicting {how}. "
                f"If that date is an ordinary predictor, set `keep={[name]!r}`."
            )
        return
    in_turn = [n for n, times in problem.dates.items() if sorted_by_class(times, problem.target)]
    if in_turn:
        yield (
            f"Each class has its own period of {in_turn[0]!r}, so drift cannot be checked. What "
            "changed between the periods will look like a difference between the classes."
        )
    elif problem.units is None and not problem.dates and _runs_in_file(problem):
        yield (
            "Neighbouring rows have much the same target. If they are in time order or come in "
            "groups, the score is too high: name that column under `time` or `group`."
        )


def _runs_in_file(problem: Problem) -> bool:
    """Whether the target comes in runs, but for the runs that sorting by it gives."""
    codes = problem.target.codes
    changes, shares = np.count_nonzero(np.diff(codes)), np.bincount(codes) / len(codes)
    return bool(2 * len(shares) <= changes < 0.4 * len(codes) * (1 - shares @ shares))


def _about_leaks(problem: Problem) -> Iterator[str]:
    leaks = sorted((f for f in problem.flags if f.kind == LEAK), key=lambda f: f.evidence)
    for (evidence, aside), flags in groupby(leaks, lambda f: (f.evidence, f.set_aside)):
        names = [flag.column for flag in flags]
        subject = f"Column {quoted(names, 10)}" + " each" * (len(names) > 1)
        if set(names) <= set(problem.must_keep):
            yield f"{subject} may leak the target: {evidence}. It is kept, as you asked."
        elif aside:
            yield (
                f"{subject} looks like the target in disguise, a leak: {evidence}. It was set "
                f"aside. If it is known before the outcome, set `keep={names[:10]!r}`."
            )
        else:
            yield (
                f"{subject} may leak the target: {evidence}. It took part. If it is known only "
                f"after the outcome, set `ignore={names[:10]!r}`."
            )


def _about_identifiers(problem: Problem, kept: list[str]) -> Iterator[str]:
    table, repeating = problem.table, []
    for flag in problem.flags:
        if flag.kind == IDENTIFIER:
            fate = "kept, as you asked" if flag.column in problem.must_keep else "set aside"
            yield f"Column {flag.column!r} looks like an identifier: {flag.evidence}. It is {fate}."
        if flag.column in problem.left_out and flag.set_aside:
            column = table[flag.column].dropna()
            many = column.nunique() >= 20 or flag.kind == IDENTIFIER
            if many and column.duplicated().any():
                repeating.append(flag.column)
    many_levels = max(30, len(table) / 50)
    repeating += [
        n for n in kept if table[n].dtype == "category" and table[n].nunique() > many_levels
    ]
    # There is one group column, so only the likeliest is named.
    if repeating and problem.groups is None:
        name = repeating[0]
        yield (
            f"Rows share the {table[name].nunique():,} values of {name!r}. If those name people or "
            f"cases that will be new next time, the score is too high: set `group={name!r}`."
        )


def _about_rows(problem: Problem) -> Iterator[str]:
    n_rows = len(problem.y)
    if unlabelled := problem.table[problem.y.name].isna().sum():
        yield f"{unlabelled:,} row(s) have no label, and were left out."
    if undated := len(problem.table) - unlabelled - n_rows:
        yield f"{undated:,} row(s) have no time, and were left out."
    if n_rows < _SMALL_TABLE:
        yield f"With only {n_rows} rows, every score here is rough."
    if problem.groups is not None:
        if (n_groups := problem.groups.nunique(dropna=False)) < _FEW_GROUPS:
            yield f"With only {n_groups} groups, the score on a new one is very uncertain."
    elif problem.units is not None and (copies := n_rows - len(set(problem.units))) > n_rows / 100:
        yield (
            f"{copies:,} rows are copies of others, dates and left-out columns aside. Equal rows "
            "share a fold, and count as one in the interval."
        )


def _about_target(problem: Problem) -> Iterator[str]:
    if problem.target.is_numeric:
        values = problem.target.values
        squares = (values - values.mean()) ** 2
        if squares.max() > squares.sum() / 3 and len(values) >= 50:
            yield (
                f"One value of the target, {amount(values[squares.argmax()])}, makes "
                f"{squares.max() / squares.sum():.0%} of its variance. It rules R² and the "
                "mean error, so check it, and go by the median error."
            )
        return
    sizes = problem.class_sizes
    unscored = sizes < min(SMALLEST_CLASS, sizes.iloc[1])
    if unscored.any():
        yield (
            f"Class {quoted(sizes.index[unscored], 5)} has under {SMALLEST_CLASS} rows: too few to "
            "score, so the held-out score does not cover it."
        )
    if len(small := sizes.index[~unscored & (sizes < _SMALL_CLASS)]):
        yield f"Class {quoted(small, 5)} has under {_SMALL_CLASS} rows, so the score is noisy."
