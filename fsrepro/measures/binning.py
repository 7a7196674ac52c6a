"""Cut numeric columns into bins, so that every column can be counted."""

import numpy as np

from fsrepro.jit import kernel
from fsrepro.table import Table
from fsrepro.threads import CACHE_CELLS, spans, thread_each


def bin_columns(
    table: Table, n_bins: int, binning: str, n_jobs: int | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Codes of shape (columns, rows), one byte each, and the number of levels per column.

    Nominal columns, and numeric ones with at most `n_bins` distinct values, keep their values.
    Gaps get a level of their own.
    """
    codes = np.empty((table.n_columns, table.n_rows), dtype=np.uint8)
    n_levels = table.n_levels.copy()

    def bin_block(span: slice) -> None:
        columns = table.columns(span)
        for part in spans(len(columns), CACHE_CELLS // table.n_rows):
            _bin(
                columns[part],
                np.sort(columns[part]),
                int(n_bins),
                binning == "uniform",
                codes[span][part],
                n_levels[span][part],
            )

    thread_each(bin_block, table.column_spans(), n_jobs)
    return codes, n_levels


@kernel
def _bin(
    columns: np.ndarray,
    ordered: np.ndarray,
    n_bins: int,
    uniform: bool,
    codes: np.ndarray,
    n_levels: np.ndarray,
) -> None:
    n_rows = columns.shape[1]
    edges = np.empty(n_bins)
    ends = np.empty(n_rows + 1, np.int64)
    for j in range(len(columns)):
        column, out, rising = columns[j], codes[j], ordered[j]
        if n_levels[j] > 0:  # Nominal.
            for i in range(n_rows):
                out[i] = np.uint8(column[i])
            continue
        known = n_rows
        while np.isnan(rising[known - 1]):
            known -= 1
        n_edges = _find_edges(rising[:known], n_bins, uniform, ends, edges)
        for start in range(0, n_rows, 2048):
            values, into = column[start : start + 2048], out[start : start + 2048]
            for i in range(len(values)):
                into[i] = n_edges + 1 if np.isnan(values[i]) else 0
            for e in range(n_edges):
                edge = edges[e]
                for i in range(len(values)):
                    into[i] += np.uint8(values[i] >= edge)
        n_levels[j] = n_edges + 1 + (known < n_rows)


@kernel
def _find_edges(
    rising: np.ndarray, n_bins: int, uniform: bool, ends: np.ndarray, edges: np.ndarray
) -> int:
    """Write the lowest value of each bin but the first into `edges`, and return how many."""
    n = len(rising)
    n_distinct = 0
    for i in range(1, n):  # ends[d]: rows up to and including the d-th distinct value.
        ends[np.uint64(n_distinct)] = i
        n_distinct += rising[np.uint64(i)] != rising[np.uint64(i - 1)]
    ends[n_distinct] = n
    n_distinct += 1
    if n_distinct <= n_bins:
        for d in range(n_distinct - 1):
            edges[d] = rising[ends[d]]
        return n_distinct - 1
    if uniform:
        for b in range(1, n_bins):  # Nudged down, so a value on an edge always goes up.
            edges[b - 1] = rising[0] + (rising[n - 1] - rising[0]) * (b / n_bins - 1e-12)
        return n_bins - 1

    # Equal shares of the rows, where no value counts for more than one full bin (`rows / bins`).
    # A heavy value then fills its own bin, and leaves the other bins to the rest.
    rows, bins = n, n_bins
    while (n - n_distinct + 1) * bins > rows:
        light_rows, light_bins = n, n_bins
        for d in range(n_distinct):
            count = ends[d] - (ends[d - 1] if d else 0)
            if count * bins > rows:
                light_rows, light_bins = light_rows - count, light_bins - 1
        if light_bins == bins:
            break
        rows, bins = light_rows, light_bins
    n_edges, before, weight_before, next_edge = 0, 0, 0, 2 * rows
    for d in range(n_distinct):  # A value goes to the bin that holds its middle.
        weight = min((ends[d] - before) * bins, rows)
        if 2 * weight_before + weight >= next_edge:
            edges[n_edges] = rising[before]
            n_edges, next_edge = n_edges + 1, next_edge + 2 * rows
        before, weight_before = ends[d], weight_before + weight
    return n_edges
