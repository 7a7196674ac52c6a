"""`read_table`: from a file to a typed DataFrame."""

import re
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from fsrepro.reading.columns import OpenMarkError, TextColumn, narrowed
from fsrepro.reading.context import (
    JOINT,
    Cells,
    Context,
    ReadError,
    ReadWarning,
    find_column,
    quoted,
    tidy,
)
from fsrepro.reading.formats import open_file
from fsrepro.reading.spellings import parse_numbers, parse_plain_numbers, plain_mark
from fsrepro.tabular.frames import distinct_names

_TOTAL = re.compile(r"(?i)(grand )?(totals?|sum|summe|gesamt):?")


def read_table(
    path: str | Path,
    *,
    nominal: Sequence[str | int] = (),
    missing: Sequence[str] = (),
    header: bool | None = None,
    header_rows: int | None = None,
    transpose: bool = False,
    sep: str | None = None,
    decimal: str | None = None,
    dayfirst: bool | None = None,
    yearfirst: bool = False,
    first_year: int | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    skip_rows: int = 0,
) -> pd.DataFrame:
    """Read CSV, TSV, UCI `.data`, ARFF, KEEL `.dat` (each also gzipped), a workbook or Parquet.

    Options left at None are worked out from the file. Where the file leaves one open, the
    error says so. The limits are 2 GB unpacked, 100 million cells and a million columns.

    Parameters
    ----------
    path : str or Path
    nominal : sequence of str or int
        Columns to read as categories, whatever they hold: names, or positions from 1.
    missing : sequence of str
        More texts that mark a missing value, besides the empty cell, `?`, `NA` and the like.
    header : bool, optional
        Whether the first row holds names. If not, they are `column_1`, `column_2`, ...
    header_rows : int, optional
        The rows that the header takes. The first gives the names, and the others are skipped.
    transpose : bool, default=False
        Whether the file has a line per variable, as tables of genes do.
    sep : str, optional
        The character between cells. A space stands for any run of spaces.
    decimal : {".", ","}, optional
    dayfirst : bool, optional
        Whether 01/02/2024 is in February.
    yearfirst : bool, default=False
        Whether a two-digit year comes first, as in 24-01-31.
    first_year : int, optional
        The earliest year that a two-digit year can mean. With 1940, 62 is 1962 and 24 is 2024.
    encoding : str, optional
        Needed for any but UTF-8, UTF-16 and Windows-1252.
    sheet : str, optional
        The workbook's sheet. The default is the largest visible one.
    skip_rows : int, default=0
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

    Examples
    --------
    >>> from fsrepro.datasets.resources import resource_dir
    >>> table = read_table(resource_dir("data") / "autos.csv.gz")
    >>> table.shape, table.attrs["facts"]
    ((205, 26), ['Text, separated by commas.'])
    """
    options = {name: value for name, value in locals().items() if name != "path"}
    context = Context(**options)
    content = open_file(Path(path).expanduser(), context)
    names, left_out = column_names(content, context), {}
    if isinstance(content, Cells):
        table = _from_text(content, names, context)
    else:
        table = _retype(content, names, context)
        left_out = {name: place for place, name in enumerate(names) if name not in table}
    if context.marks == {","}:
        context.facts.append("Numbers have decimal commas.")
    for unit in dict.fromkeys(context.units.values()):
        having = quoted(name for name in context.units if context.units[name] == unit)
        context.facts.append(f"Column {having} is read as numbers, without {unit!r}.")
    for message in context.warnings:
        warnings.warn(message, ReadWarning, stacklevel=2)
    settled = {
        "header": context.header,
        "sep": context.sep,
        "units": context.units,
        "decimal": min(context.marks) if len(context.marks) == 1 else None,
        "dayfirst": min(context.day_orders) if len(context.day_orders) == 1 else None,
    }
    table.attrs = {"facts": context.facts, "warnings": context.warnings}
    table.attrs |= {"settled": settled, "left_out": left_out}
    return table


def column_names(content: Cells | pd.DataFrame, context: Context) -> list[str]:
    """The file's names for its columns, with none empty and none twice."""
    given = content.names if isinstance(content, Cells) else map(tidy, map(str, content.columns))
    given = [name or f"Unnamed: {place}" for place, name in enumerate(given)]
    names = distinct_names(given)
    if renamed := [new for new, old in zip(names, given, strict=True) if new != old]:
        context.warnings.append(f"Some names occur twice. The later ones are {quoted(renamed)}.")
    return names


