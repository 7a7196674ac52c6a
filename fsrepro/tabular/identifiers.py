"""Find the columns that name the rows instead of describing them."""

import re

import numpy as np
import pandas as pd

from fsrepro.tabular.frames import column_names
from fsrepro.tabular.table import Table

_IDENTIFIER_NAME = re.compile(
    r"(?i:(^|[\W_])(id|key)$|^id[\W_]|^(index|idx|row([\W_]?(no|num|number|names))?|unnamed: \d+)$)"
    r"|[a-z]I[dD]$"
)
# A table may be sorted by one of these, which then counts its rows and is still a measurement.
_MEASUREMENT_NAME = re.compile(r"(?i)rank|(^|[\W_])(age|year|month|week|day|time)s?($|[\W_])")
_DISTINCT = "a different value in every row"


def find_identifiers(
    table: Table, X: pd.DataFrame | np.ndarray, *, likely: bool = False
) -> dict[int, str]:
    """What each identifier has that gives it away, by position.

    Distinct whole numbers may be measurements, so their name has to agree. `likely` adds the
    columns that are probably identifiers, for a caller whose user can overrule it.
    """
    n_rows = table.n_rows
    if n_rows < 8:
        return {}
    found = dict.fromkeys(np.flatnonzero(table.n_levels == n_rows).tolist(), _DISTINCT)
    if not (likely or isinstance(X, pd.DataFrame)):  # An array has no names.
        return found
    many = max(30, n_rows // 50) if likely else n_rows
    spans = table.high - table.low + 1
    whole = table.low == np.floor(table.low)
    for position in np.flatnonzero(whole & (spans >= min(many, n_rows))).tolist():
        name, column = str(column_names(X)[position]), table.values[:, position]
        named = _IDENTIFIER_NAME.search(name)
        if position in found or not (named or likely) or (column % 1 > 0).any():
            continue
        if named and (n_distinct := len(pd.unique(column))) >= min(many, n_rows):
            found[position] = (
                _DISTINCT if n_distinct == n_rows else f"such a name, and {n_distinct:,} values"
            )
        elif likely and _counts_rows(column) and not _MEASUREMENT_NAME.search(name):
            is_date = pd.DataFrame(X, copy=False).dtypes.iloc[position].kind in "mM"
            found |= {} if is_date else {position: "the numbers of the rows"}
    return found


def _counts_rows(column: np.ndarray) -> bool:
    steps = np.diff(column)
    return len(column) >= 20 and bool((steps > 0).all()) and np.median(steps) == 1
