"""Read some columns of a later file with the types that an earlier one gave them."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fsrepro.reading.columns import TextColumn
from fsrepro.reading.context import JOINT, Cells, Context, ReadError, number_as_text, quoted
from fsrepro.reading.formats import open_file
from fsrepro.reading.reader import column_names, plain_numbers
from fsrepro.reading.spellings import plain_mark

TYPES = ("number", "integer", "boolean", "date", "time", "category", "code")
_KINDS = {"f": "number", "i": "integer", "u": "integer", "b": "boolean", "M": "date", "m": "time"}
_WHOLE = re.compile(r"-?\d{1,19}")
_AS_PROGRAMS_WRITE = re.compile(r"[-+]?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?")


def type_name(dtype: Any) -> str:
    """One of `TYPES`. A code is a category whose levels are whole numbers."""
    if isinstance(dtype, pd.CategoricalDtype):
        return "code" if dtype.categories.dtype.kind in "iu" else "category"
    return _KINDS.get(dtype.kind, "category")


def read_columns(
    path: Path, types: Mapping[str, str], optional: str, context: Context, *, as_text: bool = False
) -> pd.DataFrame:
    """Read the columns named in `types`, of which the file may lack only the `optional` one.

    With `as_text`, numbers come back as text, in the file's own spelling where any program reads
    that alike. So 007 keeps its zeros.
    """
    content = open_file(path, context)
    names = column_names(content, context)
    _check_names(names, list(types), optional, context)
    places = {name: place for place, name in enumerate(names)}
    if isinstance(content, Cells):
        # For a column like 1.234, this file's other columns count before the earlier file does.
        proofs = map(plain_mark, content.columns)
        context.marks |= {mark for mark, certain in proofs if mark and certain}
        if context.sep != context.earlier.get("sep"):
            context.earlier = context.earlier | {"decimal": None}
    else:
        context.unit = "data row"
    wanted = (name for name in types if name in places)
    return pd.DataFrame(
        {name: _read(content, places[name], name, types[name], context, as_text) for name in wanted}
    )


def _check_names(names: list[str], wanted: list[str], optional: str, context: Context) -> None:
    width = context.earlier.get("n_columns", len(names))
    lacks_last = len(names) == width - 1 and optional == f"column_{width}"
    if context.header is False and len(names) != width and not lacks_last:
        raise ReadError(
            f"The file has no header, so its columns go by position. But it has {len(names)}, "
            f"where the first file had {width}."
        )
    if missing := [name for name in wanted if name not in {*names, optional}]:
        raise ReadError(
            f"The file lacks the kept column {quoted(missing, 20)}. It has {quoted(names, 10)}."
        )


def _read(
    content: Cells | pd.DataFrame, place: int, name: str, kind: str, context: Context, as_text: bool
) -> pd.Series:
    if isinstance(content, Cells):
        cells, lines = content.columns[place].split(JOINT), content.lines
    else:
        column, lines = content.iloc[:, place], np.arange(1, len(content) + 1)
        if type_name(column.dtype) == kind != "category" and not context.missing:
            return column
        cells = [
            number_as_text(cell, context.decimal or ".") if type(cell) is float else str(cell)
            for cell in column.astype(object).where(column.notna(), "").tolist()
        ]
    quick = kind == "number" or (kind == "integer" and as_text)
    if quick and (numbers := plain_numbers(joined := JOINT.join(cells), context)) is not None:
        if not as_text:
            return pd.Series(numbers)
        return pd.Series(joined.replace(",", ".").split(JOINT)).mask(np.isnan(numbers), "")
    text = TextColumn(name, cells, lines, context)
    if kind in ("category", "code"):
        return text.nominal() if kind == "code" else text.spread(_categories(text))
    parsers = {"boolean": text.truth, "date": text.dates, "time": text.dates}
    values = parsers.get(kind, text.numbers)()
    if kind == "date" and not text.filled.any():
        values = pd.DatetimeIndex([pd.NaT] * len(values), dtype="datetime64[us]")
    wrong_kind = kind in ("date", "time") and type_name(values.dtype) != kind
    if (unread := text.filled & (np.asarray(pd.isna(values)) | wrong_kind)).any():
        raise ReadError(
            f"{text.where(unread)}, but its type in the first file was {kind}. Mend it or, if it "
            f"means a missing value, set `missing={text.texts[unread][:1].tolist()!r}`."
        )
    if kind in ("number", "integer"):
        if text.unit not in ("", context.earlier.get("units", {}).get(name)):
            raise ReadError(f"Column {name!r} has the unit {text.unit!r}, unlike the first file.")
        values = _spelt(text, values) if as_text else _stored(text, values, kind)
    column = text.spread(values)
    return column.astype(bool) if kind == "boolean" and text.filled.all() else column


def _categories(text: TextColumn) -> pd.Categorical:
    return pd.Categorical(pd.array(np.where(text.levels(), text.texts, None), dtype="string"))


def _spelt(text: TextColumn, numbers: np.ndarray) -> list[str]:
    return [
        cell
        if _AS_PROGRAMS_WRITE.fullmatch(cell) and float(cell) == number
        else repr(number).removesuffix(".0").replace("nan", "")
        for cell, number in zip(text.texts, numbers.tolist(), strict=True)
    ]


def _stored(text: TextColumn, numbers: np.ndarray, kind: str) -> Any:
    """Integers stay integers, to the last digit, unless this file has a fraction."""
    known = numbers[text.filled]
    if kind == "number" or not ((np.trunc(known) == known) & (np.abs(known) < 2**63)).all():
        return numbers
    whole = [
        None if np.isnan(number) else int(cell if _WHOLE.fullmatch(cell) else number)
        for cell, number in zip(text.texts, numbers, strict=True)
    ]
    return pd.array(whole, dtype="int64" if text.filled.all() else "Int64")
