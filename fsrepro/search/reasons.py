"""Say in words why each column is not needed."""

from collections.abc import Callable

import numpy as np

from fsrepro.measures.design import Association
from fsrepro.search.links import Links
from fsrepro.tabular.screening import ScreenedTable
from fsrepro.tabular.table import Table
from fsrepro.threads import spans

REDUNDANT = 0.8  # The association from which one column is said to repeat another.
LINKED = 0.1  # The false discovery rate at which a column is said to be linked to the target.
_OVERLAP = 0.3


def reasons_to_drop(
    data: ScreenedTable,
    links: Links,
    kept: np.ndarray,
    name_of: Callable[[int], str],
    *,
    capped: bool,
) -> list[str]:
    """A reason for each usable column, from its own evidence. Those of `kept` ones are not used."""
    reasons = links.describe(LINKED, name_of)
    closest, strengths = _closest_kept(data.usable, kept)
    # A favoured class resembles any good predictor, whatever the column behind it.
    telling = (strengths >= _OVERLAP) & ~data.recoded & ~data.recoded[closest]
    for column, linked in enumerate(links.q_values <= LINKED):
        overlap = f"{name_of(closest[column])} (association {strengths[column]:.2f})"
        if strengths[column] >= REDUNDANT:
            reasons[column] = f"repeats {overlap}"
        elif linked and capped:
            reasons[column] += ", but the cap leaves no room"
        elif linked:
            reasons[column] += ", but adds little to the kept columns"
            reasons[column] += f": it overlaps {overlap}" * bool(telling[column])
    return reasons


def _closest_kept(table: Table, kept: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each dropped column, the kept one that is most like it, and their association."""
    order, n_kept = np.argsort(~kept, kind="stable"), int(kept.sum())
    closest, strengths = np.zeros(len(kept), dtype=np.intp), np.zeros(len(kept))
    if 0 < n_kept < len(kept):
        association = Association(table.subset(slice(None), order))
        for span in spans(len(kept) - n_kept, 500):
            dropped = slice(n_kept + span.start, n_kept + span.stop)
            block = np.sqrt(association.squared(dropped, slice(0, n_kept))).round(9)
            closest[order[dropped]] = order[block.argmax(axis=1)]
            strengths[order[dropped]] = block.max(axis=1)
    return closest, strengths
