"""Give each of the user's columns a type, and encode it as floats."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from fsrepro.tabular.frames import as_table_like, column_names
from fsrepro.tabular.options import column_mask
from fsrepro.tabular.table import Table

_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}
_DATES = {"datetime", "datetime64", "date"}
_DURATIONS = {"timedelta", "timedelta64"}
_MISSING_MARKS = ["", "?", "-", ".", "na", "n/a", "#n/a", "nan", "null", "none"]
_LARGEST_EXACT = 2.0**53  # Floats cannot tell larger whole numbers from their neighbours.


@dataclass(frozen=True)
class EncodedTable:
    """A user's table beside its encoded form, which no label has touched."""

    original: pd.DataFrame | np.ndarray
    table: Table

    @cached_property
    def frame(self) -> pd.DataFrame:
        """The user's values, under the user's name or position for every column."""
        return pd.DataFrame(self.original, copy=False)

    @cached_property
    def numbers(self) -> np.ndarray:
        """The values, with each nominal column's levels in their own order and NaN if missing."""
        numbers = self.table.values.copy() if self.table.nominal.any() else self.table.values
        for j in np.flatnonzero(self.table.nominal):
            # The table's own codes follow the order of the rows, which may follow the labels.
            codes = pd.factorize(self.frame.iloc[:, j], sort=True)[0]
            numbers[:, j] = np.where(codes < 0, np.nan, codes)
        return numbers


def encode_table(X: Any, categorical_features: Any = None) -> Table:
    """Type and encode an array or DataFrame.

    With nothing declared, text, bool and category columns are nominal. A declaration (names,
    positions or a mask) wins: other columns are then numeric, unless they hold text.
    Dates and durations are numeric, in days.
    """
    X = as_table_like(X)
    if 0 in X.shape:
        empty = "sample(s)" if len(X) == 0 else "feature(s)"
        raise ValueError(f"X has 0 {empty} (shape={X.shape}) while a minimum of 1 is required.")
    names = column_names(X)
    nominal = column_mask(categorical_features, names, "categorical_features")
    plain = _plain_numbers(X) & ~nominal
    if plain.all():
        values = np.asarray(X, dtype=float)
    else:
        frame = X if isinstance(X, pd.DataFrame) else pd.DataFrame(X, copy=False)
        values = np.empty(X.shape, order="F")
        values[:, plain] = frame.iloc[:, plain].to_numpy(dtype=float)
        others = np.flatnonzero(~plain)
        for position, (_, column) in zip(others, frame.iloc[:, others].items(), strict=True):
            declared = nominal[position]
            found = None if declared else as_numbers(column, eager=categorical_features is not None)
            if found is None:
                values[:, position] = codes = _level_codes(column)
                found = None if declared else _numbers_in_text(column, codes)
            nominal[position] = found is None
            if found is not None:
                values[:, position] = found
    table = _with_exact_integers(Table.of(values, nominal), X)
    _refuse_infinities(table, names)
    return table


def _plain_numbers(X: pd.DataFrame | np.ndarray) -> np.ndarray:
    if isinstance(X, np.ndarray):
        return np.full(X.shape[1], X.dtype.kind in "iuf")
    return np.array([isinstance(d, np.dtype) and d.kind in "iuf" for d in X.dtypes.to_numpy()])


def as_numbers(column: pd.Series, *, eager: bool) -> np.ndarray | None:
    """The column as floats, or None if it is nominal. `eager` converts whatever can be."""
    kind = types.infer_dtype(column, skipna=True)
    if kind == "complex":
        raise ValueError(f"Complex data not supported: column {column.name!r}.")
    if kind == "period":
        return as_numbers(column.astype("period[D]").dt.to_timestamp(), eager=eager)
    if kind in _DATES:
        column, kind = pd.to_datetime(column, utc=True) - pd.Timestamp(0, tz="UTC"), "timedelta"
    if kind in _DURATIONS:
        return (pd.to_timedelta(column) / pd.Timedelta(days=1)).to_numpy(float, na_value=np.nan)
    if kind in _NUMBERS or eager:
        with suppress(TypeError, ValueError):
            return column.to_numpy(float, na_value=np.nan)
    return None


def _numbers_in_text(column: pd.Series, codes: np.ndarray) -> np.ndarray | None:
    """Measurements that a cell such as "?" has turned into text; None for true categories."""
    if codes.max() < 10 or column.dtype == "category":
        return None
    first_rows = np.unique(codes, return_index=True)[1]
    if pd.to_numeric(column.iloc[first_rows[:20]].astype(str), errors="coerce").count() < 8:
        return None
    cells = column.iloc[first_rows]
    text = cells.astype(str).str.strip().str.lower()
    numbers = pd.to_numeric(text, errors="coerce").to_numpy(float, na_value=np.nan)
    marks = text.isin(_MISSING_MARKS).to_numpy()
    words = np.isnan(numbers) & ~marks & cells.notna().to_numpy()
    fractional = (numbers[np.isfinite(numbers)] % 1).any()
    if text.str.match(r"0\d").any() or words.mean() > 0.1:  # Codes such as 01234 or V45.
        return None
    if words.any() and (fractional or len(cells) > 30):
        raise ValueError(
            f"Column {column.name!r} holds numbers, but also {cells[words].iloc[0]!r} at position "
            f"{first_rows[words][0]}. Replace that with a number or NaN, or list the column under "
            "categorical_features."
        )
    # Whole numbers with nothing else among them were made text on purpose.
    return numbers[codes] if not words.any() and (fractional or marks.any()) else None


def _with_exact_integers(table: Table, X: pd.DataFrame | np.ndarray) -> Table:
    """Count huge whole numbers from their column's least, so that rounding does not merge them."""
    huge = (table.low > _LARGEST_EXACT) | (table.high < -_LARGEST_EXACT)
    if not huge.any():
        return table
    frame, values = pd.DataFrame(X, copy=False), table.values.copy(order="K")
    for position in np.flatnonzero(huge):
        column = frame.iloc[:, position]
        if types.infer_dtype(column, skipna=True) == "integer":
            values[:, position] = (column - column.dropna().min()).to_numpy(float, na_value=np.nan)
    return Table.of(values, table.nominal)


def _level_codes(column: pd.Series) -> np.ndarray:
    try:
        return pd.factorize(column.values, use_na_sentinel=False)[0]
    except TypeError as error:
        raise TypeError(
            f"Column {column.name!r} holds lists, dicts or the like ({error}). "
            "Each cell must be a single number, text or date."
        ) from error


def _refuse_infinities(table: Table, names: pd.Index) -> None:
    with np.errstate(over="ignore", invalid="ignore"):
        infinite = np.isinf(table.low) | np.isinf(table.high - table.low)
    if infinite.any():
        listed = ", ".join(map(repr, names[infinite][:5].tolist()))
        raise ValueError(
            f"X holds infinity, or values too large to subtract, in column {listed}. "
            "Replace them with a finite number, or with NaN to treat them as missing."
        )
