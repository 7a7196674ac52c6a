"""Find the rows that belong together, so that no fold learns one and is scored on another."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from fsrepro.tabular.frames import as_column, check_row_order
from fsrepro.tabular.identifiers import find_identifiers
from fsrepro.tabular.table import Table


def row_groups(table: Table, X: Any, groups: Any = None) -> np.ndarray | None:
    """Codes that join the user's `groups` with copied rows, or None if each row stands alone."""
    copies = _copied_rows(table, X)
    if groups is None:
        return copies
    check_row_order(X, groups, "groups")
    codes = pd.factorize(as_column(groups), use_na_sentinel=False)[0]
    if len(codes) != table.n_rows:
        raise ValueError(f"X has {table.n_rows} rows, but groups has {len(codes)}.")
    if copies is None:
        return codes
    size = codes.max() + copies.max() + 2
    links = coo_array((np.ones(len(codes)), (codes, codes.max() + 1 + copies)), (size, size))
    joined = pd.factorize(connected_components(links, directed=False)[1][codes])[0]
    # A few rows that many groups have in common, such as empty ones, must not chain them together.
    return joined if joined.max() >= codes.max() / 4 and joined.max() > 1 else codes


def _copied_rows(table: Table, X: Any) -> np.ndarray | None:
    """One code for equal rows, identifiers and dates aside, unless chance explains them."""
    n_rows = table.n_rows
    columns = np.delete(np.arange(table.n_columns), list(find_identifiers(table, X, likely=True)))
    if isinstance(X, pd.DataFrame):  # A row that was entered twice has two dates.
        undated = columns[[dtype.kind != "M" for dtype in X.dtypes.iloc[columns]]]
        columns = undated if len(undated) else columns
    patterns, n_patterns = np.zeros(n_rows, dtype=np.intp), 1
    expected = np.full(n_rows, float(n_rows))  # Such rows, if the columns were independent.
    for column in columns:
        levels, distinct = pd.factorize(table.values[:, column], use_na_sentinel=False)
        patterns, distinct = pd.factorize(patterns * len(distinct) + levels)
        if (n_patterns := len(distinct)) == n_rows:
            return None
        expected *= np.bincount(levels)[levels] / n_rows
    if n_patterns <= max(min(32, n_rows // 4), n_rows // 25):  # The rows are of a few kinds.
        return None
    copies = pd.factorize(np.where(expected < 0.5, patterns, n_rows + np.arange(n_rows)))[0]
    return copies if copies.max() + 1 < n_rows else None
