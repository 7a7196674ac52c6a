"""What the steps of reading share: the user's options, and the ways to report back."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any
from unicodedata import normalize

import numpy as np
from pandas.api.types import is_list_like

MAX_BYTES, MAX_CELLS, MAX_COLUMNS = 2 * 10**9, 10**8, 10**6
JOINT = "\0"  # No text file holds it, so it can stand between the cells of a column.


class ReadError(ValueError):
    """The file cannot be read with confidence. The message names the cause, line and remedy."""


class ReadWarning(UserWarning):
    """The file was read, on an assumption that is worth a look."""


@dataclass
class Context:
    """The options of one `read_table` call, and what it has found out so far."""

    nominal: Sequence[str | int] = ()
    missing: Sequence[str] = ()
    header: bool | None = None
    header_rows: int | None = None
    transpose: bool = False
    sep: str | None = None
    decimal: str | None = None
    dayfirst: bool | None = None
    yearfirst: bool = False
    first_year: int | None = None
    encoding: str | None = None
    sheet: str | None = None
    skip_rows: int = 0
    # What an earlier file of the same kind settled. It counts only where this one is ambiguous.
    earlier: dict[str, Any] = field(default_factory=dict)

    unit: str = "line"  # what messages call a place in the file
    facts: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    marks: set[str] = field(default_factory=set)  # the decimal marks that columns have proved
    day_orders: set[bool] = field(default_factory=set)  # likewise, whether the day comes first
    units: dict[str, str] = field(default_factory=dict)  # those taken off, by column

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise ReadError(f"`decimal` must be '.' or ',', not {self.decimal!r}.")
        if self.sep is not None and (len(self.sep) != 1 or self.sep in '"\r\n'):
            raise ReadError(f"`sep` must be one character, and no quote or line end: {self.sep!r}.")
        for name, least in ("skip_rows", 0), ("header_rows", 1), ("first_year", 1000):
            if (value := getattr(self, name)) is not None and value < least:
                raise ReadError(f"`{name}` must be {least} or more, not {value}.")
        if self.header_rows and self.header is None:
            self.header = True
        self.nominal = _as_list(self.nominal)
        self.missing = [tidy(str(marker)) for marker in _as_list(self.missing)]

    def likely_mark(self, *, has_commas: bool) -> str | None:
        """The decimal mark of a column like 1.234 or 1,234, if the rest of the file tells."""
        marks = self.marks or set(self.earlier.get("decimal") or ())
        if self.sep and marks == {"."}:
            return "."
        # Between commas, a cell like "1,2" is as often a list. A workbook's text has no rule.
        if self.sep not in (None, ",") and marks == {","}:
            return ","
        return None if has_commas or "," in marks or self.sep == ";" else "."


@dataclass
class Cells:
    """A table that is still text. A column is one string, which takes a byte per character."""

    names: list[str]
    columns: list[str]
    lines: np.ndarray  # where each row is in the file
    declared_nominal: Sequence[int] = ()


def _as_list(one_or_more: Any) -> list:
    return list(one_or_more) if is_list_like(one_or_more) else [one_or_more]


def check_bytes(n_bytes: int) -> None:
    """Refuse a file that is too large once unpacked."""
    if n_bytes > MAX_BYTES:
        raise ReadError(
            f"The file holds over {MAX_BYTES / 1e9:g} GB, which is the limit. Read a sample of it."
        )


def check_cells(n_cells: int, n_columns: int = 0) -> None:
    """Refuse a table that is too large."""
    for count, most, unit in (n_cells, MAX_CELLS, "cells"), (n_columns, MAX_COLUMNS, "columns"):
        if count > most:
            raise ReadError(
                f"The table has over {most:,} {unit}, which is the limit. Read a part of it."
            )


def number_as_text(number: float, mark: str = ".") -> str:
    """Write a number so that it reads back the same: 1.234 alone could be a thousand and more."""
    text = repr(number).removesuffix(".0")
    return (text + "0" * (text[-4:-3] == "." and 1 <= abs(number) < 1000)).replace(".", mark)


def tidy(text: str) -> str:
    """Remove the differences that nobody can see."""
    return normalize("NFC", text).replace("\xa0", " ").replace("\u202f", " ").strip()


def quoted(texts: Iterable[object], most: int = 3) -> str:
    """The first few texts, shortened and in quotes, for a message."""
    shown = [repr(text if len(text) <= 60 else text[:57] + "...") for text in map(str, texts)]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most} more" if len(shown) > most else "")


def find_column(names: Sequence[str], wanted: str | int) -> str:
    """Find a column by its name or, failing that, its position.

    Parameters
    ----------
    names : sequence of str
    wanted : str or int
        A name, or a position: 1 is the first and -1 the last.

    Returns
    -------
    str

    Examples
    --------
    >>> find_column(["age", "label"], -1)
    'label'
    """
    text = tidy(str(wanted))
    if isinstance(wanted, str) and text in names:
        return text
    if text.removeprefix("-").isdecimal():
        position = int(text)
        if not 1 <= abs(position) <= len(names):
            raise ReadError(
                f"There is no column {position}: count from 1 to {len(names)}, or -1 for the last."
            )
        return names[position - (position > 0)]
    by_lower_case = {name.lower(): name for name in names}
    near = [by_lower_case[name] for name in get_close_matches(text.lower(), by_lower_case)]
    hint = f"Did you mean {quoted(near)}?" if near else f"The columns are {quoted(names, 20)}."
    raise ReadError(f"There is no column {text!r}. {hint} A position works too: -1 is the last.")
