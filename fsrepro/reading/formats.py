"""Open each file format, and hand over its cells."""

import csv
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fsrepro.reading.arff import DECLARES_COLUMNS, read_arff, read_declarations
from fsrepro.reading.context import (
    JOINT,
    MAX_BYTES,
    Cells,
    Context,
    ReadError,
    check_bytes,
    check_cells,
)
from fsrepro.reading.layout import Row, arrange, stack
from fsrepro.reading.workbooks import workbook_rows

_WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods"}
_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
_SAMPLE_LINES, _SAMPLE_CHARACTERS, _SAMPLE_WIDTH = 100, 30_000, 5000
_COUNTED = b"\n,;\t|"  # A cell ends with its line, or with a separator.
_QUOTED = re.compile(r'"[^"]*+(?:""[^"]*+)*+"')


def open_file(path: Path, context: Context) -> Cells | pd.DataFrame:
    """Return the file's cells as text or, where the format has types, as a DataFrame."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in _WORKBOOKS:
        return arrange(workbook_rows(_unpacked(path), context), context)
    if suffix in (".parquet", ".pq"):
        _refuse_layout_options(context)
        return _parquet(_unpacked(path), context)
    text = _decode(_unpacked(path), context).replace("\r\n", "\n").replace("\r", "\n")
    if suffix == ".arff" or DECLARES_COLUMNS.match(text):
        _refuse_layout_options(context)
        return (read_arff if suffix == ".arff" else _keel)(enumerate(_lines(text), 1), context)
    rows = _delimited_rows(text, context)
    del text  # so that it is freed with the last row, before the columns are put together
    return arrange(rows, context, expect_header=suffix != ".data")


def _refuse_layout_options(context: Context) -> None:
    if context.transpose:
        raise ReadError("This format names its own columns, so `transpose` does not apply.")


def _unpacked(path: Path) -> bytes:
    """The file's content, once a pass that keeps nothing has shown it to be within the limits."""
    check_bytes(path.stat().st_size)
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    counts = np.zeros(len(_COUNTED), dtype=np.int64)
    try:
        with opener(path, "rb") as file:
            while piece := file.read(2**22):
                counts += list(map(piece.count, _COUNTED))
                check_bytes(file.tell())
                check_cells(int(counts[0] + counts[1:].max()))
            n_bytes = file.tell()
            file.seek(0)
            content = file.read(n_bytes)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ReadError(f"This is not a whole gzip file: {error}.") from error
    if not content or content.isspace():
        raise ReadError("The file is empty.")
    return content


def _decode(content: bytes, context: Context) -> str:
    from bs4 import UnicodeDammit

    expected = context.encoding or "cp1252"
    decoded = UnicodeDammit(content, user_encodings=[context.encoding or "utf-8", expected])
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding or ""
    damaged = decoded.contains_replacement_characters or JOINT in text
    if damaged or not encoding.startswith(("utf", expected.lower())):
        raise ReadError(
            f"This is not plain text in {context.encoding or 'UTF-8, UTF-16 or Windows-1252'}. "
            "If it is text, set `encoding`. Workbooks, Parquet and gzip need their usual extension."
        )
    if encoding == "cp1252" and not context.encoding:
        context.warnings.append("Read as Windows-1252. If letters look wrong, set `encoding`.")
    return text


def _lines(text: str, start: int = 0) -> Iterator[str]:
    # Not `splitlines`, which also breaks at form feeds and other characters that cells may hold.
    return islice((line[0] for line in re.finditer(r".+\n?|\n", text)), start, None)


def _delimited_rows(text: str, context: Context) -> Iterator[Row]:
    start = context.skip_rows
    if hint := re.match(r"sep=(.)\n", text):  # Excel's own convention
        context.sep, start = context.sep or hint[1], max(start, 1)
    context.sep = context.sep or _sniff_separator(_lines(text, start), context.earlier.get("sep"))
    check_cells(text.count(context.sep) - text.count(context.sep * 2) * (context.sep == " "))
    context.facts.append(f"Text, separated by {_SEPARATORS.get(context.sep, repr(context.sep))}.")
    return _split(_lines(text, start), start, context.sep, context)


def _sniff_separator(lines: Iterator[str], earlier: str | None) -> str:
    from clevercsv import Detector

    top = "".join(line[: 10**6] for line in islice(filter(str.strip, lines), _SAMPLE_LINES))
    sample = ""
    for line in _QUOTED.sub("x", top).split("\n"):
        # Without quotes or escapes to choose among, the detector has only the separator to find.
        line = re.sub(" +", " ", re.sub(r"""["'~\\]""", "", line[:_SAMPLE_WIDTH].strip(" ")))
        sample += (line + "\n") * (len(sample) < _SAMPLE_CHARACTERS)
    present = set(sample.partition("\n")[0]) & {*",;\t|"}
    if earlier and (earlier in present or not present):
        return earlier
    dialect = Detector().detect(sample, delimiters=_SEPARATORS)
    return (dialect and dialect.delimiter) or max(",;\t|", key=sample.count)


def _split(lines: Iterator[str], start: int, sep: str, context: Context) -> Iterator[Row]:
    body = (line.strip() + "\n" for line in lines) if sep == " " else lines
    csv.field_size_limit(MAX_BYTES)  # Python has no such setting for one reader alone.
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


def _parquet(content: bytes, context: Context) -> pd.DataFrame:
    try:
        from pyarrow import parquet
    except ImportError as error:
        raise ReadError("Parquet needs pyarrow: pip install 'fsrepro[parquet]'.") from error
    try:
        about = parquet.read_metadata(io.BytesIO(content))
        groups = list(map(about.row_group, range(about.num_row_groups)))
        chunks = (group.column(place) for group in groups for place in range(about.num_columns))
        n_cells, n_bytes = sum(c.num_values for c in chunks), sum(g.total_byte_size for g in groups)
        check_cells(n_cells, about.num_columns)
        check_bytes(n_bytes)
        table = pd.read_parquet(io.BytesIO(content), engine="pyarrow")
    except ReadError:
        raise
    except (ValueError, OSError) as error:
        raise ReadError(f"This is not a whole Parquet file: {error}") from error
    context.facts.append("Parquet.")
    return table.reset_index(drop=not any(table.index.names), allow_duplicates=True)


def _keel(lines: Iterator[tuple[int, str]], context: Context) -> Cells:
    attributes, start = read_declarations(lines)
    context.sep = ","
    context.facts.append("KEEL, with the types that it declares.")
    rows = _split((text for _, text in lines), start, ",", context)
    nominal = [place for place, attribute in enumerate(attributes) if attribute.kind == "{"]
    names = [attribute.name for attribute in attributes]
    return Cells(names, *stack(rows, len(names), context), nominal)