def plain_numbers(column: str, context: Context, *, last_try: bool = True) -> np.ndarray | None:
    """Quickly read a column of numbers as programs write them, or else return None."""
    mark, certain = plain_mark(column)
    if mark is None or any(marker in column for marker in context.missing):
        return None
    if certain and context.decimal in (None, mark):
        context.marks.add(mark)
    elif mark in column and mark != context.decimal:
        if not (last_try or context.decimal):
            raise OpenMarkError
        if context.decimal or mark != context.likely_mark(has_commas=mark == ","):
            return None
    return parse_plain_numbers(column)


def _from_text(cells: Cells, names: list[str], context: Context) -> pd.DataFrame:
    nominal = {find_column(names, wanted) for wanted in context.nominal}
    nominal |= {names[place] for place in cells.declared_nominal}
    texts, columns = dict(zip(names, cells.columns, strict=True)), dict.fromkeys(names)
    last_row = [text[text.rfind(JOINT) + 1 :].strip() for text in cells.columns]

    # A column like 1.234 waits until the others have shown which decimal mark the file has.
    for last_try in False, True:
        for name in [name for name in names if columns[name] is None]:
            try:
                columns[name] = _typed(name, texts[name], cells, context, name in nominal, last_try)
            except OpenMarkError:
                if last_try:
                    raise
            except ReadError as error:
                raise ReadError(f"{error}{_transposing_hint(cells, context)}") from None
    table = pd.DataFrame(columns)
    if (void := table.isna().all(axis=1)).any():
        context.warnings.append(
            f"{void.sum()} row(s) hold no value, from {context.unit} {cells.lines[void][0]} on."
        )
    if any(map(_TOTAL.fullmatch, last_row)):
        numbers = table.select_dtypes("number", exclude="timedelta").to_numpy(float)
        sums = np.nansum(numbers[:-1], axis=0)
        if (np.isclose(numbers[-1], sums, rtol=1e-3) & (sums != 0)).any():
            raise ReadError(f"{context.unit.title()} {cells.lines[-1]} holds totals. Delete it.")
    return table


def _typed(
    name: str, text: str, cells: Cells, context: Context, nominal: bool, last_try: bool
) -> pd.Series | np.ndarray:
    if not nominal and (numbers := plain_numbers(text, context, last_try=last_try)) is not None:
        return narrowed(numbers)
    column = TextColumn(name, text.split(JOINT), cells.lines, context)
    if not (nominal or last_try) and column.mark_is_open():
        raise OpenMarkError
    return column.nominal() if nominal else column.typed()


def _transposing_hint(cells: Cells, context: Context) -> str:
    """Point out a line of words across columns of numbers, such as the classes among genes."""
    words = np.isnan([parse_numbers(text.split(JOINT), ".") for text in cells.columns[1:6]])
    if context.transpose or len(words) < 3 or words.mean() > 0.5 or not words.all(axis=0).any():
        return ""
    return " If the file has a line per variable, set `transpose=True`."


def _retype(table: pd.DataFrame, names: list[str], context: Context) -> pd.DataFrame:
    """Keep the types that the file declares, and work out those of its text columns."""
    if table.empty:
        raise ReadError("The file has no rows of data.")
    nominal = {find_column(names, wanted) for wanted in context.nominal}
    context.unit, rows = "data row", np.arange(1, len(table) + 1)
    columns = {}
    for name, (_, column) in zip(names, table.items(), strict=True):
        kind = infer_dtype(column, skipna=True)
        if column.dtype == object and kind in ("mixed", "bytes"):
            context.warnings.append(
                f"Column {name!r} holds lists, records or bytes: it is left out."
            )
            continue
        if context.missing:
            column = column.mask(column.astype(str).str.removesuffix(".0").isin(context.missing))
        if kind in ("string", "time"):
            cells = column.map(str, na_action="ignore").fillna("").tolist()
            text = TextColumn(name, cells, rows, context)
            column = text.nominal() if name in nominal else text.typed()
        elif name in nominal:
            column = column.astype("category")
        elif kind in ("date", "decimal", "boolean") and column.dtype == object:
            to = {"date": "datetime64[us]", "decimal": "float64", "boolean": "boolean"}
            column = column.astype(to[kind])
        columns[name] = column
    return pd.DataFrame(columns)
