"""The results, put into words."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fsrepro.reading import find_column
from fsrepro.reading.retyping import type_name
from fsrepro.report.cautions import cautions
from fsrepro.report.flags import advised_option, as_flags, with_option_flags
from fsrepro.report.holdout import ALL, CHANCE, KEPT, WITHOUT, HeldOut
from fsrepro.report.problem import Problem, file_columns
from fsrepro.report.scores import amount
from fsrepro.report.selection import FORMAT
from fsrepro.search.selector_cv import SelectorCV

_TYPE_WORDS = {"integer": "number", "code": "category", "boolean": "true/false"}
_MOST_PRINTED = 10


@dataclass(frozen=True)
class Findings:
    """All that the report says.

    `reading` holds the options that `read_table` was given, and `options` the command's others.
    """

    file: str
    reading: Mapping[str, Any]
    options: Mapping[str, Any]
    problem: Problem
    selector: SelectorCV
    held_out: HeldOut

    @property
    def file_as_typed(self) -> str:
        """The file's path, from the working folder if it lies there."""
        path = Path(self.file)
        return str(path.relative_to(Path.cwd())) if path.is_relative_to(Path.cwd()) else self.file

    @cached_property
    def columns(self) -> pd.DataFrame:
        """A row per column of the file, by rank. The kept ones rank by what dropping each costs."""
        table, explained = self.problem.table.copy(deep=False), self.selector.explain()
        table.attrs = {}
        types = [type_name(dtype) for dtype in table.dtypes]
        # How often a column is chosen again comes from the whole reruns, not the search's folds.
        why = explained["why"].str.replace(r"; chosen in \d+% of the folds$", "", regex=True)
        if self.problem.times is not None:  # Any two columns that drift would pass the test.
            untested = "goes with the target, as drift alone can make it"
            why = why.str.replace(r"^linked to the target.*?\(q [^)]*\)", untested, regex=True)
            explained["q_value"] = np.nan
        described = pd.DataFrame(
            {
                "type": [_TYPE_WORDS.get(name, name) for name in types],
                "distinct": table.nunique(),
                "missing": table.isna().sum(),
                "kept": table.columns.isin(explained.index[explained["kept"]]),
                "rank": explained["rank"].astype("Int64"),
                "cost": explained["cost"],
                "frequency": self.held_out.frequency,
                "q_value": explained["q_value"],
                "why": pd.Series({**why, **self.problem.left_out}),
            },
            index=table.columns,
        )
        return described.rename_axis("column").sort_values("rank", kind="stable")

    @cached_property
    def kept(self) -> list[str]:
        return self.columns.index[self.columns["kept"]].tolist()

    @property
    def headline(self) -> str:
        count, offered = len(self.kept), self.problem.table.shape[1] - 1
        if not self.held_out.beats_guessing:
            return "No columns clearly predict the target"
        if count == offered:
            return "Keep the only column" if count == 1 else f"Keep all {count:,} columns"
        return f"Keep {count:,} of {offered:,} columns"

    @property
    def unseen(self) -> str:
        """What was held out."""
        if self.problem.times is not None:
            return "later rows" if self.problem.forward else "unseen periods"
        return "unseen rows" if self.problem.groups is None else "unseen groups"

    @property
    def verdict(self) -> str:
        """What the selection costs, on held-out rows."""
        measure, scores, gap = self.problem.measure, self.held_out.scores, self.held_out.difference
        score = {name: measure.show(value) for name, value in scores["score"].items()}
        interval = measure.show_interval(*scores.loc[KEPT, ["low", "high"]])
        words = [
            f"On {self.unseen}, the selection's {measure.label} is {score[KEPT]} "
            f"(95% interval: {interval}), against {score[ALL]} with all columns"
        ]
        clear = scores["low"][KEPT] > scores["score"][CHANCE]
        if not self.held_out.beats_guessing:
            words[0] += f" and {score[CHANCE]} for guessing. Do not rely on this list."
        elif abs(gap.score) <= gap.margin:
            words[0] += ". That difference is within the noise."
        elif gap.score > 0:
            words[0] += ". Dropping the others helps."
        else:
            words[0] += f". The shorter list costs {measure.show_difference(gap.score)}."
        if self.held_out.beats_guessing and not clear:
            words.append(
                "The columns bear on the target, but by this measure the selection is not clearly "
                f"ahead of guessing, at {score[CHANCE]}."
            )
        if measure.numeric:
            kind, how = ("error", "on average") if clear else ("median_error", "at the median")
            words.append(
                f"Predictions are off by {amount(scores[kind][KEPT])} {how}, where guessing the "
                f"mean is off by {amount(scores[kind][CHANCE])}."
            )
        if WITHOUT in score:
            doubtful = self.problem.doubtful
            which = repr(doubtful[0]) if len(doubtful) == 1 else f"{len(doubtful)} doubtful columns"
            words.append(f"Without {which}, which may leak, it is {score[WITHOUT]}.")
        return " ".join(words)

    @property
    def steadiness(self) -> str:
        """How much the choice depends on the sample of rows."""
        sizes, overlap = self.held_out.sizes, self.held_out.overlap
        counts = f"{min(sizes):,}" + f" to {max(sizes):,}" * (max(sizes) > min(sizes))
        reruns = f"{len(sizes)} reruns on part of the rows kept {counts} column(s)"
        reruns = reruns.replace("(s)", "s" * (max(sizes) > 1))
        every = [*sizes, len(self.kept)]
        if not self.held_out.beats_guessing:
            return f"The {reruns}."
        if max(every) > 3 * min(every) + 2:
            return f"The choice is unsteady: {reruns}, and the score is theirs."
        if not 0.75 * min(sizes) - 1 <= len(self.kept) <= 1.25 * max(sizes) + 1:
            return f"The size is unsteady: {reruns}, and the score is theirs."
        if overlap >= 0.8:
            return f"The choice is steady: {reruns}, much the same ones."
        if overlap >= 0.5:
            return f"The choice is fairly steady: {reruns}, and swapped some."
        return f"The choice is unsteady: {reruns}, and often different ones."

    @cached_property
    def cautions(self) -> list[str]:
        """What to check before trusting the answer, the gravest first."""
        return cautions(self.problem, self.held_out, self.kept)

    def command(self, caution: str) -> str:
        """The command that follows a caution's advice, if it gives any."""
        if not (advice := advised_option(caution)):
            return ""
        options = {"target": self.problem.y.name, **self.options, **self.reading}
        implied = [*options.get("ignore", []), options.get("group")]
        options["nominal"] = [name for name in options.get("nominal", []) if name not in implied]
        for name, value in advice.items():
            options[name] = [*options.get(name, []), *value] if isinstance(value, list) else value
        if "keep" in advice:
            options["ignore"] = [n for n in options.get("ignore", []) if n not in advice["keep"]]
        defaults = [("task", "auto"), ("seed", 0)]
        given = {name: value for name, value in options.items() if (name, value) not in defaults}
        return f"fsrepro select {shlex.quote(self.file_as_typed)} {as_flags(given)}"

    @property
    def code(self) -> str:
        """A few lines of Python that make the same choice."""
        problem, defaults = self.problem, SelectorCV().get_params()
        options = [
            f"{name}={value!r}"
            for name, value in self.selector.get_params(deep=False).items()
            if name not in ("n_jobs", "cv") and (value or None) != (defaults[name] or None)
        ]
        lines, needed = ["from fsrepro import SelectorCV, read_table"], [problem.y.name]
        reading = dict(self.reading)
        left_out = [name for name in problem.left_out if name in problem.table]
        data = [f"table.drop(columns={left_out!r})", f"table[{problem.y.name!r}]"]
        if problem.groups is not None:
            data.append(f"groups=table[{problem.groups.name!r}]")
        if problem.times is not None:
            lines.append("from fsrepro.report.time_order import ForwardSplit")
            options.append(f"cv=ForwardSplit(table[{problem.times.name!r}])")
            needed.append(problem.times.name)
            if as_text := reading.get("nominal"):  # An ignored date is read as a date after all.
                names = file_columns(problem.table)
                reading["nominal"] = [n for n in as_text if find_column(names, n) != needed[-1]]
        read = ", ".join([repr(self.file_as_typed), *(f"{k}={v!r}" for k, v in reading.items())])
        lines.append(f"table = read_table({read}).dropna(subset={needed!r})")
        lines.append(f"selector = SelectorCV({', '.join(options)}).fit({', '.join(data)})")
        return "\n".join(lines)

    def summary(self) -> str:
        """The answer as plain text."""
        names = [f"  {name if name.isprintable() else repr(name)}" for name in self.kept]
        checks = []
        for caution in self.cautions[:_MOST_PRINTED]:
            checks.append(f"Check: {with_option_flags(caution)}")
            checks += [f"  {command}"] if (command := self.command(caution)) else []
        if len(self.cautions) > _MOST_PRINTED:
            checks.append(f"The report has {len(self.cautions) - _MOST_PRINTED} more to check.")
        answer = [self.task, self.verdict, self.steadiness]
        return "\n".join([f"{self.headline}:", *names, "", *answer, *checks])

    @property
    def task(self) -> str:
        """Which task was taken."""
        y = self.problem.y
        if self.problem.target.is_numeric:
            return f"Task: regression, with {y.name!r} as a quantity."
        other = (
            y.dtype.kind in "iuf" and y.nunique() > 2 and self.options.get("task", "auto") == "auto"
        )
        hint = " If they are quantities, use --task regression." * other
        return f"Task: classification, with {y.nunique():,} classes of {y.name!r}.{hint}"

    def record(self) -> dict[str, Any]:
        """What selection.json holds. docs/selection-json.md describes each entry."""
        problem, table = self.problem, self.problem.table
        names = [*self.kept, problem.y.name]
        types = {name: type_name(table[name].dtype) for name in names}
        settled = dict(table.attrs["settled"], n_columns=table.shape[1])
        settled["units"] = {n: unit for n, unit in settled["units"].items() if n in types}
        settled["na_is_a_value"] = [
            n for n in names if types[n] == "category" and table[n].isin(["NA"]).any()
        ]
        keys = {
            KEPT: "selected",
            WITHOUT: "without_doubtful",
            ALL: "all_columns",
            CHANCE: "guessing",
        }
        scores = {
            keys[name]: {k: float(f"{v:.6g}") for k, v in row.items() if np.isfinite(v)}
            for name, row in self.held_out.scores.iterrows()
            if name in keys
        }
        return {
            "format": FORMAT,
            "columns": self.kept,
            "target": problem.y.name,
            "task": problem.target.task,
            "types": types,
            "reading": {name: value for name, value in self.reading.items() if name != "nominal"},
            "settled": settled,
            "scoring": problem.measure.name,
            "held_out": scores["selected"].get("score"),
            "scores": scores,
            "beats_guessing": bool(self.held_out.beats_guessing),
            "rerun_sizes": self.held_out.sizes,
            "group": None if problem.groups is None else problem.groups.name,
            "time": None if problem.times is None else problem.times.name,
            "set_aside": [
                f.column for f in problem.flags if f.set_aside and f.column in problem.left_out
            ],
            "cautions": list(map(with_option_flags, self.cautions)),
        }
