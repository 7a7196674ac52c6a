"""Read some columns of a later file with the types that an earlier one gave them."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fsrepro.reading.columns import OpenMarkError, TextColumn
from fsrepro.reading.context import JOINT, Cells, Context, ReadError, number_as_text, quoted
from fsrepro.reading.formats import open_file
from fsrepro.reading.reader import column_names, plain_numbers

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
    columns: dict[str, Any] = {name: None for name in types if name in places}
    if not isinstance(content, Cells):
        context.unit = "data row"
    # As in `read_table`, a column like 1.234 waits for the others.
    for last_try in False, True:
        for name in [name for name, column in columns.items() if column is None]:
            try:
                columns[name] = _read(content, places[name], name, types[name], context, as_text)
            except OpenMarkError:
                if last_try:
                    raise
    return pd.DataFrame(columns)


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
    if kind == "number" and not as_text:
        numbers = plain_numbers(JOINT.join(cells), context)
        if numbers is not None:
            return pd.Series(numbers)
    text = TextColumn(name, cells, lines, context)
    if kind in ("category", "code"):
        return text.nominal() if kind == "code" else text.spread(_categories(text))
    values = {"boolean": text.truth, "date": text.dates, "time": text.dates}.get(
        kind, text.numbers
    )()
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
