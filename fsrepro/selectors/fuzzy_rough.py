"""Selection by a fuzzy-rough conditional entropy."""

from dataclasses import dataclass

import numpy as np

from fsrepro.jit import kernel
from fsrepro.measures.grid import FINEST_UNIT, on_grid
from fsrepro.measures.information import Information
from fsrepro.measures.ties import first_best
from fsrepro.selectors.base import GreedyRanker
from fsrepro.tabular.options import TooLargeError
from fsrepro.tabular.table import Table
from fsrepro.threads import spans, thread_map

MAX_ROWS = 60_000  # A bit per pair of rows: 450 MB.
MAX_COMPARISONS = 2e11  # Rows² × columns.

# Equal differences can land two grid steps apart, and must not count as "nearer than".
_SLACK = 2


@dataclass(frozen=True)
class Reduct:
    """Columns in the order picked, and the entropy in bits left after each."""

    picks: np.ndarray
    entropies: np.ndarray
    n_comparisons: int  # Of one pair of rows on one column.


class FuzzyRoughEntropy(GreedyRanker):
    """Forward selection by fuzzy-rough entropy, reconstructed after Zhang et al. (2016).

    We did not have that paper: docs/methods/baselines.md gives the definition used here.
    Columns that the search does not reach follow by their mutual information with the class.

    Parameters
    ----------
    n_features_to_select : int or float, optional
        A count, or a share of the columns. By default the search stops when the entropy is 0.
    categorical_features : list or mask, optional
        Numeric columns to treat as nominal, by name or position.
    n_jobs : int, optional
        Threads to use; -1 for all. The result does not depend on it.

    Attributes
    ----------
    support_ : ndarray of bool
        The kept columns.
    ranking_ : ndarray of int
        Each column's place, from 1.
    scores_ : ndarray of float
        The same order, falling evenly from 1 towards 0.
    relevance_ : ndarray of float
        Each column's own information about the class, in bits.
    entropies_ : ndarray of float
        The bits left after each pick.
    n_operations_ : int
        Comparisons of two rows on one column, counted as they are made.

    References
    ----------
    X. Zhang, C. Mei, D. Chen and J. Li. Feature selection in mixed data: A method using a novel
    fuzzy rough set-based information entropy. Pattern Recognition 56, 2016.

    Examples
    --------
    >>> from fsrepro import FuzzyRoughEntropy, load_dataset
    >>> FuzzyRoughEntropy().fit(*load_dataset("wdbc")).ranking_.argsort()[:5].tolist()
    [27, 20, 21, 6, 15]
    """

    def _score(self, table: Table, labels: np.ndarray) -> np.ndarray:
        most_rows = min(MAX_ROWS, int((MAX_COMPARISONS / table.n_columns) ** 0.5))
        if table.n_rows > most_rows:
            raise TooLargeError(
                f"FuzzyRoughEntropy compares every pair of rows, and takes at most {most_rows:,} "
                f"of this width, not {table.n_rows:,}. Fit it on a sample of the rows, or use MRMR."
            )
        own_size = self.n_features_to_select is None
        most = table.n_columns if own_size else min(self._size, table.n_columns)
        reduct = entropy_reduct(table, labels, most, self.n_jobs)
        if own_size and len(reduct.picks):
            self._size = len(reduct.picks)
        self.entropies_, self.n_operations_ = reduct.entropies, reduct.n_comparisons
        self._left_after = dict(zip(reduct.picks.tolist(), reduct.entropies, strict=True))
        relevance = Information(table, labels, 10, "quantile", self.n_jobs).relevance
        return self._scores_from_picks(reduct.picks, relevance)

    def _detail(self, column: int) -> str:
        if column in self._left_after:
            return f"lowered the entropy most, to {self._left_after[column]:.3g}"
        return f"not picked by the search; {self._relevance[column]:.3f} bits about the class"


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
    newest = np.zeros(n_rows, dtype=np.int32)  # The values of the latest pick.

    def try_each_column(span: slice) -> tuple[np.ndarray, int]:
        entropies = np.zeros(grid.shape[1])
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
        newest[:] = grid[:, picks[-1]]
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
                largest = max(largest, _difference(grid[i, f], grid[j, f]))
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
    newest: np.ndarray,
    start: int,
    stop: int,
    log2: np.ndarray,
    entropies: np.ndarray,
) -> int:
    """Cut granules by the `newest` pick, then add up the entropy that each column would leave."""
    # The granule's rows of the same class, and of the others.
    same, others = np.empty(len(grid) + 1, np.uint32), np.empty(len(grid) + 1, np.uint32)
    alike, unlike = np.empty(grid.shape[1], np.int32), np.empty(grid.shape[1], np.int32)
    visited = 0
    for i in range(start, stop):
        if not mixed[i]:
            continue
        reach, n_same, n_others = np.int32(margins[i] - _SLACK), 0, 0
        centre, label = newest[i], labels[i]
        for byte in range(granules.shape[1]):
            bits = granules[i, byte]
            if bits == 0:
                continue
            kept = 0
            for bit in range(min(8, len(grid) - 8 * byte)):
                j = np.uint64(8 * byte + bit)
                stays = (bits >> bit) & (abs(newest[j] - centre) < reach)
                same[np.uint64(n_same)] = others[np.uint64(n_others)] = j
                n_same += stays & (labels[j] == label)
                n_others += stays & (labels[j] != label)
                kept |= stays << bit
            granules[i, byte] = kept
        if n_others == 0:
            mixed[i] = False
            continue
        _count_within(grid, grid[i], reach, same[:n_same], alike)
        _count_within(grid, grid[i], reach, others[:n_others], unlike)
        for f in range(len(alike)):
            own = np.uint64(alike[f])
            entropies[f] += margins[i] * (own * (log2[own + np.uint64(unlike[f])] - log2[own]))
        visited += n_same + n_others
    return visited


@kernel
def _count_within(
    grid: np.ndarray, own: np.ndarray, reach: int, rows: np.ndarray, counts: np.ndarray
) -> None:
    """Per column, count the `rows` within `reach` of `own`. Four at a time spares the stores."""
    counts[:] = 0
    whole = len(rows) - len(rows) % 4
    for first in range(0, whole, 4):
        a, b, c, d = rows[first], rows[first + 1], rows[first + 2], rows[first + 3]
        for f in range(len(own)):
            counts[f] += (
                np.int32(_difference(grid[a, f], own[f]) < reach)
                + np.int32(_difference(grid[b, f], own[f]) < reach)
                + np.int32(_difference(grid[c, f], own[f]) < reach)
                + np.int32(_difference(grid[d, f], own[f]) < reach)
            )
    for row in rows[whole:]:
        for f in range(len(own)):
            counts[f] += _difference(grid[row, f], own[f]) < reach


@kernel
def _difference(a: int, b: int) -> np.int32:
    return np.int32(abs(np.int32(a - b)))  # The casts keep vector lanes 32 bits wide.
