"""Entropy and mutual information of binned columns, in bits, by counting."""

from functools import partial

import numpy as np

from fsrepro.jit import kernel
from fsrepro.measures.binning import bin_columns
from fsrepro.measures.ties import TOLERANCE, first_best
from fsrepro.table import Table
from fsrepro.threads import spans, thread_each, thread_team

_CELLS_PER_PIECE = 1_000_000


class Information:
    """Plug-in information measures of a table's columns, with each other and with the class.

    Sums of k log k are kept as integers, so they do not depend on the order of the levels.
    """

    def __init__(
        self,
        table: Table,
        labels: np.ndarray,
        n_bins: int = 10,
        binning: str = "quantile",
        n_jobs: int | None = None,
    ) -> None:
        codes, n_levels = bin_columns(table, n_bins, binning, n_jobs)
        n_rows, self.n_columns, self.n_jobs = table.n_rows, table.n_columns, n_jobs
        counts = np.arange(n_rows + 1.0)
        k_log_k = counts * np.log2(np.maximum(counts, 1))
        scale = 2.0**60 / k_log_k[-1]
        k_log_k = (k_log_k * scale).astype(np.int64)
        self._bit = scale * n_rows
        self._counted = (codes, n_levels, k_log_k)
        self._piece_size = _CELLS_PER_PIECE // (n_rows + 100)  # A pair also has cells to sum.

        self._own, joint = np.empty((2, self.n_columns), dtype=np.int64)
        thread_each(
            lambda span: _count_with_labels(
                codes[span], n_levels[span], k_log_k, labels, self._own[span], joint[span]
            ),
            spans(self.n_columns, max(4, self._piece_size)),
            n_jobs,
        )
        class_own = k_log_k[-1] - k_log_k[np.bincount(labels)].sum()
        self.entropy = self._own / self._bit
        self.class_entropy = class_own / self._bit
        self.relevance = _snap((self._own + class_own - joint) / self._bit)

    def shared(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """I(i; j) for the columns i in `rows` and j in `columns`."""
        shared = np.empty((len(columns), len(rows)), dtype=np.int64)
        thread_each(
            lambda span: _count_shared(
                *self._counted, self._own, rows, columns[span], shared[span]
            ),
            spans(len(columns), self._piece_size // len(rows)),
            self.n_jobs,
        )
        return _snap(shared.T / self._bit)

    def uncertainty(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Symmetric uncertainty, 2 I(i; j) / (H(i) + H(j))."""
        return 2 * self.shared(rows, columns) / (self.entropy[rows, None] + self.entropy[columns])

    def greedy(self, penalties: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """At step t, pick the column with the best `relevance - penalties[t] * redundancy`.

        Redundancy, the sum of I with the picks, only grows. A stale sum therefore bounds the
        score, and a column is brought up to date only while it could still win.
        Returns the picks and, per column, the closest pick among those counted and the bits shared.
        """
        m = self.n_columns
        picks = np.empty(len(penalties), dtype=np.intp)
        relevance, scores = self.relevance.copy(), np.empty(m)
        n_counted, closest = np.zeros(m, dtype=np.intp), np.full(m, -1)
        redundancy, closest_bits = np.zeros((2, m))
        state = (relevance, redundancy, n_counted, closest, closest_bits, scores)
        pieces = spans(m, self._piece_size)

        def catch_up(step: int, to_beat: float, span: slice) -> None:
            _catch_up(
                *self._counted, self._own, self._bit, picks[:step], penalties[step],
                span.start, span.stop, to_beat, TOLERANCE * 10, *state,
            )  # fmt: skip

        with thread_team(self.n_jobs) as run:
            for step, penalty in enumerate(penalties):
                favourite = int(np.argmax(relevance - penalty * redundancy))
                catch_up(step, -np.inf, slice(favourite, favourite + 1))
                run(partial(catch_up, step, scores[favourite]), pieces)
                picks[step] = first_best(scores)
                relevance[picks[step]] = -np.inf
        return picks, closest, closest_bits


def _snap(bits: np.ndarray) -> np.ndarray:
    bits[bits < 1e-13] = 0
    return bits


@kernel
def _joint_entropy(
    a: np.ndarray,
    b: np.ndarray,
    a_levels: int,
    b_levels: int,
    k_log_k: np.ndarray,
    cells: np.ndarray,
    places: np.ndarray,
) -> int:
    """n H(a, b) in the units of `k_log_k`. `cells` must be all zero, and is left so."""
    n_cells = a_levels * b_levels
    # Counts into one cell wait for each other, so long columns take turns on four tables.
    last_table = 3 if 32 * n_cells <= min(len(a), len(cells)) else 0
    for start in range(0, len(a), len(places)):
        some_a, some_b = a[start : start + len(places)], b[start : start + len(places)]
        for i in range(len(some_a)):
            places[i] = some_a[i] * b_levels + some_b[i] + (i & last_table) * n_cells
        for i in range(len(some_a)):
            cells[places[i]] += np.uint32(1)
    for table in range(1, last_table + 1):
        extra = cells[table * n_cells :]
        for cell in range(n_cells):
            cells[cell] += extra[cell]
            extra[cell] = 0
    total = k_log_k[len(a)]
    for cell in range(n_cells):
        total -= k_log_k[cells[cell]]
        cells[cell] = 0
    return total


@kernel
def _count_with_labels(
    codes: np.ndarray,
    n_levels: np.ndarray,
    k_log_k: np.ndarray,
    labels: np.ndarray,
    own: np.ndarray,
    joint: np.ndarray,
) -> None:
    n_classes = 0
    for label in labels:
        n_classes = max(n_classes, label + 1)
    cells = np.zeros(256 * n_classes, np.uint32)
    for j in range(len(codes)):
        column = codes[j]
        for i in range(len(labels)):
            cells[np.uint64(column[i]) * np.uint64(n_classes) + np.uint64(labels[i])] += np.uint32(
                1
            )
        own[j] = joint[j] = k_log_k[len(labels)]
        for level in range(n_levels[j]):
            count = 0
            for cell in range(level * n_classes, (level + 1) * n_classes):
                count += cells[cell]
                joint[j] -= k_log_k[cells[cell]]
                cells[cell] = 0
            own[j] -= k_log_k[count]


@kernel
def _count_shared(
    codes: np.ndarray,
    n_levels: np.ndarray,
    k_log_k: np.ndarray,
    own: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    out: np.ndarray,
) -> None:
    cells, places = np.zeros(256 * 256, np.uint32), np.empty(2048, np.uint16)
    for c in range(len(columns)):
        for r in range(len(rows)):
            i, j = rows[r], columns[c]
            joint = _joint_entropy(
                codes[i], codes[j], n_levels[i], n_levels[j], k_log_k, cells, places
            )
            out[c, r] = own[i] + own[j] - joint


@kernel
def _catch_up(
    codes: np.ndarray,
    n_levels: np.ndarray,
    k_log_k: np.ndarray,
    own: np.ndarray,
    bit: float,
    picks: np.ndarray,
    penalty: float,
    start: int,
    stop: int,
    to_beat: float,
    slack: float,
    relevance: np.ndarray,
    redundancy: np.ndarray,
    n_counted: np.ndarray,
    closest: np.ndarray,
    closest_bits: np.ndarray,
    scores: np.ndarray,
) -> None:
    cells, places = np.zeros(256 * 256, np.uint32), np.empty(2048, np.uint16)
    for j in range(start, stop):
        score = relevance[j] - penalty * redundancy[j]
        while n_counted[j] < len(picks) and score >= to_beat - slack:
            i = picks[n_counted[j]]
            joint = _joint_entropy(
                codes[i], codes[j], n_levels[i], n_levels[j], k_log_k, cells, places
            )
            bits = (own[i] + own[j] - joint) / bit
            if bits > closest_bits[j]:
                closest[j], closest_bits[j] = i, bits
            redundancy[j] += bits
            n_counted[j] += 1
            score = relevance[j] - penalty * redundancy[j]
        scores[j] = score
        to_beat = max(to_beat, score)
