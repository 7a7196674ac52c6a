"""Pull in wild values, which would squeeze the rest of a column into a sliver of its range."""

from dataclasses import replace

import numpy as np

from fsrepro.tabular.table import Table
from fsrepro.tabular.target import Target
from fsrepro.threads import CACHE_CELLS, spans

_TAIL = 0.1  # At most this share of the rows, at each end, can be wild.
_FAR = 2.0  # A wild value lies beyond an empty stretch this many times as wide as the rest.


def clip_outliers(table: Table) -> Table:
    """Move each wild value to just outside the rest of its column. A long tail is left alone."""
    suspects = np.flatnonzero(_may_be_wild(table) & ~table.nominal)
    low, high = table.low.copy(), table.high.copy()
    for span in spans(len(suspects), CACHE_CELLS // table.n_rows):
        some = suspects[span]
        rising = table.filled(some)
        rising.sort()
        low[some], high[some] = -_ceiling(-rising[:, ::-1]), _ceiling(rising)
    if (low <= table.low).all() and (high >= table.high).all():
        return table
    return Table.of(table.values.clip(low, high), table.nominal)


def _may_be_wild(table: Table) -> np.ndarray:
    """Rule out, from a sample of rows, the columns whose extremes lie too near their middle."""
    count = min(table.n_rows, max(24, table.n_rows // 32), 1024)
    rows = np.arange(count) * 1_000_003 % table.n_rows  # A prime step follows no pattern of rows.
    rising = np.ascontiguousarray(table.values[rows].T)
    rising.sort()  # Missing values sort last.
    known = count - np.count_nonzero(np.isnan(rising), axis=1) if table.has_missing.any() else count
    # The margin on the tail keeps the sample's middle inside the whole column's.
    skip = np.minimum(_TAIL * known + 0.8 * np.sqrt(known), (known - 1) / 2).astype(int)
    each = np.arange(table.n_columns)
    lower, upper = rising[each, skip], rising[each, known - 1 - skip]
    return ~(np.maximum(table.high - upper, lower - table.low) <= _FAR * (upper - lower))


def _ceiling(rising: np.ndarray) -> np.ndarray:
    """For each row of sorted values, a bound that only its wild high values exceed."""
    n_tail = int(np.ceil(_TAIL * rising.shape[1]))
    tail = rising[:, -n_tail - 1 :]
    width = tail[:, :-1] - rising[:, [n_tail]]
    breaks = (np.diff(tail) > _FAR * width) & (width > 0)
    last_tame = np.arange(len(rising)), breaks.argmax(axis=1)
    return np.where(breaks.any(axis=1), tail[last_tame] + width[last_tame] / 8, np.inf)


def clip_target(target: Target) -> Target:
    """The same for a numeric target, in which one wild value would decide every R²."""
    column = Table.of(target.values[:, None], np.zeros(1, dtype=bool))
    return replace(target, values=clip_outliers(column).values[:, 0])
