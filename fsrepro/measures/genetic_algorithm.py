"""The genetic algorithm of the fRMRRP paper, for any fitness of bit strings."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from fsrepro.jit import kernel
from fsrepro.measures.ties import TOLERANCE

# Scores a whole (individuals, columns) boolean population. An empty subset scores -inf.
type Fitness = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Evolution:
    """The best and mean fitness of each generation, and the last one's distinct best subsets."""

    best: np.ndarray
    mean: np.ndarray
    winners: np.ndarray


def majority_vote(subsets: np.ndarray) -> np.ndarray:
    """The columns that are in more than half of some tied subsets (the paper's Table 3)."""
    return 2 * np.count_nonzero(subsets, axis=0) > len(subsets)


def evolve(
    fitness: Fitness,
    n_genes: int,
    rng: np.random.Generator,
    *,
    population_size: int,
    n_generations: int = 200,
    crossover: float = 0.7,
    mutation: float = 0.05,
    elitism: float = 0.05,
) -> Evolution:
    """Roulette selection, one-point crossover and a chance of `mutation` per bit.

    The best `elitism` share of each generation, and at least one, passes on unchanged.
    """
    n_elite = max(1, round(elitism * population_size))
    population = rng.integers(0, 2, (population_size, n_genes), dtype=bool)
    population[~population.any(axis=1), rng.integers(n_genes)] = True
    children = np.empty_like(population)
    history = np.empty((n_generations, 2))
    # Drawing the gaps between flipped bits takes one draw per flip, not one per bit.
    flips = mutation * population.size
    n_words = int(flips + 10 * flips**0.5 + 20) // 4 if mutation else 0
    gaps = _gap_quantiles(mutation)
    for generation in range(n_generations):
        scores = fitness(population)
        bar = np.partition(scores, -n_elite)[-n_elite]
        spins = rng.random((population_size, 2))
        draws = rng.bit_generator.random_raw(n_words).view(np.uint16)
        _breed(
            population, scores, bar, n_elite, spins, float(crossover), gaps, draws,
            children, history[generation],
        )  # fmt: skip
        population, children = children, population
    winners = np.unique(children[scores >= scores.max() - TOLERANCE], axis=0)
    return Evolution(history[:, 0], history[:, 1], winners)


@lru_cache(maxsize=4)
def _gap_quantiles(mutation: float) -> np.ndarray:
    """The geometric distribution of the step to the next flip, for each 16-bit random number."""
    with np.errstate(divide="ignore"):
        steps = np.log((np.arange(2**16) + 0.5) / 2**16) / np.log1p(-mutation)
    return 1 + np.minimum(np.abs(steps), 2**30).astype(np.int32)


@kernel
def _breed(
    parents: np.ndarray,
    scores: np.ndarray,
    bar: float,
    n_elite: int,
    spins: np.ndarray,
    crossover: float,
    gaps: np.ndarray,
    draws: np.ndarray,
    children: np.ndarray,
    summary: np.ndarray,
) -> None:
    """Fill `children`, and put the parents' best and mean score in `summary`."""
    size, n_genes = parents.shape
    best, floor, total, n_valid, n_above = -np.inf, 0.0, 0.0, 0, 0
    for score in scores:
        n_above += score > bar
        if score > -np.inf:
            best, floor = max(best, score), min(floor, score)
            total, n_valid = total + score, n_valid + 1
    summary[0], summary[1] = best, total / n_valid

    wheel, edge = np.empty(size), 0.0
    for i in range(size):  # A wheel has no negative slots, so negative scores shift them all.
        edge += max(scores[i] - floor, 0.0) + 1e-12
        wheel[i] = edge

    # Each child takes the genes before its cut from one parent, and the rest from the other.
    heads, tails, cuts = np.empty((3, size + 1), np.uint32)
    child, ties_left = 0, n_elite - n_above
    for i in range(size):
        if scores[i] > bar or (scores[i] == bar and ties_left > 0):
            ties_left -= scores[i] == bar
            heads[child], tails[child], cuts[child] = i, i, 0
            child += 1
    _spin(wheel, spins[n_elite::2].flatten(), heads[n_elite:])
    for child in range(n_elite, size, 2):
        tails[child], tails[child + 1] = heads[child + 1], heads[child]
        chance = spins[child - 1, 0]  # Below `crossover`, it is uniform and also places the cut.
        cut = 1 + int(min(chance / crossover, 1.0) * (n_genes - 1))
        cuts[child] = cuts[child + 1] = cut * (chance < crossover)
    _splice(parents, heads, tails, cuts, children)

    bits, position = children.reshape(-1), n_elite * n_genes - 1
    for draw in draws:
        position += gaps[draw]
        if position >= len(bits):
            break
        bits[np.uint64(position)] ^= True


@kernel
def _spin(wheel: np.ndarray, draws: np.ndarray, slots: np.ndarray) -> None:
    """Bisect for all the draws in step, so that none waits for memory or a mispredicted branch."""
    slots[:] = 0
    width, whole = len(wheel), wheel[-1]
    while width > 1:
        half = np.uint32(width // 2)
        for i in range(len(draws)):
            slots[i] += half * (
                wheel[np.uint64(slots[i] + half) - np.uint64(1)] <= draws[i] * whole
            )
        width -= width // 2


@kernel
def _splice(
    parents: np.ndarray, heads: np.ndarray, tails: np.ndarray, cuts: np.ndarray, out: np.ndarray
) -> None:
    n_genes = parents.shape[1]
    before = np.arange(2 * n_genes) < n_genes  # A window on this masks the genes before any cut.
    for child in range(len(out)):
        head, tail, start = heads[child], tails[child], np.uint64(n_genes - cuts[child])
        for gene in range(n_genes):
            early = before[start + np.uint64(gene)]
            out[child, gene] = (parents[head, gene] & early) | (parents[tail, gene] & ~early)
