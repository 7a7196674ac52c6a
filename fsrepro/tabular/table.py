"""Turn any user table into one typed, encoded form."""

from collections import Counter
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types
from scipy.sparse import issparse

from fsrepro.threads import CACHE_CELLS, spans

_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}
_DATES = {"datetime", "datetime64", "date"}
_DURATIONS = {"timedelta", "timedelta64"}


@dataclass(frozen=True)
class Table:
    """A table as floats. `values` may be the user's own memory, in any layout: never write to it.

    A numeric column holds its values, with NaN for gaps. A nominal column holds codes 0, 1, ...
    in order of first appearance, a gap being a level like any other, so that nothing depends on
    what the levels are called.
    """

    values: np.ndarray  # (rows, columns)
    nominal: np.ndarray  # The rest hold one entry per column.
    low: np.ndarray
    high: np.ndarray
    has_gaps: np.ndarray  # Numeric columns only.

    @classmethod
    def of(cls, values: np.ndarray, nominal: np.ndarray) -> "Table":
        """Wrap values that are already encoded."""
        low, high = _column_extremes(values, np.minimum), _column_extremes(values, np.fmax)
        has_gaps = np.isnan(low)
        if has_gaps.any():
            low = _column_extremes(values, np.fmin)
        return cls(values, nominal, low, high, has_gaps)

    @property
    def n_rows(self) -> int:
        return self.values.shape[0]

    @property
    def n_columns(self) -> int:
        return self.values.shape[1]

    @cached_property
    def n_levels(self) -> np.ndarray:
        """Levels in each nominal column; 0 for a numeric one."""
        return np.where(self.nominal, self.high + 1, 0).astype(np.intp)

    @cached_property
    def medians(self) -> np.ndarray:
        """What arithmetic puts in each column's gaps; 0 for a column without any."""
        medians = np.zeros(self.n_columns)
        gappy = np.flatnonzero(self.has_gaps)
        for columns in np.array_split(gappy, 1 + len(gappy) * self.n_rows // 250_000):
            ordered = self.columns(columns)
            ordered.sort()  # NaN sorts last.
            known = self.n_rows - np.count_nonzero(np.isnan(ordered), axis=1)
            each = np.arange(len(columns))
            medians[columns] = ordered[each, (known - 1) // 2] / 2 + ordered[each, known // 2] / 2
        return medians

    def take(self, keep: np.ndarray) -> "Table":
        """The table of the columns marked in the mask `keep`."""
        if keep.all():
            return self
        per_column = (self.nominal, self.low, self.high, self.has_gaps)
        return Table(self.values[:, keep], *(entry[keep] for entry in per_column))

    def with_levels(self, recoded: dict[int, np.ndarray]) -> "Table":
        """The table with some columns replaced by nominal ones."""
        if not recoded:
            return self
        values, nominal = self.values.copy(order="K"), self.nominal.copy()
        for column, levels in recoded.items():
            values[:, column], nominal[column] = pd.factorize(levels)[0], True
        return Table.of(values, nominal)

    def column_spans(self) -> list[slice]:
        """Blocks of columns to work on at a time. Eight floats fill a cache line of a row."""
        return spans(self.n_columns, max(8, CACHE_CELLS // self.n_rows))

    def columns(self, which: slice | np.ndarray) -> np.ndarray:
        """A fresh (columns, rows) copy of some columns, gaps included."""
        source = self.values[:, which].T
        copy = np.empty(source.shape)
        for rows in spans(self.n_rows, 2048):  # Each run of rows stays in cache for all columns.
            copy[:, rows] = source[:, rows]
        return copy

    def scaled(self, rows: slice = slice(None), columns: slice = slice(None)) -> np.ndarray:
        """A fresh (rows, columns) block: numbers filled and scaled to [0, 1], codes as they are."""
        low = self.low[columns]
        block = self.values[rows, columns] - low
        if self.has_gaps[columns].any():
            np.copyto(block, self.medians[columns] - low, where=np.isnan(block))
        block /= self._widths[columns]
        return block

    @cached_property
    def _widths(self) -> np.ndarray:
        return np.where(self.nominal | ~(self.high > self.low), 1.0, self.high - self.low)


def _column_extremes(values: np.ndarray, extreme: np.ufunc) -> np.ndarray:
    n_rows, n_columns = values.shape
    fold = 1024 // n_columns
    if values.flags.c_contiguous and 1 < fold <= n_rows // 8:
        # numpy reduces row by row, which is slow on short rows: lay several side by side.
        whole = n_rows - n_rows % fold
        folded = extreme.reduce(values[:whole].reshape(-1, fold * n_columns))
        values = np.vstack([folded.reshape(fold, n_columns), values[whole:]])
    return extreme.reduce(values)


def as_table_like(X: Any) -> pd.DataFrame | np.ndarray:
    """`X` as a DataFrame or a 2-D array, with its values untouched."""
    if issparse(X):
        raise TypeError("Sparse input is not supported. Convert it with X.toarray().")
    if isinstance(X, pd.DataFrame):
        return X
    array = np.asarray(X)
    if array.dtype.kind in "US" and not isinstance(X, np.ndarray):
        array = np.asarray(X, dtype=object)  # Lists mixing text and numbers keep their numbers.
    if np.ma.isMaskedArray(X):
        array = array.astype(float if array.dtype.kind in "iuf" else object)
        array[np.ma.getmaskarray(X)] = np.nan
    if array.ndim != 2:
        raise ValueError(
            f"X must be a table of rows and columns, but it has {array.ndim} dimension(s). "
            "Reshape your data, with X.reshape(-1, 1) if it is a single column."
        )
    return array


def column_names(X: pd.DataFrame | np.ndarray) -> pd.Index:
    """The user's own name for each column: its label, or else its position."""
    return X.columns if isinstance(X, pd.DataFrame) else pd.RangeIndex(X.shape[1])


def with_distinct_names(X: pd.DataFrame) -> pd.DataFrame:
    """`X` under names that scikit-learn accepts: all text or none, and a repeat as `name (2)`."""
    if X.columns.is_unique and X.columns.inferred_type not in ("mixed", "mixed-integer"):
        return X
    seen: Counter[str] = Counter()
    names = []
    for name in map(str, X.columns):
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return X.set_axis(names, axis=1)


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
        for position in np.flatnonzero(~plain).tolist():
            column, numbers = frame.iloc[:, position], None
            if not nominal[position]:
                numbers = _as_numbers(column, eager=categorical_features is not None)
            nominal[position] = numbers is None
            values[:, position] = _level_codes(column) if numbers is None else numbers
    table = Table.of(values, nominal)
    _refuse_infinities(table, names)
    return table


def _plain_numbers(X: pd.DataFrame | np.ndarray) -> np.ndarray:
    if isinstance(X, np.ndarray):
        return np.full(X.shape[1], X.dtype.kind in "iuf")
    return np.array([isinstance(d, np.dtype) and d.kind in "iuf" for d in X.dtypes.to_numpy()])


def _as_numbers(column: pd.Series, *, eager: bool) -> np.ndarray | None:
    """The column as floats, or None if it is nominal. `eager` converts whatever can be."""
    kind = types.infer_dtype(column, skipna=True)
    if kind == "complex":
        raise ValueError(f"Complex data not supported: column {column.name!r}.")
    if kind == "period":
        return _as_numbers(column.astype("period[D]").dt.to_timestamp(), eager=eager)
    if kind in _DATES:
        column, kind = pd.to_datetime(column, utc=True) - pd.Timestamp(0, tz="UTC"), "timedelta"
    if kind in _DURATIONS:
        return (pd.to_timedelta(column) / pd.Timedelta(days=1)).to_numpy(float, na_value=np.nan)
    if kind not in _NUMBERS and not eager:
        return None
    try:
        return column.to_numpy(float, na_value=np.nan)
    except (TypeError, ValueError):
        return None


def _level_codes(column: pd.Series) -> np.ndarray:
    try:
        return pd.factorize(column.values, use_na_sentinel=False)[0]
    except TypeError as error:
        raise TypeError(
            f"Column {column.name!r} holds lists, dicts or the like ({error}). "
            "Each cell must be a single number, text or date."
        ) from error


def column_mask(declared: Any, names: pd.Index, option: str) -> np.ndarray:
    """Read an `option` that gives columns as names, positions or a mask."""
    mask = np.zeros(len(names), dtype=bool)
    if declared is None:
        return mask
    entries = list(declared) if types.is_list_like(declared) else [declared]
    if entries and all(map(types.is_bool, entries)):
        if len(entries) != len(names):
            raise ValueError(
                f"{option} is a mask of {len(entries)} entries, but X has {len(names)} columns."
            )
        return np.array(entries, dtype=bool)
    for entry in entries:
        if types.is_integer(entry):
            if not -len(names) <= entry < len(names):
                raise ValueError(
                    f"{option} holds position {entry}, but X has {len(names)} columns."
                )
            mask[entry] = True
        elif entry in names:
            mask[names.get_loc(entry)] = True
        else:
            near = get_close_matches(str(entry), list(map(str, names)))
            hint = f" Near names: {', '.join(near)}." if near else ""
            raise ValueError(f"{option} names {entry!r}, which X lacks.{hint}")
    return mask


def _refuse_infinities(table: Table, names: pd.Index) -> None:
    with np.errstate(over="ignore", invalid="ignore"):
        infinite = np.isinf(table.low) | np.isinf(table.high - table.low)
    if infinite.any():
        listed = ", ".join(map(repr, names[infinite][:5].tolist()))
        raise ValueError(
            f"X holds infinity, or values too large to subtract, in column {listed}. "
            "Replace them with a finite number, or with NaN to treat them as missing."
        )
