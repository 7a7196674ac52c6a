"""The ways in which numbers and dates are written. Text that is neither comes back as NaN."""

import re

import numpy as np
import pandas as pd

from fsrepro.reading.context import JOINT


def _number_pattern(mark: str, thousands: str) -> re.Pattern[str]:
    whole = rf"\d+|[1-9]\d{{0,2}}(?:[{thousands} '’]\d{{3}})+"
    digits = rf"(?:{whole})(?:[{mark}]\d*)?|[{mark}]\d+"
    return re.compile(rf"[-+−]?(?:(?:{digits})(?:[eE][-+]?\d+)?|(?i:inf|infinity))")


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_PLAIN_MISSING = ("", "NA", "?", "NaN", "nan", "NULL", "null", "N/A")
_PLAIN_NUMBERS = {
    mark: re.compile(
        rf"(?:(?:-?(?:0|[1-9][0-9]{{0,14}}+)(?:[{mark}][0-9]++)?+(?:[eE][-+]?[0-9]{{1,3}})?+"
        rf"|{'|'.join(map(re.escape, _PLAIN_MISSING))}){JOINT})++"
    )
    for mark in ".,"
}
# A mark that cannot be one between thousands.
_PROOF = re.compile(rf"[.,](?:(?!\d{{3}}(?:{JOINT}|$))|(?<=\b0.)|(?<=\d{{4}}.))")
_TO_PYTHON = {".": str.maketrans("−", "-", ", '’"), ",": str.maketrans("−,", "-.", ". '’")}
_WITH_UNIT = re.compile(r"([-+−]?)([$€£¥₹]?) ?([-+−]?[\d.,' ]*\d)( ?[%$€£]| [^\W\d]\S*|)")

_TIME = r"\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?"
_AND_TIME = rf"(?:,?[ T]{_TIME}(?: ?[AaPp][Mm])?(?: ?(?:Z|UTC|[-+]\d\d(?::?\d\d)?))?)?"
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DAY_AND_MONTH = re.compile(rf"(\d\d?)([-/.])(\d\d?)\2\d{{4}}{_AND_TIME}")
_UNMISTAKABLE_DATE = re.compile(
    rf"(?:\d{{4}}([-/.])\d\d?\1\d\d?|\d\d?[- ]{_MONTH}[- ]\d{{4}}"
    rf"|{_MONTH}(?: \d\d?,?)? \d{{4}}){_AND_TIME}|(?:19|20)\d\d-(?:0\d|1[012])"
)
# 1.2.10 is a version, not a date.
SHORT_YEAR = re.compile(
    rf"(?!\d\.\d\.\d\d$)(\d\d?)([-/.]| (?=\D))(\d\d?|{_MONTH})\2(\d\d)({_AND_TIME})"
)


def plain_mark(column: str) -> tuple[str | None, bool]:
    """The decimal mark of a column of numbers as programs write them, and whether it is certain."""
    mark = "," if "," in column else "."
    if not _PLAIN_NUMBERS[mark].fullmatch(column + JOINT):
        return None, False
    return mark, bool(_PROOF.search(column))


def parse_plain_numbers(column: str) -> np.ndarray:
    """Quickly read a column that has a `plain_mark`."""
    texts = column.replace(",", ".").split(JOINT)
    as_nan = dict.fromkeys(_PLAIN_MISSING, "nan").get
    try:
        return np.fromiter(map(float, texts), float, len(texts))
    except ValueError:
        return np.fromiter(map(float, map(as_nan, texts, texts, strict=True)), float, len(texts))


def parse_numbers(texts: list[str], mark: str) -> np.ndarray:
    """Read texts whose decimal mark is `mark`, with or without marks between thousands."""
    is_number, to_python = _NUMBER[mark].fullmatch, _TO_PYTHON[mark]
    return np.array([float(t.translate(to_python)) if is_number(t) else np.nan for t in texts])


def mixed_units(texts: list[str]) -> list[str]:
    """The units in a column of quantities that has more than one."""
    found = [_WITH_UNIT.fullmatch(text) for text in texts if text]
    units = sorted({(match[2] + match[4]).strip() for match in found if match})
    return units if all(found) and 1 < len(units) <= max(2, len(found) / 2) else []


def without_unit(texts: list[str]) -> tuple[list[str], str]:
    """Take off a currency, a percent sign or a unit, if there is just one, and name it."""
    found = [_WITH_UNIT.fullmatch(text) for text in texts]
    units = [unit for match in found if match and (unit := (match[2] + match[4]).strip())]
    # 500 beside $5 is dollars, but beside 5 k or 50% it is on another scale.
    bare = any(m and not (m[2] or m[4]) and m[3].strip("0.,") for m in found)
    if len(set(units)) != 1 or (bare and units[0] not in "$€£¥₹"):
        return texts, ""
    return [m[1] + m[3] if m else text for m, text in zip(found, texts, strict=True)], units[0]


def in_century(year: int, first_year: int) -> int:
    """The year with the same last two digits, among the hundred from `first_year` on."""
    return first_year + (year - first_year) % 100


def with_full_year(text: str, order: str, first_year: int) -> str:
    """Rewrite a date with a two-digit year, whose parts are in an `order` such as "dmy"."""
    if not (found := SHORT_YEAR.fullmatch(text)):
        return text
    day, month, year = (found.group(1, 3, 4)[order.index(part)] for part in "dmy")
    if not (day.isdecimal() and len(year) == 2):
        return text
    full = in_century(int(year), first_year)
    return (f"{full}-{month}-{day}" if month.isdecimal() else f"{day} {month} {full}") + found[5]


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
