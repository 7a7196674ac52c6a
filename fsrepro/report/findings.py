"""The results, put into words."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from fsrepro.comparison.export import fixed
from fsrepro.reading.context import quoted
from fsrepro.report.audit import SMALLEST_CLASS
from fsrepro.report.holdout import ALL, CHANCE, DIFFERENCE, KEPT
from fsrepro.report.problem import Problem
from fsrepro.search.selector_cv import SelectorCV

_SMALL_CLASS, _SMALL_TABLE = 10, 100
_TYPES = {"b": "true/false", "M": "date", "m": "time"} | dict.fromkeys("iuf", "number")


@dataclass(frozen=True)
class Findings:
    """All that the report says. `reading` holds the options that `read_table` was given."""

    file_name: str
    reading: Mapping[str, Any]
    problem: Problem
    selector: SelectorCV
    scores: pd.DataFrame

    @cached_property
    def columns(self) -> pd.DataFrame:
        """A row per column of the file: the kept ones first, then the rest by rank."""
        table, explained = self.problem.table, self.selector.explain()
        described = pd.DataFrame(
            {
                "type": [_TYPES.get(dtype.kind, "category") for dtype in table.dtypes],
                "distinct": table.nunique(),
                "gaps": table.isna().sum(),
                "kept": table.columns.isin(explained.index[explained["kept"]]),
                "rank": explained["rank"].astype("Int64"),
                "frequency": explained["frequency"],
                "why": pd.Series({**explained["why"], **self.problem.left_out}),
            },
            index=table.columns,
        )
        return described.rename_axis("column").sort_values("rank", kind="stable")

    @property
    def kept(self) -> list[str]:
        return self.columns.index[self.columns["kept"]].tolist()

    @property
    def beats_guessing(self) -> bool:
        score, margin = self.scores["score"], self.scores["margin"]
        return any(score[name] - margin[name] > score[CHANCE] for name in (KEPT, ALL))

    @property
    def headline(self) -> str:
        count, offered = len(self.kept), self.problem.table.shape[1] - 1
        if not self.beats_guessing:
            return "No columns clearly predict the target"
        if count == offered:
            return "Keep the only column" if count == 1 else f"Keep all {count:,} columns"
        return f"Keep {count:,} of {offered:,} columns"

    @property
    def verdict(self) -> str:
        """What the selection costs, on held-out rows."""
        kept, everything, chance = (fixed(self.scores["score"][n], 1) for n in (KEPT, ALL, CHANCE))
        difference, margin = self.scores.loc[DIFFERENCE, ["score", "margin"]]
        if not self.beats_guessing:
            return (
                f"On unseen rows the best columns score {kept}% and all columns {everything}%, "
                f"where guessing scores {chance}%. Do not rely on this list."
            )
        if abs(difference) <= margin:
            reading = "That difference is within the noise."
        elif difference > 0:
            reading = "Dropping the others helps."
        else:
            reading = f"The shorter list costs {fixed(-difference, 1)} points."
        return (
            f"On unseen rows the selection scores {kept}% balanced accuracy, against "
            f"{everything}% with all columns. {reading}"
        )

    @property
    def steadiness(self) -> str:
        """How much the choice depends on the sample of rows."""
        index = self.selector.stability_
        if pd.isna(index):
            return "Every column was kept in every fold."
        if not self.beats_guessing:
            words = "no better than guessing, however often it recurs"
        elif index >= 0.75:
            words = "steady: other samples of rows give much the same columns"
        elif index >= 0.4:
            words = "fairly steady: other samples of rows swap some of the columns"
        else:
            words = "unsteady: other samples of rows give different columns"
        return f"The choice is {words}."

    @cached_property
    def cautions(self) -> list[str]:
        """What to check before trusting the answer, the gravest first."""
        return [*self._about_columns(), *self._about_rows(), *self.problem.table.attrs["warnings"]]

    def _about_columns(self) -> list[str]:
        cautions, kept = [], set(self.kept)
        for flag in sorted(self.problem.flags, key=lambda flag: flag.kind != "leak"):
            found = "may leak the target" if flag.kind == "leak" else "looks like an identifier"
            if flag.column in self.problem.left_out and flag.kind == "leak":
                advice = (
                    "It was set aside. If it is known before the outcome, list it under `keep`."
                )
            elif flag.column in self.problem.left_out:
                repeats = self.problem.table[flag.column].dropna().duplicated().any()
                advice = (
                    "It was set aside."
                    + " If its rows belong together, make it the `group`."
                    * (bool(repeats) and self.problem.groups is None)
                )
            elif flag.column in self.problem.must_keep:
                advice = "It is kept, as you asked."
            else:
                advice = (
                    "It took part. If it is known only after the outcome, list it under `ignore`."
                )
            cautions.append(f"Column {flag.column!r} {found}: {flag.evidence}. {advice}")
        flagged = {flag.column for flag in self.problem.flags}
        for name, column in self.problem.X.select_dtypes("category").items():
            if name in kept - flagged and column.nunique() > max(30, len(column) / 50):
                cautions.append(
                    f"Column {name!r} has {column.nunique():,} categories. If they name people or "
                    "cases that will be new next time, make it the `group`."
                )
        return cautions

    def _about_rows(self) -> list[str]:
        problem, cautions = self.problem, []
        if unlabelled := len(problem.table) - len(problem.y):
            cautions.append(f"{unlabelled:,} row(s) have no label, and were left out.")
        if len(problem.y) < _SMALL_TABLE:
            cautions.append(f"With only {len(problem.y)} rows, every score here is rough.")
        sizes = problem.class_sizes
        unscored = sizes < min(SMALLEST_CLASS, sizes.iloc[1])
        if unscored.any():
            cautions.append(
                f"Class {quoted(sizes.index[unscored], 5)} has under {SMALLEST_CLASS} rows: too "
                "few to judge, so the held-out score does not cover it."
            )
        if len(small := sizes.index[~unscored & (sizes < _SMALL_CLASS)]):
            cautions.append(
                f"Class {quoted(small, 5)} has under {_SMALL_CLASS} rows. Each class counts "
                "equally in the score, so these few rows make it noisy."
            )
        copies = problem.X.duplicated().mean()
        if copies > 0.1 and problem.groups is None and problem.X.nunique().max() > 20:
            cautions.append(
                f"{copies:.0%} of the rows are exact copies of others, which flatters the scores."
            )
        return cautions

    @property
    def code(self) -> str:
        """Three lines of Python that make the same choice."""
        problem, defaults = self.problem, SelectorCV().get_params()
        options = {
            name: value
            for name, value in self.selector.get_params(deep=False).items()
            if name != "n_jobs" and (value or None) != (defaults[name] or None)
        }
        target = problem.y.name
        read = ", ".join([repr(self.file_name), *_keywords(self.reading)])
        data = [f"table.drop(columns={list(problem.left_out)!r})", f"table[{target!r}]"]
        if problem.groups is not None:
            data.append(f"groups=table[{problem.groups.name!r}]")
        return (
            "from fsrepro import SelectorCV, read_table\n"
            f"table = read_table({read}).dropna(subset={target!r})\n"
            f"selector = SelectorCV({', '.join(_keywords(options))}).fit({', '.join(data)})"
        )

    def summary(self) -> str:
        """The answer as plain text."""
        names = [f"  {name if name.isprintable() else repr(name)}" for name in self.kept]
        checks = [f"Check: {caution}" for caution in self.cautions]
        if len(checks) > 10:
            checks[10:] = [f"The report has {len(checks) - 10} more to check."]
        return "\n".join([f"{self.headline}:", *names, "", self.verdict, self.steadiness, *checks])


def _keywords(options: Mapping[str, Any]) -> list[str]:
    return [f"{name}={value!r}" for name, value in options.items()]
