"""Pull in wild values, which would squeeze the rest of a column into one bin of equal width."""

import numpy as np

from fsrepro.tabular.table import Table

_TAIL = 0.1  # At most this share of the rows, at each end, can be wild.
_FAR = 2.0  # A wild value lies beyond an empty stretch this many times as wide as the rest.


def clip_outliers(table: Table) -> Table:
    """Move each wild value to just outside the rest of its column. A long tail is left alone."""
    limits = np.array([table.low, table.high])
    for span in table.column_spans():
        rising = table.columns(span)
        np.copyto(rising, table.medians[span, None], where=np.isnan(rising))
        rising.sort()
        limits[:, span] = -_ceiling(-rising[:, ::-1]), _ceiling(rising)
    low, high = np.where(table.nominal, [table.low, table.high], limits)
    if (low <= table.low).all() and (high >= table.high).all():
        return table
    return Table.of(table.values.clip(low, high), table.nominal)


def _ceiling(rising: np.ndarray) -> np.ndarray:
    """For each row of sorted values, a bound that only its wild high values exceed."""
    n_tail = int(np.ceil(_TAIL * rising.shape[1]))
    tail = rising[:, -n_tail - 1 :]
    width = tail[:, :-1] - rising[:, [n_tail]]
    breaks = (np.diff(tail) > _FAR * width) & (width > 0)
    last_tame = np.arange(len(rising)), breaks.argmax(axis=1)
    return np.where(breaks.any(axis=1), tail[last_tame] + width[last_tame] / 8, np.inf)
