"""What the steps of reading share: the user's options, and the ways to report back."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from unicodedata import normalize

import numpy as np


class ReadError(ValueError):
    """The file cannot be read with confidence. The message names the cause, line and remedy."""


class ReadWarning(UserWarning):
    """The file was read, on an assumption that is worth a look."""


@dataclass
class Context:
    """The options of one `read_table` call, and what it has found out so far."""

    header: bool | None
    sep: str | None
    decimal: str | None
    dayfirst: bool | None
    encoding: str | None
    sheet: str | None
    skip_rows: int
    nominal: Sequence[str | int]
    missing: Sequence[str]
    unit: str = "line"  # what messages call a place in the file
    facts: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


@dataclass
class Cells:
    """A table that is still text."""

    names: list[str]
    text: np.ndarray  # (rows, columns)
    lines: np.ndarray  # where each row is in the file
    declared_nominal: Sequence[int] = ()


def tidy(text: str) -> str:
    """Remove the differences that nobody can see."""
    return normalize("NFC", text).replace("\xa0", " ").replace("\u202f", " ").strip()


def quoted(texts: Iterable[object], most: int = 3) -> str:
    """The first few texts, shortened and in quotes, for a message."""
    shown = [repr(text if len(text) <= 60 else text[:57] + "...") for text in map(str, texts)]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most} more" if len(shown) > most else "")


def find_column(names: Sequence[str], wanted: str | int) -> str:
    """Return the column with that name or, failing that, position: 1 is the first, -1 the last."""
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
