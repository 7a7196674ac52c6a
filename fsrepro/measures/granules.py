"""Forward search on a fuzzy-rough conditional entropy, after Zhang, Mei, Chen and Li (2016)."""

from dataclasses import dataclass

import numpy as np

from fsrepro.jit import kernel
from fsrepro.measures.grid import FINEST_UNIT, on_grid
from fsrepro.measures.ties import first_best
from fsrepro.table import Table
from fsrepro.threads import spans, thread_map

# Equal differences can land two grid steps apart, and must not count as "nearer than".
_SLACK = 2


@dataclass(frozen=True)
class Reduct:
    """Columns in the order picked, and the entropy in bits left after each."""

    picks: np.ndarray
    entropies: np.ndarray
    n_comparisons: int  # Of one pair of rows on one column.


def entropy_reduct(table: Table, labels: np.ndarray, most: int, n_jobs: int | None) -> Reduct:
    """Add the column that lowers the entropy most, until it is 0 or there are `most`.

    Row i's granule holds the rows nearer than its margin on every picked column. Granules only
    shrink, so each is kept as a row of bits, and is left alone once it holds a single class.
    """
    n_rows, n_columns = table.n_rows, table.n_columns
    grid = on_grid(table, FINEST_UNIT, 32, n_jobs)
    pieces = spans(n_rows, max(16, 20_000_000 // grid.size))
    margins = np.empty(n_rows, dtype=np.int32)
    pairs = sum(
        thread_map(lambda s: _find_margins(grid, labels, s.start, s.stop, margins), pieces, n_jobs)
    )
    granules = np.full((n_rows, -(-n_rows // 8)), 255, dtype=np.uint8)
    granules[:, -1] >>= -n_rows % 8
    mixed = margins > _SLACK
    log2 = np.log2(np.maximum(np.arange(n_rows + 1), 1))
    picks: list[int] = []
    left: list[float] = []

    def try_each_column(span: slice) -> tuple[np.ndarray, int]:
        entropies = np.zeros(grid.shape[1])
        newest = picks[-1] if picks else -1
        visited = _shrink_and_try(
            grid, labels, margins, granules, mixed, newest, span.start, span.stop, log2, entropies
        )
        return entropies[:n_columns], visited

    while len(picks) < most and mixed.any() and (not left or left[-1] > 0):
        entropies = np.zeros(n_columns)
        for part, visited in thread_map(try_each_column, pieces, n_jobs):
            entropies += part
            pairs += visited
        entropies /= n_rows * FINEST_UNIT
        entropies[picks] = np.inf
        picks.append(first_best(-entropies))
        left.append(entropies[picks[-1]])
    return Reduct(np.array(picks, dtype=np.intp), np.array(left), pairs * n_columns)


@kernel
def _find_margins(
    grid: np.ndarray, labels: np.ndarray, start: int, stop: int, margins: np.ndarray
) -> int:
    """Lambda: the least, over rows of another class, of the largest difference on any column."""
    pairs = 0
    for i in range(start, stop):
        margin = np.int32(FINEST_UNIT)
        for j in range(len(grid)):
            if labels[j] == labels[i]:
                continue
            largest = np.int32(0)
            for f in range(grid.shape[1]):
                largest = max(largest, np.int32(abs(np.int32(grid[i, f] - grid[j, f]))))
            margin = min(margin, largest)
            pairs += 1
        margins[i] = margin
    return pairs


@kernel
def _shrink_and_try(
    grid: np.ndarray,
    labels: np.ndarray,
    margins: np.ndarray,
    granules: np.ndarray,
    mixed: np.ndarray,
    newest: int,
    start: int,
    stop: int,
    log2: np.ndarray,
    entropies: np.ndarray,
) -> int:
    """Cut granules by the `newest` pick, then add up the entropy that each column would leave."""
    members = np.empty(len(grid) + 1, np.uint32)
    counts = np.empty((2, grid.shape[1]), np.int32)  # Of the row's own class, and of others.
    visited = 0
    for i in range(start, stop):
        if not mixed[i]:
            continue
        own, reach, size, strangers = grid[i], np.int32(margins[i] - _SLACK), 0, 0
        for byte in range(granules.shape[1]):
            bits = granules[i, byte]
            if bits == 0:
                continue
            kept = 0
            for bit in range(min(8, len(grid) - 8 * byte)):
                j = np.uint64(8 * byte + bit)
                stays = (bits >> bit) & (newest < 0 or abs(grid[j, newest] - own[newest]) < reach)
                members[size] = j
                size += stays
                strangers += stays & (labels[j] != labels[i])
                kept |= stays << bit
            granules[i, byte] = kept
        if strangers == 0:
            mixed[i] = False
            continue
        counts[:] = 0
        for member in range(size):
            j = members[member]
            side = np.uint64(labels[j] != labels[i])
            for f in range(len(own)):
                counts[side, f] += np.int32(abs(np.int32(grid[j, f] - own[f]))) < reach
        for f in range(len(own)):
            alike = counts[0, f]
            entropies[f] += margins[i] * (alike * (log2[alike + counts[1, f]] - log2[alike]))
        visited += size
    return visited
