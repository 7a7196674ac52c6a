"""Open each file format, and hand over its cells."""

import csv
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import arff
import pandas as pd
from bs4 import UnicodeDammit
from clevercsv import Detector
from python_calamine import CalamineError

from fsrepro.reading.context import Cells, Context, ReadError, quoted, tidy
from fsrepro.reading.layout import Row, arrange, stack

_WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods"}
_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
_ATTRIBUTE = re.compile(r"""(?im)^([ \t]*@attribute\s+('[^']*'|"[^"]*"|[^\s{]+)[ \t]*)(.*)""")
_DECLARES_COLUMNS = re.compile(r"(?i)(?:\s*+%.*+)*+\s*@relation\b")
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 100, 30_000


def open_file(path: Path, context: Context) -> Cells | pd.DataFrame:
    """Return the file's cells as text or, where the format has types, as a DataFrame."""
    content, suffix = path.read_bytes(), path.suffix.lower()
    if suffix == ".gz":
        try:
            content, suffix = gzip.decompress(content), Path(path.stem).suffix.lower()
        except (OSError, EOFError, zlib.error) as error:
            raise ReadError(f"This is not a whole gzip file: {error}.") from error
    if not content.strip():
        raise ReadError("The file is empty.")
    if suffix in (".parquet", ".pq"):
        return _parquet(content, context)
    if suffix in _WORKBOOKS:
        return arrange(_workbook_rows(content, context), context)
    text = _decode(content, context)
    if suffix == ".arff":
        return _arff(text, context)
    if _DECLARES_COLUMNS.match(text):
        return _keel(text, context)
    return arrange(_delimited_rows(text, context), context, expect_header=suffix != ".data")


def _decode(content: bytes, context: Context) -> str:
    decoded = UnicodeDammit(content, user_encodings=[context.encoding or "utf-8", "cp1252"])
    expected = (context.encoding.lower(),) if context.encoding else ("cp1252",)
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding or ""
    damaged = decoded.contains_replacement_characters or "\0" in text
    if damaged or not encoding.startswith(("utf", *expected)):
        raise ReadError(
            f"This is not plain text in {context.encoding or 'UTF-8, UTF-16 or Windows-1252'}. "
            "If it is text, set `encoding`. Workbooks, Parquet and gzip need their usual extension."
        )
    if encoding == "cp1252" and not context.encoding:
        context.warnings.append("Read as Windows-1252. If letters look wrong, set `encoding`.")
    return text


def _lines(text: str) -> list[str]:
    # Not `splitlines`, which also breaks at form feeds and other characters that cells may hold.
    return [line + "\n" for line in re.split(r"\r\n?|\n", text)]


def _delimited_rows(text: str, context: Context) -> Iterator[Row]:
    lines = _lines(text)
    start = context.skip_rows
    if hint := re.fullmatch(r"sep=(.)\n", lines[0]):  # Excel's own convention
        context.sep, start = context.sep or hint[1], max(start, 1)
    context.sep = context.sep or _sniff_separator(lines[start:])
    context.facts.append(f"Text, separated by {_SEPARATORS.get(context.sep, repr(context.sep))}.")
    return _split(lines, start, context.sep, context)


def _sniff_separator(lines: list[str]) -> str:
    sample = "".join(islice(filter(str.strip, lines), _SAMPLE_LINES))[:_SAMPLE_CHARACTERS]
    dialect = Detector().detect(re.sub(" +", " ", sample), delimiters=_SEPARATORS)
    return (dialect and dialect.delimiter) or ","


