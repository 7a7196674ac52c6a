"""The three subset scores of the fRMRRP paper. Each scores a whole population at once."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from fsrepro.jit import kernel
from fsrepro.measures.design import Association
from fsrepro.measures.information import Information, merit
from fsrepro.measures.ties import TOLERANCE, best_first
from fsrepro.threads import spans, thread_each

_TILE = 256  # A multiple of 8, so that tiles start on a byte.
_UNIT = 2.0**32


def _summable(values: np.ndarray) -> np.ndarray:
    """Round to multiples of 2⁻³², whose sums are exact: evolution would magnify any last bit."""
    return np.rint(values * _UNIT) / _UNIT


class PairwiseFitness:
    """The paper's Eq. 1 ("cfs") or Eq. 2 ("mrmr"), with mutual information as the correlation.

    Eq. 1 is Hall's merit. Eq. 2 is mean relevance, less the sum of I(i; j) over i ≠ j over k².
    """

    def __init__(self, information: Information, kind: str) -> None:
        self.kind, every = kind, np.arange(information.n_columns)
        self.relevance = _summable(information.relevance)
        self.shared = _summable(information.shared(every, every))
        np.fill_diagonal(self.shared, 0)

    def __call__(self, population: np.ndarray) -> np.ndarray:
        scores = np.empty(len(population))
        for span in spans(len(population), 1024):
            chosen = population[span].astype(float)
            k, total = np.maximum(chosen.sum(axis=1), 1), chosen @ self.relevance
            pairs = np.einsum("ij,ij->i", chosen @ self.shared, chosen)  # Each in both orders.
            cfs = self.kind == "cfs"
            scores[span] = merit(total, pairs / 2, k) if cfs else total / k - pairs / k**2
        return np.where(population.any(axis=1), scores, -np.inf)


class FRMRRPFitness:
    """The paper's Eq. 4: filter the subset, then sum a·I + b·E over it and divide by f(k).

    `conflicts` has a row of bits per column: those associated with it above c.
    `penalty[k]` is f(k).
    """

    def __init__(
        self,
        information: Information,
        association: Association,
        a: float,
        b: float,
        c: float,
        f: Callable[[int], float],
    ) -> None:
        m = information.n_columns
        self.weights = _summable(a * _unit(information.relevance) + b * _unit(information.entropy))
        self.whole_weights = (self.weights * _UNIT).astype(np.int64)
        self.penalty = np.array([1.0, *(f(k) for k in range(1, m + 1))], dtype=float)
        if not (np.isfinite(self.penalty) & (self.penalty > 0)).all():
            raise ValueError(f"f(k) must be positive and finite for every k from 1 to {m}.")
        self.conflicts = _conflict_bits(association, m, c, information.n_jobs)
        self._order = best_first(information.relevance)

    def filter(self, subset: np.ndarray) -> np.ndarray:
        """In falling relevance, drop each member that conflicts with one already kept."""
        return self._filter_and_score(subset[None])[0] == 1

    def __call__(self, population: np.ndarray) -> np.ndarray:
        return self._filter_and_score(population)[1]

    def _filter_and_score(self, population: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        genes = np.ascontiguousarray(population, dtype=bool).view(np.uint8)
        kept, scores = np.empty(len(self.weights), dtype=np.uint64), np.empty(len(genes))
        _filter(genes, *self._vetoes, self.whole_weights, self.penalty, kept, scores)
        return kept, scores

    @cached_property
    def _vetoes(self) -> tuple[np.ndarray, np.ndarray]:
        """Conflicting pairs as (stronger, weaker), by the weaker's falling relevance."""
        order = self._order
        joined = np.unpackbits(self.conflicts, axis=1, bitorder="little")[np.ix_(order, order)]
        weaker, stronger = np.nonzero(np.tril(joined))
        return order.astype(np.uint32)[stronger], order.astype(np.uint32)[weaker]


def _unit(values: np.ndarray) -> np.ndarray:
    """Min-max scale. Columns that are all equally good all get 1."""
    width = np.ptp(values)
    return (values - values.min()) / width if width > TOLERANCE else np.ones_like(values)


def _conflict_bits(association: Association, m: int, c: float, n_jobs: int | None) -> np.ndarray:
    bits = np.zeros((m, 8 * -(-m // 64)), dtype=np.uint8)  # Whole words, for quick scans.
    strips = spans(m, _TILE)

    def mark(rows: slice, columns: slice, tile: np.ndarray) -> None:
        packed = np.packbits(tile, axis=1, bitorder="little")
        bits[rows, columns.start // 8 : columns.start // 8 + packed.shape[1]] = packed

    def along(index: int) -> None:
        rows = strips[index]
        for columns in strips[index:]:
            tile = association.squared(rows, columns) > c * c + TOLERANCE
            if columns == rows:
                tile = np.triu(tile, 1)
                tile |= tile.T
            if tile.any():
                mark(rows, columns, tile)
                mark(columns, rows, np.ascontiguousarray(tile.T))

    thread_each(along, range(len(strips)), n_jobs)
    return bits


@kernel
def _filter(
    genes: np.ndarray,
    stronger: np.ndarray,
    weaker: np.ndarray,
    weights: np.ndarray,
    penalty: np.ndarray,
    kept: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Filter 64 individuals at a time: `kept` has a word per column, with a bit for each."""
    for first in range(0, len(genes), 64):
        count = min(64, len(genes) - first)
        kept[:] = 0
        for bit in range(count):
            for j in range(len(kept)):
                kept[j] |= np.uint64(genes[np.uint64(first + bit), j]) << np.uint64(bit)
        for pair in range(len(weaker)):
            kept[weaker[pair]] &= ~kept[stronger[pair]]
        for bit in range(count):
            total = size = np.int64(0)
            for j in range(len(kept)):
                member = np.int64(kept[j] >> np.uint64(bit) & np.uint64(1))
                total += weights[j] & -member
                size += member
            scores[first + bit] = total / _UNIT / penalty[size] if size else -np.inf
