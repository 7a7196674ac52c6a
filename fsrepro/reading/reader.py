"""`read_table`: from a file to a typed DataFrame."""

import re
import warnings
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_list_like

from fsrepro.reading.columns import TextColumn, narrowed
from fsrepro.reading.context import (
    Cells,
    Context,
    ReadError,
    ReadWarning,
    find_column,
    quoted,
    tidy,
)
from fsrepro.reading.spellings import parse_plain_numbers

_TOTAL = re.compile(r"(?i)(grand )?(totals?|sum|summe|gesamt):?")


def read_table(
    path: str | Path,
    *,
    nominal: Sequence[str | int] = (),
    missing: Sequence[str] = (),
    header: bool | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    dayfirst: bool | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    skip_rows: int = 0,
) -> pd.DataFrame:
    """Read CSV, TSV, UCI `.data`, ARFF, KEEL `.dat` (each also gzipped), a workbook or Parquet.

    Options left at None are worked out from the file. Where the file leaves one open, the
    error says so.

    Parameters
    ----------
    path : str or Path
    nominal : sequence of names or positions (1 is the first, -1 the last)
        Columns to read as categories, whatever they hold.
    missing : sequence of str
        More texts that mark a gap, besides the empty cell, `?`, `NA` and the like.
    header : bool
        Whether the first row holds names. If not, they are `column_1`, `column_2`, ...
    sep : str
        The character between cells. A space stands for any run of spaces.
    decimal : "." or ","
    dayfirst : bool
        Whether 01/02/2024 is in February.
    encoding : str
        Needed for any but UTF-8, UTF-16 and Windows-1252.
    sheet : str
        The workbook's sheet. The default is the largest.
    skip_rows : int
        Lines to skip at the top of delimited text or a sheet.

    Returns
    -------
    DataFrame
        Numbers, dates, booleans and categories. `attrs["facts"]` says how the file was read, and
        `attrs["warnings"]` lists the assumptions, each of which is also a `ReadWarning`.

    Raises
    ------
    ReadError
        A ValueError that names the cause, the line and the remedy.
    """
    from fsrepro.reading.formats import open_file  # keeps the parsers out of `import fsrepro`

    if decimal not in (None, ".", ","):
        raise ReadError(f"`decimal` must be '.' or ',', not {decimal!r}.")
    if sep is not None and (len(sep) != 1 or sep in '"\r\n'):
        raise ReadError(f"`sep` must be one character, and no quote or line end, not {sep!r}.")
    if skip_rows < 0:
        raise ReadError(f"`skip_rows` must be 0 or more, not {skip_rows}.")
    markers = [tidy(str(marker)) for marker in _as_list(missing)]
    context = Context(
        header, sep, decimal, dayfirst, encoding, sheet, skip_rows, _as_list(nominal), markers
    )
    content = open_file(Path(path).expanduser(), context)
    table = (
        _from_text(content, context) if isinstance(content, Cells) else _retype(content, context)
    )
    for message in context.warnings:
        warnings.warn(message, ReadWarning, stacklevel=2)
    table.attrs = {"facts": context.facts, "warnings": context.warnings}
    return table


def _as_list(one_or_more: Any) -> list:
    return list(one_or_more) if is_list_like(one_or_more) else [one_or_more]


def _from_text(cells: Cells, context: Context) -> pd.DataFrame:
    names = _distinct_names(cells.names, context)
    nominal = {find_column(names, wanted) for wanted in context.nominal}
    nominal |= {names[place] for place in cells.declared_nominal}

    def column(place: int) -> TextColumn:
        return TextColumn(names[place], cells.text[:, place].tolist(), cells.lines, context)

    @cache
    def marks_in_file() -> set[str]:
        free = (place for place, name in enumerate(names) if name not in nominal)
        return {mark for place in free if (mark := column(place).proven_decimal_mark())}

    plain = context.sep in (",", None) and context.decimal != "," and not context.missing

    def typed(place: int) -> pd.Series | np.ndarray:
        if names[place] in nominal:
            return column(place).nominal()
        numbers = parse_plain_numbers(cells.text[:, place].tolist()) if plain else None
        return column(place).typed(marks_in_file) if numbers is None else narrowed(numbers)

    table = pd.DataFrame({name: typed(place) for place, name in enumerate(names)})
    if (void := table.isna().all(axis=1)).any():
        context.warnings.append(
            f"{void.sum()} row(s) hold only gaps, from {context.unit} {cells.lines[void][0]} on."
        )
    if any(_TOTAL.fullmatch(cell.strip()) for cell in cells.text[-1].tolist()):
        numbers = table.select_dtypes("number", exclude="timedelta").to_numpy(float)
        sums = np.nansum(numbers[:-1], axis=0)
        if (np.isclose(numbers[-1], sums, rtol=1e-3) & (sums != 0)).any():
            raise ReadError(f"{context.unit.title()} {cells.lines[-1]} holds totals. Delete it.")
    return table


def _retype(table: pd.DataFrame, context: Context) -> pd.DataFrame:
    """Keep the types that the file declares, and work out those of its text columns."""
    if table.empty:
        raise ReadError("The file has no rows of data.")
    names = _distinct_names([tidy(str(name)) for name in table.columns], context)
    nominal = {find_column(names, wanted) for wanted in context.nominal}
    context.unit, rows = "data row", np.arange(1, len(table) + 1)
    columns = {}
    for name, (_, column) in zip(names, table.items(), strict=True):
        kind = infer_dtype(column, skipna=True)
        if context.missing:
            column = column.mask(column.astype(str).str.removesuffix(".0").isin(context.missing))
        if kind == "string":
            text = TextColumn(name, column.fillna("").tolist(), rows, context)
            column = text.nominal() if name in nominal else text.typed(set)
        elif name in nominal:
            column = column.astype("category")
        columns[name] = pd.to_datetime(column) if kind == "date" else column
    return pd.DataFrame(columns)


def _distinct_names(given: list[str], context: Context) -> list[str]:
    taken, names = set(given), {}
    for place, name in enumerate(given):
        base = name = name or f"Unnamed: {place}"
        copy = 1
        while name in names or (copy > 1 and name in taken):
            copy += 1
            name = f"{base} ({copy})"
        names[name] = base
    if renamed := [name for name, base in names.items() if name != base]:
        context.warnings.append(
            f"Some names occur twice. The later ones are now {quoted(renamed)}."
        )
    return list(names)
