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
        low[some] = np.maximum(low[some], -_ceiling(-rising[:, ::-1]))
        high[some] = np.minimum(high[some], _ceiling(rising))
    if not ((low > table.low) | (high < table.high)).any():
        return table
    return replace(table, values=table.values.clip(low, high), low=low, high=high)


def _may_be_wild(table: Table) -> np.ndarray:
    """Rule out the columns in which over a tail's share of the rows lie far out on each side.

    The rest of such a column is too wide for any empty stretch to count. Long ones are sampled.
    """
    n_rows, count = table.n_rows, min(table.n_rows, max(128, table.n_rows // 32), 1024)
    # A prime step follows no pattern of rows.
    sample = table.values[np.arange(count) * 1_000_003 % n_rows if count < n_rows else slice(None)]
    middle = np.where(table.has_missing, table.medians, np.full(count, 1 / count) @ sample)
    far_out = np.maximum(table.high - middle, middle - table.low) / (2 * _FAR + 0.99)
    above = (sample >= middle + far_out).sum(axis=0, dtype=np.int16)
    below = (sample <= middle - far_out).sum(axis=0, dtype=np.int16)
    sampling_error = 0.8 * np.sqrt(count * (1 - count / n_rows))
    return np.minimum(above, below) <= np.ceil(_TAIL * count) + sampling_error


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
