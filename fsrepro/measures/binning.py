"""Cut numeric columns into bins, so that every column can be counted."""

import numpy as np

from fsrepro.jit import kernel
from fsrepro.tabular.table import Table
from fsrepro.threads import CACHE_CELLS, spans, thread_each

_HEAD = 256


def bin_columns(
    table: Table, n_bins: int, binning: str, n_jobs: int | None = None, keep: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Codes of shape (columns, rows), one byte each, and the number of levels per column.

    Nominal columns, and numeric ones with at most `n_bins` or `keep` distinct values, keep their
    values. Missing values get a level of their own.
    """
    codes = np.empty((table.n_columns, table.n_rows), dtype=np.uint8)
    n_levels = table.n_levels.copy()
    uniform, keep = binning == "uniform", int(max(keep, n_bins))

    few = (table.low == np.floor(table.low)) & (table.high < table.low + min(keep, 32))
    coded = (table.nominal | (few & ~table.has_missing)).all()
    if coded and _copy_codes(table.values, table.low, n_levels, codes):
        return codes, n_levels

    def bin_block(span: slice) -> None:
        columns = table.columns(span)
        facts = (table.low[span], table.high[span], table.has_missing[span], n_levels[span])
        # Equal widths need sorted values only to spot few of them, which the first rows rule out.
        head = np.sort(columns[:, :_HEAD]) if uniform else None
        if head is not None:
            varied = np.count_nonzero(head[:, 1:] > head[:, :-1], axis=1) >= keep
            if table.n_rows <= _HEAD or (varied | table.nominal[span]).all():
                _bin(columns, head, int(n_bins), keep, uniform, *facts, codes[span])
                return
        for part in spans(len(columns), CACHE_CELLS // table.n_rows):
            ordered, some = np.sort(columns[part]), (fact[part] for fact in facts)
            _bin(columns[part], ordered, int(n_bins), keep, uniform, *some, codes[span][part])

    thread_each(bin_block, table.column_spans(), n_jobs)
    return codes, n_levels


@kernel
def _copy_codes(
    values: np.ndarray, low: np.ndarray, n_levels: np.ndarray, codes: np.ndarray
) -> bool:
    """Code columns of a few whole numbers, which need no sort. False if one holds a fraction."""
    seen = np.zeros(len(codes), np.int64)  # A bit for each value that occurs.
    for start in range(0, len(values), 32):  # Each run of rows stays in cache for all columns.
        for j in range(len(codes)):
            lowest, fraction, bits = low[j], False, np.int64(0)
            for i in range(np.uint64(start), np.uint64(min(start + 32, len(values)))):
                step = values[i, j] - lowest
                code = np.int32(step)
                fraction |= code != step
                codes[j, i], bits = code, bits | 1 << (code & 31)
            if fraction:
                return False
            seen[j] |= bits
    places = np.empty(32, np.uint8)
    for j in range(len(codes)):
        if n_levels[j] == 0:  # Numeric: close up the values that never occur.
            for value in range(32):
                places[value] = n_levels[j]
                n_levels[j] += seen[j] >> value & 1
            for i in range(len(values) if seen[j] >> n_levels[j] else 0):
                codes[j, i] = places[codes[j, i]]
    return True


@kernel
def _bin(
    columns: np.ndarray,
    ordered: np.ndarray,
    n_bins: int,
    keep: int,
    uniform: bool,
    low: np.ndarray,
    high: np.ndarray,
    has_missing: np.ndarray,
    n_levels: np.ndarray,
    codes: np.ndarray,
) -> None:
    n_rows = columns.shape[1]
    edges = np.empty(keep)
    ends = np.empty(n_rows + 1, np.int64)
    for j in range(len(columns)):
        column, out, rising = columns[j], codes[j], ordered[j]
        if n_levels[j] > 0:  # Nominal.
            for i in range(n_rows):
                out[i] = np.uint8(column[i])
            continue
        known = len(rising)
        while np.isnan(rising[known - 1]):
            known -= 1
        n_distinct = 1
        for i in range(known - 1):
            n_distinct += rising[i + 1] != rising[i]
        if uniform and n_distinct > keep:
            n_edges = n_bins - 1
            for e in range(n_edges):  # Nudged down, so a value on an edge always goes up.
                edges[e] = low[j] + (high[j] - low[j]) * ((e + 1) / n_bins - 1e-12)
        else:
            wanted = keep if n_distinct <= keep else n_bins
            n_edges = _quantile_edges(rising[:known], n_distinct, wanted, ends, edges)
        for start in range(0, n_rows, 2048):
            values, into = column[start : start + 2048], out[start : start + 2048]
            for i in range(len(values)):
                into[i] = n_edges + 1 if np.isnan(values[i]) else 0
            for e in range(n_edges):
                edge = edges[e]
                for i in range(len(values)):
                    into[i] += np.uint8(values[i] >= edge)
        n_levels[j] = n_edges + 1 + has_missing[j]


@kernel
def _quantile_edges(
    rising: np.ndarray, n_distinct: int, n_bins: int, ends: np.ndarray, edges: np.ndarray
) -> int:
    """Write the lowest value of each bin but the first into `edges`, and return how many."""
    n = len(rising)
    if n_distinct == n > n_bins:
        for b in range(1, n_bins):
            edges[b - 1] = rising[(2 * b * n + n_bins - 1) // (2 * n_bins)]
        return n_bins - 1
    if n_distinct <= n_bins:
        at = 0
        for d in range(n_distinct - 1):  # Leap over each run of equal values.
            value, leap = rising[at], n
            while leap:
                if at + leap < n and rising[at + leap] == value:
                    at += leap
                else:
                    leap //= 2
            at += 1
            edges[d] = rising[at]
        return n_distinct - 1
    d = 0
    for i in range(1, n):  # ends[d]: rows up to and including the d-th distinct value.
        ends[np.uint64(d)] = i
        d += rising[np.uint64(i)] != rising[np.uint64(i - 1)]
    ends[d] = n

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
