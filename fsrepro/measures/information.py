"""Entropy and mutual information of binned columns, in bits, by counting."""

from functools import partial
from typing import Any

import numpy as np

from fsrepro.jit import kernel
from fsrepro.measures.binning import bin_columns
from fsrepro.measures.ties import TOLERANCE, first_best
from fsrepro.tabular.table import Table
from fsrepro.threads import spans, thread_each, thread_team

NO_MORE_THAN_CHANCE = 1e-6
_CELLS_PER_PIECE = 1_000_000
_NEIGHBOURS = 8  # Columns that catch up together, so that they can share passes over the rows.


class Information:
    """Plug-in information measures of a table's columns, with each other and with the labels.

    With `n_bins="auto"` the bins follow the rows, and what chance would give is subtracted from
    each mutual information. `keep` is as in `bin_columns`.

    Sums of k log k are kept as integers, so they do not depend on the order of the levels.
    """

    def __init__(
        self,
        table: Table,
        labels: np.ndarray,
        n_bins: int | str = 10,
        binning: str = "quantile",
        n_jobs: int | None = None,
        keep: int = 0,
    ) -> None:
        n_rows, self.n_columns, self.n_jobs = table.n_rows, table.n_columns, n_jobs
        self._corrected = n_bins == "auto"
        n_bins = bins_for(n_rows, root=3) if self._corrected else int(n_bins)
        codes, n_levels = bin_columns(table, n_bins, binning, n_jobs, keep)
        counts = np.arange(n_rows + 1.0)
        k_log_k = counts * np.log2(np.maximum(counts, 1))
        scale = 2.0**60 / k_log_k[-1]
        k_log_k = (k_log_k * scale).astype(np.int64)
        self.bit = scale * n_rows
        self.counted = (codes, n_levels, k_log_k)
        self.piece_size = _CELLS_PER_PIECE // (n_rows + 100)  # A pair also has cells to sum.

        self._own, joint = np.empty((2, self.n_columns), dtype=np.int64)
        thread_each(
            lambda span: _count_with_labels(
                codes[span], n_levels[span], k_log_k, labels, self._own[span], joint[span]
            ),
            spans(self.n_columns, max(4, self.piece_size)),
            n_jobs,
        )
        class_own = k_log_k[-1] - k_log_k[np.bincount(labels)].sum()
        self.entropy = self._own / self.bit
        self.class_entropy = class_own / self.bit
        self.relevance = _snap((self._own + class_own - joint) / self.bit)
        # Their products are degrees of freedom per row. Zeros leave the plug-in values as they are.
        self._freedom = (n_levels - 1) * (self._corrected / n_rows**0.5)
        if self._corrected:
            freedom = self._freedom * labels.max() / n_rows**0.5
            least = np.minimum(self.entropy, self.class_entropy)
            self.relevance = beyond_chance(self.relevance, freedom, least)

    def shared(self, rows: np.ndarray, columns: np.ndarray, plug_in: bool = False) -> np.ndarray:
        """I(i; j) for the columns i in `rows` and j in `columns`. `plug_in` leaves chance in."""
        shared = np.empty((len(columns), len(rows)), dtype=np.int64)
        thread_each(
            lambda span: _count_shared(*self.counted, self._own, rows, columns[span], shared[span]),
            spans(len(columns), max(2, self.piece_size // len(rows))),
            self.n_jobs,
        )
        bits = _snap(shared.T / self.bit)
        if plug_in or not self._corrected:
            return bits
        least = np.minimum(self.entropy[rows, None], self.entropy[columns])
        return beyond_chance(bits, self._freedom[rows, None] * self._freedom[columns], least)

    def target_uncertainty(self) -> np.ndarray:
        """Each column's symmetric uncertainty with the labels."""
        return 2 * self.relevance / (self.entropy + self.class_entropy)

    def uncertainty(
        self, rows: np.ndarray, columns: np.ndarray, plug_in: bool = False
    ) -> np.ndarray:
        """Symmetric uncertainty, 2 I(i; j) / (H(i) + H(j))."""
        shared = self.shared(rows, columns, plug_in)
        return 2 * shared / (self.entropy[rows, None] + self.entropy[columns])

    def greedy(self, penalties: np.ndarray) -> tuple[np.ndarray, ...]:
        """At step t, pick the column with the best `relevance - penalties[t] * redundancy`.

        Redundancy, the sum of I with the picks, only grows. A stale sum therefore bounds the
        score, and a column is brought up to date only while it could still win.
        Returns the picks, their redundancy when picked and, per column, the closest pick among
        those counted and the bits shared with it.
        """
        m = self.n_columns
        picks = np.empty(len(penalties), dtype=np.intp)
        relevance, scores = self.relevance.copy(), np.empty(m)
        n_counted, closest = np.zeros(m, dtype=np.intp), np.full(m, -1)
        redundancy, closest_bits = np.zeros((2, m))
        state = (relevance, redundancy, n_counted, closest, closest_bits, scores)
        pieces = spans(m, max(_NEIGHBOURS, self.piece_size))

        def catch_up(step: int, to_beat: float, span: slice) -> None:
            _catch_up(
                *self.counted, self._own, self.bit, self._freedom, picks[:step],
                penalties[step], span.start, span.stop, to_beat, TOLERANCE * 10, *state,
            )  # fmt: skip

        with thread_team(self.n_jobs) as team:
            for step, penalty in enumerate(penalties):
                favourite = int(np.argmax(relevance - penalty * redundancy))
                catch_up(step, -np.inf, slice(favourite, favourite + 1))
                list(team(partial(catch_up, step, scores[favourite]), pieces))
                picks[step] = first_best(scores)
                relevance[picks[step]] = -np.inf
        return picks, redundancy[picks], closest, closest_bits


def bins_for(n_rows: int, root: int) -> int:
    """From 3 to 10 bins, by a root of the rows: the third for a column, the fourth for a pair."""
    return min(max(int(n_rows ** (1 / root) + 1e-9), 3), 10)


def beyond_chance(bits: Any, freedom: Any, least_entropy: Any) -> Any:
    """Mutual information less its mean for unrelated columns, given degrees of freedom per row.

    With well-filled cells that mean is Miller and Madow's freedom / (2 ln 2), and with nearly
    empty ones log2(freedom). The formula joins the two. Its cap saves a perfect predictor from
    being corrected away, and the floor keeps in order the columns that tell nothing.
    """
    chance = np.log2(1 + freedom * (freedom + 0.5) / (freedom + 1))
    return np.maximum(bits - np.minimum(chance, 0.8 * least_entropy), bits * NO_MORE_THAN_CHANCE)


_beyond_chance = kernel(beyond_chance)


def merit(relevance: np.ndarray, redundancy: np.ndarray, size: np.ndarray | int) -> np.ndarray:
    """Hall's merit, from the summed correlations with the target and over pairs of members."""
    return relevance / np.sqrt(size + 2 * redundancy)


def _snap(bits: np.ndarray) -> np.ndarray:
    bits[bits < 1e-13] = 0
    return bits


@kernel
def _count_against(
    codes: np.ndarray,
    n_levels: np.ndarray,
    k_log_k: np.ndarray,
    anchor: int,
    others: np.ndarray,
    cells: np.ndarray,
    places: np.ndarray,
    joint: np.ndarray,
) -> None:
    """n H(anchor, other) in the units of `k_log_k`. `cells` must be all zero, and is left so.

    Long columns are counted two at a time: a three-way table holds both two-way ones.
    """
    n_rows, width, at = codes.shape[1], n_levels[anchor], 0
    while at < len(others):
        one, two = others[at], others[min(at + 1, len(others) - 1)]
        layer = width * n_levels[one]
        both = at + 1 < len(others) and layer * n_levels[two] <= min(n_rows // 2, 8192)
        stride = layer * both
        for start in range(0, n_rows, len(places)):
            count, first = min(len(places), n_rows - start), np.uint64(start)
            for i in range(count):
                row = first + np.uint64(i)
                places[i] = codes[two, row] * stride + codes[one, row] * width + codes[anchor, row]
            for i in range(count):
                cells[places[i]] += np.uint32(1)
        joint[at] = joint[at + both] = k_log_k[n_rows]
        if both:
            for level in range(n_levels[two]):
                for column in range(level * layer, level * layer + width):
                    total = np.uint32(0)
                    for below in range(n_levels[one]):
                        total += cells[np.uint64(column + below * width)]
                    joint[at + 1] -= k_log_k[total]
                for cell in range(layer if level else 0):
                    cells[np.uint64(cell)] += cells[np.uint64(level * layer + cell)]
                    cells[np.uint64(level * layer + cell)] = 0
        entropy = joint[at]
        for cell in range(layer):
            entropy -= k_log_k[cells[cell]]
            cells[cell] = 0
        joint[at] = entropy
        at += 1 + both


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
            cells[np.uint64(column[i] * n_classes + labels[i])] += np.uint32(1)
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
    joint = np.empty(len(columns), np.int64)
    for r, i in enumerate(rows):
        _count_against(codes, n_levels, k_log_k, i, columns, cells, places, joint)
        for c, j in enumerate(columns):
            out[c, r] = own[i] + own[j] - joint[c]


@kernel
def _catch_up(
    codes: np.ndarray,
    n_levels: np.ndarray,
    k_log_k: np.ndarray,
    own: np.ndarray,
    bit: float,
    freedom: np.ndarray,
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
    due, joint = np.empty(_NEIGHBOURS, np.int64), np.empty(_NEIGHBOURS, np.int64)
    while start < stop:
        n_due, behind = 0, len(picks)  # Of the neighbours that could win, those furthest behind.
        for j in range(start, min(start + _NEIGHBOURS, stop)):
            scores[j] = relevance[j] - penalty * redundancy[j]
            if n_counted[j] == len(picks):
                to_beat = max(to_beat, scores[j])
            elif scores[j] >= to_beat - slack and n_counted[j] <= behind:
                n_due, behind = n_due * (n_counted[j] == behind) + 1, n_counted[j]
                due[n_due - 1] = j
        if n_due == 0:
            start += _NEIGHBOURS
            continue
        i = picks[behind]
        _count_against(codes, n_levels, k_log_k, i, due[:n_due], cells, places, joint)
        for d in range(n_due):
            j = due[d]
            bits = (own[i] + own[j] - joint[d]) / bit
            if freedom[j]:
                bits = _beyond_chance(bits, freedom[i] * freedom[j], min(own[i], own[j]) / bit)
            if bits > closest_bits[j]:
                closest[j], closest_bits[j] = i, bits
            redundancy[j] += bits
            n_counted[j] += 1
