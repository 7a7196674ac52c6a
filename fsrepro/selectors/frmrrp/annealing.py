"""A good fRMRRP subset, for when the best one cannot be proved in time."""

import numpy as np

from fsrepro.jit import kernel
from fsrepro.measures.subset_fitness import FRMRRPFitness

_WORK_PER_COLUMN = 100_000
_STAGES = 100
# The largest loss accepted at first, as a share of a typical member's weight.
_FIRST_ALLOWANCE = 0.7


def anneal(fitness: FRMRRPFitness, start: np.ndarray) -> np.ndarray:
    """Improve the columns `start` by swaps, accepting ever smaller losses on the way."""
    weights = fitness.whole_weights
    chosen = np.zeros(len(weights), dtype=bool)
    chosen[start] = True
    allowances = np.linspace(_FIRST_ALLOWANCE * weights[start].mean(), 0, _STAGES)
    work = _WORK_PER_COLUMN * min(len(weights), 10_000) // _STAGES
    draws = np.random.default_rng(0).random(1_000_003)  # A prime, so that pairs do not recur.
    _anneal(fitness.conflicts, weights, fitness.penalty, allowances, work, draws, chosen)
    return np.flatnonzero(chosen)


@kernel
def _anneal(
    conflicts: np.ndarray,
    weights: np.ndarray,
    penalty: np.ndarray,
    allowances: np.ndarray,
    work: int,
    draws: np.ndarray,
    best: np.ndarray,
) -> None:
    """A move drops a member, or adds a column and evicts the members that conflict with it."""
    m = len(weights)
    chosen = np.zeros(m, np.bool_)
    rivals = np.zeros((m, 2), np.int64)  # Weight and number of the members in conflict with each.
    evicted, scratch = np.empty(m, np.int64), np.empty(m, np.int64)
    total = size = turn = 0
    for column in range(m):
        if best[column]:
            _toggle(conflicts, weights, column, chosen, rivals, scratch)
            total, size = total + weights[column], size + 1
    best_score = total / penalty[size]
    for allowance in allowances:
        left = work
        while left > 0:
            column = int(draws[turn] * m)
            turn = (turn + 2) % len(draws)
            left -= 4
            if chosen[column]:
                new_total, new_size = total - weights[column], size - 1
            else:
                new_total = total + weights[column] - rivals[column, 0]
                new_size = size + 1 - rivals[column, 1]
            loss = total - new_total * penalty[size] / penalty[new_size]
            if new_size == 0 or loss > allowance * draws[turn - 1] ** 3:
                continue
            for rival in evicted[: _list_conflicts(conflicts[column], evicted)]:
                if chosen[rival]:
                    left -= _toggle(conflicts, weights, rival, chosen, rivals, scratch)
            left -= 2 * _toggle(conflicts, weights, column, chosen, rivals, scratch)
            total, size = new_total, new_size
            if total / penalty[size] > best_score:
                best_score = total / penalty[size]
                for j in range(m):
                    best[j] = chosen[j]


@kernel
def _toggle(
    conflicts: np.ndarray,
    weights: np.ndarray,
    column: int,
    chosen: np.ndarray,
    rivals: np.ndarray,
    scratch: np.ndarray,
) -> int:
    """Add or drop `column`, and return the work that took."""
    sign = -1 if chosen[column] else 1
    chosen[column] = sign > 0
    count = _list_conflicts(conflicts[column], scratch)
    for other in scratch[:count]:
        rivals[other, 0] += sign * weights[column]
        rivals[other, 1] += sign
    return 4 * count + conflicts.shape[1] // 8


@kernel
def _list_conflicts(row: np.ndarray, out: np.ndarray) -> int:
    count = 0
    for index, word in enumerate(row.view(np.uint64)):
        for byte in range(8 * index, 8 * index + 8 * (word != 0)):
            bits, column = row[byte], 8 * byte
            while bits:
                out[count] = column
                count += bits & 1
                bits, column = bits >> 1, column + 1
    return count
