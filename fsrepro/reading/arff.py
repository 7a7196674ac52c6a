"""Read Weka's ARFF, and the declarations that KEEL's format shares with it."""

import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

import numpy as np
import pandas as pd

from fsrepro.reading.context import JOINT, Context, ReadError, check_cells, quoted, tidy
from fsrepro.reading.layout import Row, stack
from fsrepro.reading.spellings import in_century

DECLARES_COLUMNS = re.compile(r"(?i)(?:\s*+%.*+)*+\s*@relation\b")
# As in Weka, commas and white space both part the tokens, and % starts a comment.
_TOKEN = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[{}]|%.*|[^\s,{}%]+""")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_JAVA_FIELDS = {"yy": "%y", "y": "%Y", "M": "%m", "MM": "%m", "MMM": "%b", "MMMM": "%B", "d": "%d"}
_JAVA_FIELDS |= {"D": "%j", "H": "%H", "h": "%I", "m": "%M", "s": "%S", "S": "%f", "a": "%p"}
_JAVA_FIELDS |= {"E": "%a", "EEEE": "%A", "Z": "%z", "X": "%z", "z": "%Z"}

type Lines = Iterator[tuple[int, str]]


class Attribute(NamedTuple):
    """A declared column. `details` are its levels, or its date format."""

    name: str
    kind: str  # in lower case; "{" for a nominal one
    details: list[str]


def _tokens(line: str) -> list[str]:
    return [token for token in _TOKEN.findall(line) if token[0] != "%"]


def _value(token: str) -> str:
    if len(token) > 1 and token[0] == token[-1] and token[0] in "'\"":
        return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), token[1:-1])
    return token


def read_declarations(lines: Lines) -> tuple[list[Attribute], int]:
    """Consume the lines up to @data. Return the attributes, and the number of that line."""
    attributes: list[Attribute] = []
    for number, line in lines:
        keyword, *rest = _tokens(line) or [""]
        if keyword.lower() == "@data" and attributes:
            return attributes, number
        if keyword.lower() == "@attribute":
            if len(rest) < 2:
                raise ReadError(f"Line {number} needs a name and a type: {quoted([line.strip()])}.")
            details = [_value(token) for token in rest[2:] if token != "}"]
            attributes.append(Attribute(tidy(_value(rest[0])), rest[1].lower(), details))
    raise ReadError("This is not valid ARFF or KEEL: it needs @attribute lines, and then @data.")


def read_arff(lines: Lines, context: Context) -> pd.DataFrame:
    """Read dense and sparse rows, with the types that the file declares."""
    attributes = read_declarations(lines)[0]
    for name, kind, _ in attributes:
        if not kind.startswith(("numeric", "real", "integer", "string", "date", "{")):
            raise ReadError(f"Column {name!r} has the type {kind!r}, which is not supported.")
    context.facts.append("ARFF, with the types that it declares.")
    texts, places = stack(_rows(lines, attributes, context), len(attributes), context)
    columns = [
        _typed(attribute, pd.Series(text.split(JOINT), dtype=object), places, context)
        for attribute, text in zip(attributes, texts, strict=True)
    ]
    return pd.concat(columns, axis=1, keys=[attribute.name for attribute in attributes])


def _rows(lines: Lines, attributes: list[Attribute], context: Context) -> Iterator[Row]:
    # A sparse row leaves out its zeros, and a nominal column's zero is its first level.
    zeros = [a.details[0] if a.kind == "{" and a.details else "0" for a in attributes]
    weighted = False
    for count, (number, line) in enumerate(lines):
        tokens = _tokens(line)
        if len(tokens) > 3 and tokens[-3::2] == ["{", "}"]:
            tokens, weighted = tokens[:-3], True
        if tokens[:1] != ["{"]:
            yield number, list(map(_value, tokens))
            continue
        check_cells(count * len(zeros))
        cells = zeros.copy()
        try:
            for place, token in zip(tokens[1:-1:2], tokens[2:-1:2], strict=True):
                cells[int(place)] = _value(token)
        except ValueError, IndexError:
            raise ReadError(f"Line {number} is no valid sparse row: {quoted([line])}.") from None
        yield number, cells
    if weighted:
        context.warnings.append("The rows' weights are not used: each row counts once.")


def _typed(
    attribute: Attribute, cells: pd.Series, lines: np.ndarray, context: Context
) -> pd.Series:
    name, kind, details = attribute
    cells = cells.mask(cells.isin(["?", *context.missing]))
    if kind == "string":
        return cells
    if kind == "{":
        column = cells.where(cells.isin(details)).astype("category")
    elif kind == "date":
        column = _dates(cells, details[0] if details else "yyyy-MM-dd'T'HH:mm:ss", name, context)
    else:
        # pandas tells which cells are numbers, and Python reads them to the last bit.
        column = cells.where(pd.to_numeric(cells, errors="coerce").notna()).astype(float)
    if (wrong := np.flatnonzero(column.isna() & cells.notna() & (cells != "NaN"))).size:
        declared = f"one of {quoted(details, 10)}" if kind == "{" else quoted([kind, *details])
        raise ReadError(
            f"Column {name!r} has {quoted([cells[wrong[0]]])} on line {lines[wrong[0]]}, but is "
            f"declared as {declared}. Mend it."
        )
    return column


def _dates(cells: pd.Series, pattern: str, name: str, context: Context) -> pd.Series:
    """Read dates by a pattern of Java's SimpleDateFormat."""

    def translated(found: re.Match[str]) -> str:
        if not found[2]:
            return found[1] or "'"
        if field := _JAVA_FIELDS.get(found[0]) or _JAVA_FIELDS.get(found[2]):
            return field
        raise ReadError(f"The date format of {name!r} has {found[0]!r}, which is not supported.")

    form = re.sub(r"'([^']*)'|([A-Za-z])\2*", translated, pattern.replace("%", "%%"))
    form = "ISO8601" if form == "%Y-%m-%dT%H:%M:%S" else form
    dates = pd.to_datetime(cells, format=form, errors="coerce", utc=True).dt.tz_localize(None)
    if "%y" in form:
        first = context.first_year or date.today().year - 80  # Java's rule
        dates = dates.map(lambda day: day.replace(in_century(day.year, first)), na_action="ignore")
        if not context.first_year:
            context.warnings.append(
                f"Column {name!r} has two-digit years, read as {first} to {first + 99} as Weka "
                "does. Set `first_year` to choose."
            )
    return dates.astype("datetime64[us]")
