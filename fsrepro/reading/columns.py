"""Give a column of text its type: numbers, dates, true and false, or categories."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from unicodedata import normalize

import numpy as np
import pandas as pd

from fsrepro.reading.context import Context, ReadError, quoted, tidy
from fsrepro.reading.spellings import (
    DAY_AND_MONTH,
    mixed_units,
    parse_dates,
    parse_numbers,
    without_unit,
)

_MISSING = {"", "?", "<null>", "n/a", "#n/a", "<na>"}
_SPELT_MISSING = {"NA", "NaN", "nan", "NULL", "null", "NaT"}  # "Nan" and "Na" are names
_SPREADSHEET_ERRORS = {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
# Among numbers these too are gaps; among words they may be values.
MISSING_AMONG_NUMBERS = (
    _MISSING | _SPREADSHEET_ERRORS | {"na", "nan", "nat", "null", "none", "-", "--", "."}
)
_LEADING_ZERO = re.compile(r"0\d+")


def narrowed(values: np.ndarray) -> np.ndarray:
    """Floats as integers, where that loses nothing."""
    exact = (np.trunc(values) == values) & (np.abs(values) < 2**53)
    return values.astype("int64") if exact.all() else values


class TextColumn:
    """A column's distinct texts, each of which is parsed once."""

    def __init__(self, name: str, cells: Iterable[str], lines: np.ndarray, context: Context):
        self.name, self.lines, self.context = name, lines, context
        codes, raw = pd.factorize(np.array(cells, dtype=object))
        merged, self.texts = pd.factorize(np.array(list(map(tidy, raw)), dtype=object))
        self.codes = merged[codes]
        self.counts = np.bincount(self.codes)
        self.filled = ~self._among(MISSING_AMONG_NUMBERS, context.missing)
        self.unit = ""

    def _among(self, any_case: set[str], exact: Iterable[str] = ()) -> np.ndarray:
        exact = {spelling for text in exact for spelling in (text, f"{text}.0", f"{text},0")}
        return np.array([text.lower() in any_case or text in exact for text in self.texts])

    def _where(self, which: np.ndarray) -> str:
        """The first text marked in `which`, and its place in the file."""
        row = np.argmax(which[self.codes])
        text = quoted([self.texts[self.codes[row]]])
        return f"Column {self.name!r} has {text} on {self.context.unit} {self.lines[row]}"

    @cached_property
    def _readings(self) -> dict[str, np.ndarray]:
        """The texts as numbers, under each decimal mark that reads the most of them."""
        texts = np.where(self.filled, self.texts, "").tolist()
        marks = [self.context.decimal] if self.context.decimal else [".", ","]
        readings = {mark: parse_numbers(texts, mark) for mark in marks}
        if all(np.isnan(values[self.filled]).any() for values in readings.values()):
            texts, self.unit = without_unit(texts)
            if self.unit:
                readings = {mark: parse_numbers(texts, mark) for mark in marks}
        unread = {mark: self.counts[np.isnan(values)].sum() for mark, values in readings.items()}
        return {mark: readings[mark] for mark in marks if unread[mark] == min(unread.values())}

    def proven_decimal_mark(self) -> str | None:
        """The decimal mark, if the column is numbers under that one alone."""
        (mark, values), *others = self._readings.items()
        return None if others or np.isnan(values[self.filled]).any() else mark

    def typed(self, marks_in_file: Callable[[], set[str]]) -> pd.Series:
        """The column as the narrowest type that all its cells fit."""
        if not self.filled.any():
            return self.nominal() if self._levels().any() else self._spread(self._any_reading)
        if set(map(str.lower, self.texts[self.filled])) <= {"true", "false"}:
            truth = pd.arrays.BooleanArray(self._among({"true"}), ~self.filled)
            return self._spread(truth).astype(bool if self.filled.all() else "boolean")
        if self._fits(~np.isnan(self._any_reading), "numbers"):
            return self._numbers(marks_in_file)
        texts = np.where(self.filled, self.texts, "").tolist()
        dates = parse_dates(texts, dayfirst=bool(self.context.dayfirst))
        if self._fits(dates.notna(), "dates"):
            return self._spread(parse_dates(texts, dayfirst=True) if self._day_first() else dates)
        if units := mixed_units(texts):
            self.context.warnings.append(
                f"Column {self.name!r} mixes the units {quoted(units)}, so it is read as text."
            )
        self._warn_of_near_levels()
        return self.nominal()

    def nominal(self) -> pd.Series:
        """The column as categories. Plain whole numbers stay numbers, so 1 and 1.0 are one."""
        levels = self._levels()
        texts = self.texts[levels]
        if all(re.fullmatch(r"-?(0|[1-9]\d{0,14})(\.0)?", text) for text in texts):
            texts = texts.astype(float).astype(int)
        found = pd.Categorical(texts.tolist())
        codes = np.full(len(levels), -1)
        codes[levels] = found.codes
        return self._spread(pd.Categorical.from_codes(codes, dtype=found.dtype))

    def _levels(self) -> np.ndarray:
        """Which texts are values, when the column is nominal."""
        levels = ~self._among(_MISSING, [*_SPELT_MISSING, *self.context.missing])
        codes_like_na = levels.any() and all(
            re.fullmatch("[A-Z]{2}", t) for t in self.texts[levels]
        )
        if codes_like_na and "NA" not in self.context.missing:  # Namibia, North America
            levels |= self.texts == "NA"
        return levels

    @property
    def _any_reading(self) -> np.ndarray:
        return next(iter(self._readings.values()))

    def _spread(self, per_text: Sequence | np.ndarray) -> pd.Series:
        return pd.Series(per_text).take(self.codes).reset_index(drop=True)

    def _fits(self, parsed: np.ndarray, kind: str) -> bool:
        """Tell whether every cell was parsed. A few that were not are taken for mistakes."""
        odd = self.filled & ~parsed
        n_odd, n_filled = self.counts[odd].sum(), self.counts[self.filled].sum()
        if n_odd == 0 or n_odd > 0.75 * n_filled:
            return n_odd == 0
        like_codes = self.filled.sum() <= 10 and self.counts[odd].min() > 1  # 0, 1, 2, 3+
        if n_odd <= max(0.1 * n_filled, min(2, n_filled / 2)) and not like_codes:
            raise ReadError(
                f"{self._where(odd)}, among {kind} ({n_odd} such cell(s)). Mend it, list the text "
                "under `missing` if it marks a gap, or list the column under `nominal`."
            )
        self.context.warnings.append(
            f"{self._where(odd)}, among {kind} ({n_odd} such cells), so it is read as categories. "
            "If that text marks a gap, list it under `missing`."
        )
        return False

    def _numbers(self, marks_in_file: Callable[[], set[str]]) -> pd.Series:
        context, mark = self.context, self._decimal_mark(marks_in_file)
        values = self._readings[mark]
        whole = np.all(np.trunc(values[self.filled]) == values[self.filled])
        too_long = np.abs(values) >= 2**53
        if whole and any(map(str.isdecimal, self.texts[too_long])):
            context.warnings.append(
                f"{self._where(too_long)}: too many digits for a number, so it is read as text."
            )
            return self.nominal()
        if whole and (padded := np.array([*map(_LEADING_ZERO.fullmatch, self.texts)], bool)).any():
            context.warnings.append(
                f"{self._where(padded)}, which is read as a number. "
                "If these are codes, list the column under `nominal`."
            )
        if (errors := self._among(_SPREADSHEET_ERRORS)).any():
            context.warnings.append(f"{self._where(errors)}, which is read as a gap.")
        if self.unit:
            context.facts.append(f"Column {self.name!r} is read as numbers, without {self.unit!r}.")
        if mark == "," and (fact := "Numbers have decimal commas.") not in context.facts:
            context.facts.append(fact)
        return self._spread(narrowed(values))

    def _decimal_mark(self, marks_in_file: Callable[[], set[str]]) -> str:
        if len(self._readings) == 1:
            return next(iter(self._readings))
        differs = self.filled & (self._readings["."] != self._readings[","])
        if not differs.any():
            return "."
        # Only texts like 1.234 and 1,234 are left. A workbook's own numbers have points.
        has_commas = any("," in text for text in self.texts[differs])
        if not has_commas and self.context.sep in (None, ","):
            return "."
        if self.context.sep and len(marks_in_file()) == 1:
            return next(iter(marks_in_file()))
        if not has_commas and self.context.sep != ";":
            return "."
        raise ReadError(
            f"{self._where(differs)}, where the mark could be a decimal one or part thousands. "
            "Set `decimal` to '.' or ','."
        )

    def _day_first(self) -> bool:
        """Decide between 31/01/2024 and 01/31/2024 for the whole column."""
        found = [DAY_AND_MONTH.fullmatch(text) for text in self.texts]
        first, second = np.array([(int(m[1]), int(m[3])) if m else (0, 0) for m in found]).T
        day_first = self.context.dayfirst
        if day_first is None:
            day_first = bool((first > 12).any()) or any(m and m[2] == "." for m in found)
            if not day_first and (second <= 12).all() and (first != second).any():
                raise ReadError(
                    f"{self._where(first != second)}, where the day or the month could come "
                    "first. Set `dayfirst` to say which."
                )
        if (contrary := (second if day_first else first) > 12).any():
            order = "day" if day_first else "month"
            raise ReadError(f"{self._where(contrary)}, but the {order} should come first. Mend it.")
        return day_first

    def _warn_of_near_levels(self) -> None:
        """Point out levels that differ only in case or a full stop. They may differ on purpose."""
        seen: dict[str, str] = {}
        for text in self.texts[self._levels()]:
            twin = seen.setdefault(normalize("NFKC", text).casefold().rstrip("."), text)
            if twin != text:
                self.context.warnings.append(
                    f"{self._where(self.texts == text)}, and {quoted([twin])} elsewhere. "
                    "They count as different values."
                )
                return
