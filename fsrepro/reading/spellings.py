"""The ways in which numbers and dates are written. Text that is neither comes back as a gap."""

import re

import numpy as np
import pandas as pd


def _number_pattern(mark: str, thousands: str) -> re.Pattern[str]:
    whole = rf"\d+|[1-9]\d{{0,2}}(?:[{thousands} '’]\d{{3}})+"
    digits = rf"(?:{whole})(?:[{mark}]\d*)?|[{mark}]\d+"
    return re.compile(rf"[-+−]?(?:(?:{digits})(?:[eE][-+]?\d+)?|(?i:inf|infinity))")


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_PLAIN_NUMBERS = re.compile(r"(?:(?:-?(?:0|[1-9][0-9]{0,14}+)(?:\.[0-9]++)?(?:e-[0-9]+)?)?\0)++")
_TO_PYTHON = {".": str.maketrans("−", "-", ", '’"), ",": str.maketrans("−,", "-.", ". '’")}
_WITH_UNIT = re.compile(r"([-+−]?)([$€£¥₹]?) ?([-+−]?[\d.,' ]*\d)( ?[%$€£]| [^\W\d]\S*|)")

_TIME = r"\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?"
_AND_TIME = rf"(?:,?[ T]{_TIME}(?: ?[AaPp][Mm])?(?: ?(?:Z|UTC|[-+]\d\d(?::?\d\d)?))?)?"
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
# 1.2.10 is a version, not a date.
DAY_AND_MONTH = re.compile(rf"(?!\d\.\d\.\d\d$)(\d\d?)([-/.])(\d\d?)\2(?:\d\d|\d{{4}}){_AND_TIME}")
_UNMISTAKABLE_DATE = re.compile(
    rf"(?:\d{{4}}([-/.])\d\d?\1\d\d?|\d\d?[- ]{_MONTH}[- ](?:\d\d|\d{{4}})"
    rf"|{_MONTH}(?: \d\d?,?)? \d{{4}}){_AND_TIME}|(?:19|20)\d\d-(?:0\d|1[012])"
)


def parse_plain_numbers(texts: list[str]) -> np.ndarray | None:
    """Quickly read a column as programs write it, with points and empty gaps, or return None."""
    if not _PLAIN_NUMBERS.fullmatch("\0".join(texts) + "\0"):
        return None
    return np.array([text or "nan" for text in texts], dtype=float)


def parse_numbers(texts: list[str], mark: str) -> np.ndarray:
    """Read texts whose decimal mark is `mark`, with or without marks between thousands."""
    is_number, to_python = _NUMBER[mark].fullmatch, _TO_PYTHON[mark]
    return np.array([float(t.translate(to_python)) if is_number(t) else np.nan for t in texts])


def mixed_units(texts: list[str]) -> list[str]:
    """The units in a column of quantities that has more than one."""
    found = [_WITH_UNIT.fullmatch(text) for text in texts if text]
    units = sorted({(match[2] + match[4]).strip() for match in found if match})
    return units if all(found) and 1 < len(units) < len(found) / 2 else []


def without_unit(texts: list[str]) -> tuple[list[str], str]:
    """Take off a currency, a percent sign or a unit, if there is just one, and name it."""
    found = [_WITH_UNIT.fullmatch(text) for text in texts]
    units = [unit for match in found if match and (unit := (match[2] + match[4]).strip())]
    # A word after a few of the numbers, as in "10 plus", is no unit.
    if len(set(units)) != 1 or (len(units[0]) > 1 and len(units) < sum(map(bool, found))):
        return texts, ""
    return [m[1] + m[3] if m else text for m, text in zip(found, texts, strict=True)], units[0]


def parse_dates(texts: list[str], *, dayfirst: bool) -> pd.Index:
    """Read dates, in UTC where they have a zone, or else times of day as durations."""

    def read(pattern: re.Pattern[str], **options: bool) -> pd.DatetimeIndex:
        matching = pd.Index([t if pattern.fullmatch(t) else None for t in texts], dtype=object)
        dates = pd.to_datetime(matching, format="mixed", errors="coerce", utc=True, **options)
        return dates.tz_localize(None).as_unit("us")

    # Apart, because `dayfirst` would also turn 2024-01-02 into 1 February.
    dates = read(_UNMISTAKABLE_DATE)
    dates = dates.where(dates.notna(), read(DAY_AND_MONTH, dayfirst=dayfirst))
    if dates.notna().any():
        return dates
    times = [t + ":00" * (t.count(":") == 1) if re.fullmatch(_TIME, t) else None for t in texts]
    return pd.to_timedelta(times, errors="coerce")
