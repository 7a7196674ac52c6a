"""Give a column of text its type: numbers, dates, true and false, or categories."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from unicodedata import normalize

import numpy as np
import pandas as pd

from fsrepro.reading.context import Context, ReadError, quoted, tidy
from fsrepro.reading.spellings import (
    DAY_AND_MONTH,
    SHORT_YEAR,
    mixed_units,
    parse_dates,
    parse_numbers,
    with_full_year,
    without_unit,
)

_SPREADSHEET_ERRORS = {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
_MISSING = {"", "?", "<null>", "n/a", "#n/a", "<na>"} | _SPREADSHEET_ERRORS
_SPELT_MISSING = {"NA", "NaN", "nan", "NULL", "null", "NaT"}  # "Nan" and "Na" are names
# Among words, these may be values.
MISSING_AMONG_NUMBERS = _MISSING | {"na", "nan", "nat", "null", "none", "-", "--", "."}
_ORDERS = {"dmy": "`dayfirst=True`", "mdy": "`dayfirst=False`", "ymd": "`yearfirst=True`"}
_LEADING_ZERO = re.compile(r"0\d+")


def narrowed(values: np.ndarray) -> np.ndarray:
    """Floats as integers, where that loses nothing."""
    exact = (np.trunc(values) == values) & (np.abs(values) < 2**53)
    return values.astype("int64") if exact.all() else values


class OpenMarkError(ReadError):
    """A column's decimal mark is open. The file's other columns may yet settle it."""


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

    def where(self, which: np.ndarray) -> str:
        """The first text marked in `which`, and its place in the file."""
        row = np.argmax(which[self.codes])
        text = quoted([self.texts[self.codes[row]]])
        return f"Column {self.name!r} has {text} on {self.context.unit} {self.lines[row]}"

    @cached_property
    def _readings(self) -> dict[str, np.ndarray]:
        """The texts as numbers, under each decimal mark that reads the most of them."""
        texts = self._filled_texts
        marks = [self.context.decimal] if self.context.decimal else [".", ","]
        readings = {mark: parse_numbers(texts, mark) for mark in marks}
        if all(np.isnan(values[self.filled]).any() for values in readings.values()):
            texts, self.unit = without_unit(texts)
            if self.unit:
                readings = {mark: parse_numbers(texts, mark) for mark in marks}
        unread = {mark: self.counts[np.isnan(values)].sum() for mark, values in readings.items()}
        return {mark: readings[mark] for mark in marks if unread[mark] == min(unread.values())}

    @property
    def _filled_texts(self) -> list[str]:
        return np.where(self.filled, self.texts, "").tolist()

    def typed(self) -> pd.Series:
        """The column as the narrowest type that all its cells fit."""
        column = self._narrowest()
        if (errors := self._among(_SPREADSHEET_ERRORS)).any():
            self.context.warnings.append(f"{self.where(errors)}, which is read as missing.")
        return column

    def _narrowest(self) -> pd.Series:
        if not self.filled.any():
            return self.nominal() if self.levels().any() else self.spread(self._any_reading)
        if not (truth := self.truth())[self.filled].isna().any():
            return self.spread(truth).astype(bool if self.filled.all() else "boolean")
        if units := mixed_units(self._filled_texts) if self._some_unread() else []:
            self.context.warnings.append(
                f"Column {self.name!r} mixes the units {quoted(units)}, so it is read as text. "
                "Write all its numbers in one unit."
            )
            return self.nominal()
        if self._fits(~np.isnan(self._any_reading), "numbers"):
            return self._checked_numbers()
        if self._fits((dates := self.dates()).notna(), "dates"):
            return self.spread(dates)
        self._warn_of_near_levels()
        return self.nominal()

    def _some_unread(self) -> bool:
        return bool(np.isnan(self._any_reading[self.filled]).any())

    def truth(self) -> pd.arrays.BooleanArray:
        """Each distinct text as true, false or neither."""
        return pd.arrays.BooleanArray(self._among({"true"}), ~self._among({"true", "false"}))

    def nominal(self) -> pd.Series:
        """The column as categories. Plain whole numbers stay numbers, so 1 and 1.0 are one."""
        levels = self.levels()
        texts = self.texts[levels]
        if all(re.fullmatch(r"-?(0|[1-9]\d{0,14})(\.0)?", text) for text in texts):
            texts = texts.astype(float).astype(int)
        found = pd.Categorical(texts.tolist())
        codes = np.full(len(levels), -1)
        codes[levels] = found.codes
        return self.spread(pd.Categorical.from_codes(codes, dtype=found.dtype))

    def levels(self) -> np.ndarray:
        """Which texts are values, when the column is nominal."""
        levels = ~self._among(_MISSING, [*_SPELT_MISSING, *self.context.missing])
        if "na_is_a_value" in self.context.earlier:
            na_is_a_value = self.name in self.context.earlier["na_is_a_value"]
        else:  # Namibia, North America
            codes = (re.fullmatch("[A-Z]{2}", text) for text in self.texts[levels])
            na_is_a_value = bool(levels.any()) and all(codes)
        if na_is_a_value and "NA" not in self.context.missing:
            levels |= self.texts == "NA"
        return levels

    @property
    def _any_reading(self) -> np.ndarray:
        return next(iter(self._readings.values()))

    def spread(self, per_text: Sequence | np.ndarray) -> pd.Series:
        """From a value for each distinct text to one for each row."""
        return pd.Series(per_text).take(self.codes).reset_index(drop=True)

    def _fits(self, parsed: np.ndarray, kind: str) -> bool:
        """Tell whether every cell was parsed. A few that were not are taken for mistakes."""
        odd = self.filled & ~parsed
        n_odd, n_filled = self.counts[odd].sum(), self.counts[self.filled].sum()
        if n_odd == 0 or n_odd > 0.75 * n_filled:
            return n_odd == 0
        like_codes = self.filled.sum() <= 10 and self.counts[odd].min() > 1  # 0, 1, 2, 3+
        words = self.texts[odd].tolist()
        # Only a few words can be a file's own markers. A ticket number is none.
        markers = len(words) <= 3 and not any(re.search(r"\d", word) for word in words)
        advice = f" If that means a missing value, set `missing={words!r}`." * markers
        if n_odd <= max(0.1 * n_filled, min(2, n_filled / 2)) and not like_codes:
            raise ReadError(
                f"{self.where(odd)}, among {kind} ({n_odd} such cell(s)).{advice} Mend the file, "
                f"or read the column as categories with `nominal={[self.name]!r}`."
            )
        self.context.warnings.append(
            f"{self.where(odd)}, among {kind} ({n_odd} such cells), so it is read as categories."
            + advice
        )
        return False

    def _checked_numbers(self) -> pd.Series:
        context, values = self.context, self.numbers()
        whole = np.all(np.trunc(values[self.filled]) == values[self.filled])
        too_long = np.abs(values) >= 2**53
        if whole and any(map(str.isdecimal, self.texts[too_long])):
            context.warnings.append(
                f"{self.where(too_long)}: too many digits for a number, so it is read as text."
            )
            return self.nominal()
        if whole and (padded := np.array([*map(_LEADING_ZERO.fullmatch, self.texts)], bool)).any():
            context.warnings.append(
                f"{self.where(padded)}, which is read as a number. "
                f"If these are codes, set `nominal={[self.name]!r}`."
            )
        if self.unit:
            context.units[self.name] = self.unit
        return self.spread(narrowed(values))

    def mark_is_open(self) -> bool:
        """Whether the column reads as other numbers with a point than with a comma."""
        return not np.array_equal(
            self._any_reading, self._readings.get(",", self._any_reading), True
        )

    def numbers(self) -> np.ndarray:
        """Each distinct text as a number, or NaN."""
        if len(self._readings) == 1:
            self.context.marks.update(self._readings)
            return self._any_reading
        points, commas = self._readings["."], self._readings[","]
        differs = ~np.isnan(points) & (points != commas)  # Only texts like 1.234 and 1,234 can.
        has_commas = any("," in text for text in self.texts[differs])
        if mark := self.context.likely_mark(has_commas=has_commas) if differs.any() else ".":
            return self._readings[mark]
        raise OpenMarkError(
            f"{self.where(differs)}, where the mark could be a decimal one or part thousands. "
            "Set `decimal='.'` or `decimal=','`."
        )

    def dates(self) -> pd.Index:
        """Each distinct text as a date or a time of day, or NaT."""
        texts = self._with_full_years(self._filled_texts)
        dates = parse_dates(texts, dayfirst=False)
        if self.counts[dates.notna()].sum() < 0.25 * self.counts[self.filled].sum():
            return dates  # Too few to be worth a question.
        return parse_dates(texts, dayfirst=True) if self._day_first() else dates

    def _with_full_years(self, texts: list[str]) -> list[str]:
        """Neither the century nor the order of 24-01-31 can be known, so the user must say."""
        context, short = self.context, np.array([*map(SHORT_YEAR.fullmatch, texts)], dtype=bool)
        if not short.any():
            return texts
        stated = {True: "dmy", False: "mdy", None: ""}[context.dayfirst]
        stated = "ymd" if context.yearfirst else stated
        rewritten = {
            order: [with_full_year(text, order, context.first_year or 2000) for text in texts]
            for order in ([stated] if stated else _ORDERS)
        }
        n_read = {
            order: self.counts[short & parse_dates(full, dayfirst=False).notna()].sum()
            for order, full in rewritten.items()
        }
        orders = [order for order, count in n_read.items() if count == max(n_read.values())]
        if not stated and max(n_read.values()) < 0.9 * self.counts[short].sum():
            return texts  # Codes, such as a bank's 20-45-67.
        if context.first_year is None or len(orders) > 1:
            choice = " or ".join(_ORDERS[order] for order in orders)
            raise ReadError(
                f"{self.where(short)}, and a two-digit year is ambiguous. Write the years in full, "
                "or give the earliest year that can occur, such as `first_year=1940`"
                + f", with {choice}" * (len(orders) > 1)
                + f". If these are no dates, set `nominal={[self.name]!r}`."
            )
        return rewritten[orders[0]]

    def _day_first(self) -> bool:
        """Decide between 31/01/2024 and 01/31/2024 for the whole column."""
        found = [DAY_AND_MONTH.fullmatch(text) for text in self.texts]
        first, second = np.array([(int(m[1]), int(m[3])) if m else (0, 0) for m in found]).T
        day_first, earlier = self.context.dayfirst, self.context.earlier
        if day_first is None:
            day_first = bool((first > 12).any()) or any(m and m[2] == "." for m in found)
            if day_first or (second > 12).any():
                self.context.day_orders.add(day_first)
            elif (first != second).any() and (day_first := earlier.get("dayfirst")) is None:
                raise ReadError(
                    f"{self.where(first != second)}, where the day or the month could come "
                    "first. Set `dayfirst=True` or `dayfirst=False`."
                )
        if (contrary := (second if day_first else first) > 12).any():
            order = "day" if day_first else "month"
            raise ReadError(f"{self.where(contrary)}, but the {order} should come first. Mend it.")
        return bool(day_first)

    def _warn_of_near_levels(self) -> None:
        """Point out levels that differ only in case or a full stop. They may differ on purpose."""
        seen: dict[str, str] = {}
        for text in self.texts[self.levels()]:
            twin = seen.setdefault(
                normalize("NFKC", text).casefold().rstrip(".").replace("’", "'"), text
            )
            if twin != text:
                self.context.warnings.append(
                    f"{self.where(self.texts == text)}, and {quoted([twin])} elsewhere. "
                    "They count as different values."
                )
                return
