"""The subset with the highest fRMRRP score, and whether that is proved."""

import numpy as np

from fsrepro.measures.subset_fitness import FRMRRPFitness
from fsrepro.measures.ties import best_first, first_best
from fsrepro.selectors.frmrrp.annealing import anneal
from fsrepro.selectors.frmrrp.independent_set import Graph, OutOfEffortError, members
from fsrepro.threads import spans

_EFFORT = 15_000_000  # Set operations on a small graph: a few seconds.
_MOST_ROUNDS = 40


def best_subset(fitness: FRMRRPFitness) -> tuple[np.ndarray, bool]:
    """Columns that maximise (sum of weights) / f(k) with no two in conflict.

    Let W(k) be the heaviest such k columns. Charging a price λ per column turns the search into a
    heaviest independent set, whose value V proves W(k) ≤ V + λk for every k. Prices are tried
    until those bounds leave no size that could beat the best subset met. For a concave f they
    always come to that, since the optimum lies on W's concave hull. If the effort runs out
    first, annealing improves the best subset met.
    """
    order = best_first(fitness.weights)
    weights = fitness.whole_weights[order]
    everything = (1 << len(order)) - 1
    # Operations on wider integers cost more.
    graph = Graph(_neighbours(fitness.conflicts, order), _EFFORT * 3000 // (3000 + len(order)))

    ceiling = np.cumsum(weights[list(graph.clique_leaders(everything))]).astype(float)
    sizes = np.arange(1, len(ceiling) + 1)
    penalty = fitness.penalty[sizes]
    best, best_score = [0], -np.inf
    hull = {1: int(weights[0])}  # Sizes at which W is known.
    prices: list[int] = []
    found = list(members(graph.greedy()))
    for _ in range(_MOST_ROUNDS):
        scores = np.cumsum(weights[found]) / penalty[: len(found)]
        size = first_best(scores) + 1
        if (scores[size - 1], -size) > (best_score, -len(best)):
            best, best_score = found[:size], scores[size - 1]
        hopeful = first_best(ceiling / penalty) + 1
        if ceiling[hopeful - 1] / penalty[hopeful - 1] <= best_score * (1 + 1e-9):
            return order[best], True
        price = _next_price(hull, hopeful, prices, weights[found[size - 1]])
        if price in prices:
            break
        prices.append(price)
        try:
            gains = (weights[weights > price] - price).tolist()
            found = list(members(graph.heaviest(gains))) or [0]
        except OutOfEffortError:
            break
        hull[len(found)] = int(weights[found].sum())
        ceiling = np.minimum(ceiling, hull[len(found)] + price * (sizes - len(found)))
    return anneal(fitness, order[best]), False


def _next_price(hull: dict[int, int], size: int, tried: list[int], first_guess: int) -> int:
    """The slope of the hull across `size`. High prices come first: they leave fewer columns."""
    left = max(k for k in hull if k <= size)
    right = min((k for k in hull if k > size), default=None)
    if right is not None:
        return max(0, (hull[right] - hull[left]) // (right - left))
    if not tried:
        return int(first_guess)
    return min(tried) * 4 // 5 if len(tried) < 8 else 0


def _neighbours(conflicts: np.ndarray, order: np.ndarray) -> list[int]:
    """Each column's conflicts as an integer of bits, renumbered by `order`."""
    neighbours = [0] * len(order)
    joined = np.flatnonzero(conflicts.max(axis=1)[order])
    for span in spans(len(joined), 64):
        rows = np.unpackbits(conflicts[order[joined[span]]], axis=1, bitorder="little")
        packed = np.packbits(rows.take(order, axis=1), axis=1, bitorder="little")
        for vertex, row in zip(joined[span], packed, strict=True):
            neighbours[vertex] = int.from_bytes(row.tobytes(), "little")
    return neighbours