def _split(lines: list[str], start: int, sep: str, context: Context) -> Iterator[Row]:
    body = (line.strip() + "\n" for line in lines[start:]) if sep == " " else lines[start:]
    reader = csv.reader(body, delimiter=sep, skipinitialspace=True, strict=True)
    line, swallowing = start + 1, []
    try:
        for cells in reader:
            following = start + reader.line_num + 1
            spans_lines = following > line + 1
            if spans_lines and any(cell.count(sep) >= max(1, len(cells) - 1) for cell in cells):
                swallowing.append(line)
            yield line, cells
            line = following
    except csv.Error as error:
        raise ReadError(f"Line {line} has a stray or unclosed quote ({error}).") from error
    if swallowing:
        context.warnings.append(
            f"A quoted cell on line {swallowing[0]} runs over several lines, and looks as if it "
            "holds other rows. Check for a stray quote."
        )


def _workbook_rows(content: bytes, context: Context) -> Iterator[Row]:
    try:
        sheets = pd.read_excel(
            io.BytesIO(content), None, header=None, dtype=object, na_filter=False, engine="calamine"
        )
    except CalamineError as error:
        raise ReadError(f"This is not a whole workbook: {error}.") from error
    name = context.sheet or max(sheets, key=lambda name: sheets[name].size)
    if name not in sheets:
        raise ReadError(f"There is no sheet {name!r}, only {quoted(sheets, 20)}.")
    context.unit = "row"
    context.facts.append(f"Workbook, sheet {name!r}.")
    others = [other for other, sheet in sheets.items() if other != name and sheet.size]
    if others and not context.sheet:
        context.warnings.append(
            f"Read the largest sheet, {name!r}, and not {quoted(others)}. Set `sheet` to choose."
        )

    def as_text(cell: object) -> str:
        # `decimal` is for cells typed as text, and must not turn a true 1.234 into 1234.
        return str(cell).replace(".", context.decimal or ".") if type(cell) is float else str(cell)

    rows = (list(map(as_text, row)) for row in sheets[name].to_numpy())
    return islice(enumerate(rows, start=1), context.skip_rows, None)


def _parquet(content: bytes, context: Context) -> pd.DataFrame:
    try:
        table = pd.read_parquet(io.BytesIO(content), engine="pyarrow")
    except ImportError as error:
        raise ReadError("Parquet needs pyarrow: pip install 'fsrepro[parquet]'.") from error
    except (ValueError, OSError) as error:
        raise ReadError(f"This is not a whole Parquet file: {error}") from error
    context.facts.append("Parquet.")
    return table.reset_index(drop=not any(table.index.names), allow_duplicates=True)


def _arff(text: str, context: Context) -> pd.DataFrame:
    def readable(attribute: re.Match[str]) -> str:
        # liac-arff refuses dates, and cuts the decimals off a column declared as integer.
        kind = re.sub(r"(?i)^date\b.*", "string", attribute[3])
        return attribute[1].rstrip() + " " + re.sub(r"(?i)^(integer|real)\b.*", "numeric", kind)

    try:
        content = arff.loads(_ATTRIBUTE.sub(readable, "".join(_lines(text))))
    except arff.ArffException as error:
        raise ReadError(f"This is not valid ARFF: {error}") from error
    context.facts.append("ARFF, with the types that it declares.")
    kinds = {
        name: "category" if isinstance(kind, list) else "float64" if kind == "NUMERIC" else object
        for name, kind in content["attributes"]
    }
    return pd.DataFrame(content["data"], columns=list(kinds)).astype(kinds)


def _keel(text: str, context: Context) -> Cells:
    lines = _lines(text)
    start = next((n for n, line in enumerate(lines, 1) if line.strip().lower() == "@data"), None)
    if start is None:
        raise ReadError("The file starts like KEEL's, with @relation, but has no @data line.")
    attributes = _ATTRIBUTE.findall("".join(lines[:start]))
    context.sep = ","
    context.facts.append("KEEL, with the types that it declares.")
    text_cells, places = stack(_split(lines, start, ",", context), len(attributes), context)
    nominal = [place for place, (_, _, kind) in enumerate(attributes) if kind.startswith("{")]
    return Cells(
        [tidy(name.strip("'\"")) for _, name, _ in attributes], text_cells, places, nominal
    )
