"""The one typed, encoded form that every table takes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from fsrepro.threads import CACHE_CELLS, spans


@dataclass(frozen=True)
class Table:
    """A table as floats. `values` may be the user's own memory, in any layout: never write to it.

    A numeric column holds its values, with NaN where they are missing. A nominal column holds
    codes 0, 1, ... in order of first appearance, so that nothing depends on what the levels are
    called. There, "missing" is a level like any other.
    """

    values: np.ndarray  # (rows, columns)
    nominal: np.ndarray  # The rest hold one entry per column.
    low: np.ndarray
    high: np.ndarray
    has_missing: np.ndarray  # Numeric columns only.

    @classmethod
    def of(cls, values: np.ndarray, nominal: np.ndarray) -> Table:
        """Wrap values that are already encoded."""
        low, high = _column_extremes(values, np.minimum), _column_extremes(values, np.fmax)
        has_missing = np.isnan(low)
        if has_missing.any():
            low = _column_extremes(values, np.fmin)
        return cls(values, nominal, low, high, has_missing)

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
        """What arithmetic puts for each column's missing values; 0 for a column with none."""
        medians = np.zeros(self.n_columns)
        incomplete = np.flatnonzero(self.has_missing)
        for columns in np.array_split(incomplete, 1 + len(incomplete) * self.n_rows // 250_000):
            ordered = self.columns(columns)
            ordered.sort()  # NaN sorts last.
            known = self.n_rows - np.count_nonzero(np.isnan(ordered), axis=1)
            each = np.arange(len(columns))
            medians[columns] = ordered[each, (known - 1) // 2] / 2 + ordered[each, known // 2] / 2
        return medians

    def take(self, keep: np.ndarray) -> Table:
        """The table of the columns marked in the mask `keep`."""
        if keep.all():
            return self
        per_column = (self.nominal, self.low, self.high, self.has_missing)
        return Table(self.values[:, keep], *(entry[keep] for entry in per_column))

    def subset(self, rows: np.ndarray | slice, columns: np.ndarray | slice) -> Table:
        """Some rows of some columns, in the order given. Levels keep their codes."""
        return Table.of(self.values[:, columns][rows], self.nominal[columns])

    def with_levels(self, recoded: dict[int, np.ndarray]) -> Table:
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
        """A fresh (columns, rows) copy of some columns, missing values included."""
        source = self.values[:, which].T
        copy = np.empty(source.shape)
        for rows in spans(self.n_rows, 2048):  # Each run of rows stays in cache for all columns.
            copy[:, rows] = source[:, rows]
        return copy

    def filled(self, which: slice | np.ndarray) -> np.ndarray:
        """The same, with each column's median for its missing values."""
        columns = self.columns(which)
        if self.has_missing[which].any():
            np.copyto(columns, self.medians[which, None], where=np.isnan(columns))
        return columns

    def scaled(self, rows: slice = slice(None), columns: slice = slice(None)) -> np.ndarray:
        """A fresh (rows, columns) block: numbers filled and scaled to [0, 1], codes as they are."""
        low = self.low[columns]
        block = self.values[rows, columns] - low
        if self.has_missing[columns].any():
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
