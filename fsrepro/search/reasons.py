"""Find out why a column is not needed, and say it in words."""

import numpy as np
import pandas as pd
from scipy.stats import chi2, false_discovery_control

from fsrepro.measures.binning import bin_columns
from fsrepro.measures.design import Association
from fsrepro.measures.information import Information
from fsrepro.measures.ties import first_best
from fsrepro.tabular.table import Table
from fsrepro.threads import spans

REDUNDANT = 0.8  # The association from which one column is said to repeat another.
_COPY = 0.98
_FALSE_DISCOVERIES = 0.02
_MOST_PRODUCTS = 2e10  # Rows × columns², past which copies are left to the methods.
NO_LINK = "no clear link with the class"
ADDS_LITTLE = "linked to the class, but adds little to the kept columns"
OVER_THE_CAP = "linked to the class, but the cap leaves no room"


def reasons_to_drop(
    usable: Table,
    labels: np.ndarray,
    aside: dict[int, str],
    kept: np.ndarray,
    names: pd.Index,
    *,
    capped: bool,
) -> list[str]:
    """A reason for each column that is not `kept`. `usable` and `aside` come from `screen`."""
    positions = np.delete(np.arange(len(names)), list(aside))
    why = np.full(len(names), NO_LINK, dtype=object)
    why[positions[_linked(usable, labels)]] = OVER_THE_CAP if capped else ADDS_LITTLE
    for column, (twin, strength) in _repeats(usable, kept[positions]).items():
        name = names[positions[twin]]
        shown = name if isinstance(name, str) else f"column {name}"
        why[positions[column]] = f"repeats {shown} (association {strength:.2f})"
    why[list(aside)] = list(aside.values())
    return why.tolist()


def first_copies(table: Table) -> np.ndarray:
    """For each column, the first one of its type that says the same: itself, if no other."""
    m = table.n_columns
    if table.n_rows * np.maximum(table.n_levels, 1).sum(dtype=float) ** 2 > _MOST_PRODUCTS:
        return np.arange(m)
    association, first = Association(table), np.empty(m, dtype=np.intp)
    for span in spans(m, 200):
        alike = association.squared(span, slice(0, span.stop)).round(9) >= _COPY**2
        # A town fixes its region, and is still no copy of it.
        alike &= table.n_levels[span, None] == table.n_levels[: span.stop]
        first[span] = alike.argmax(axis=1)
    return first


def _linked(table: Table, labels: np.ndarray) -> np.ndarray:
    """Which columns pass a G-test of independence from the class, in five bins."""
    statistic = 2 * np.log(2) * table.n_rows * Information(table, labels, n_bins=5).relevance
    freedom = np.maximum(bin_columns(table, 5, "quantile")[1].astype(int) - 1, 1) * labels.max()
    # Among thousands of noise columns, dozens would pass a test of their own.
    return false_discovery_control(chi2.sf(statistic, freedom)) < _FALSE_DISCOVERIES


def _repeats(table: Table, kept: np.ndarray) -> dict[int, tuple[int, float]]:
    """The kept column that each dropped one repeats, if any, and their association."""
    order, n_kept = np.argsort(~kept, kind="stable"), int(kept.sum())
    if n_kept in (0, len(kept)):
        return {}
    association = Association(Table.of(table.values[:, order], table.nominal[order]))
    found = {}
    for span in spans(len(kept) - n_kept, 500):
        dropped = slice(n_kept + span.start, n_kept + span.stop)
        strengths = np.sqrt(association.squared(dropped, slice(0, n_kept))).round(9)
        for column, row in zip(order[dropped], strengths, strict=True):
            if row.max() >= REDUNDANT:
                found[int(column)] = int(order[first_best(row)]), float(row.max())
    return found
