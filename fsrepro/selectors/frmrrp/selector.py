"""fRMRRP: filter redundancy, maximise relevance, and penalise size gently."""

from collections.abc import Callable
from math import sqrt
from typing import Any

import numpy as np

from fsrepro.measures.design import Association
from fsrepro.measures.information import Information
from fsrepro.measures.subset_fitness import FRMRRPFitness
from fsrepro.selectors.frmrrp.optimum import best_subset
from fsrepro.selectors.genetic import EvolvingSelector
from fsrepro.tabular.options import TooLargeError, check_choice, check_number
from fsrepro.tabular.table import Table

MAX_COLUMNS = 40_000  # Two copies of a bit per pair of columns: 400 MB.
_MEASURES = ("|r|", "correlation ratio", "Cramér's V")  # By how many of the two are nominal.


class FRMRRP(EvolvingSelector):
    """The subset with the best fRMRRP score (Goswami et al., 2015). It chooses its own size.

    A subset of k columns, no two associated above `c`, scores the sum of `a`·I + `b`·E divided by
    `f(k)`. I is information with the class and E is entropy, each min-max scaled over the columns.

    `solver="auto"` finds the exact optimum within a fixed effort; past that it returns the best
    subset met, and `optimal_` is False. `solver="ga"` is the paper's genetic algorithm, which
    alone reads `population_size` (None: ten per column), `n_generations`, `crossover`, `mutation`
    and `random_state`, and also leaves `history_` and `tied_subsets_`.

    After `fit`: `fitness_`, `optimal_` and each column's `weights_`, a·I + b·E.
    """

    def __init__(
        self,
        *,
        a: float = 0.75,
        b: float = 0.25,
        c: float = 0.8,
        f: Callable[[int], float] = sqrt,
        solver: str = "auto",
        population_size: int | None = None,
        n_generations: int = 200,
        crossover: float = 0.7,
        mutation: float = 0.05,
        categorical_features: Any = None,
        n_bins: int = 10,
        binning: str = "uniform",
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.a = a
        self.b = b
        self.c = c
        self.f = f
        self.solver = solver
        self.population_size = population_size
        self.n_generations = n_generations
        self.crossover = crossover
        self.mutation = mutation
        self.categorical_features = categorical_features
        self.n_bins = n_bins
        self.binning = binning
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _check_options(self) -> None:
        super()._check_options()
        check_choice(self.solver, "solver", ["auto", "ga"])
        check_number(self.a, "a", 0, 1000)
        check_number(self.b, "b", 0, 1000)
        check_number(self.c, "c", 0, 1)
        if self.a == self.b == 0:
            raise ValueError("a and b are both 0, so every subset would score 0.")
        if not callable(self.f):
            raise ValueError(f"f must be a function of the subset size, not {self.f!r}.")

    def _fit(self, table: Table, labels: np.ndarray) -> np.ndarray:
        m = table.n_columns
        if self.solver == "ga":
            size = self._checked_population(m, 'Use solver="auto", which needs no population.')
        elif m > MAX_COLUMNS:
            raise TooLargeError(
                f"FRMRRP compares every pair of columns and takes at most {MAX_COLUMNS:,}, not "
                f"{m:,}. Shortlist them first, with FisherScore or MRMR."
            )
        information = Information(table, labels, self.n_bins, self.binning, self.n_jobs)
        association = Association(table, self.n_jobs)
        fitness = FRMRRPFitness(information, association, self.a, self.b, self.c, self.f)
        if self.solver == "ga":
            chosen = np.flatnonzero(fitness.filter(self._evolve(fitness, m, size)))
            self.optimal_ = False
        else:
            chosen, self.optimal_ = best_subset(fitness)
        self.fitness_ = float(fitness.weights[chosen].sum() / fitness.penalty[len(chosen)])
        self._usable_scores = fitness.weights
        self.weights_ = self._spread(fitness.weights, 0.0)
        self._rivals = _rivals(table, association, fitness.conflicts, chosen)
        return self._mask(chosen)

    def _reasons(self) -> list[str]:
        reasons = []
        for column, weight in enumerate(self._usable_scores):
            if self.support_[self._usable[column]]:
                reasons.append(f"weight {weight:.3f}, and close to no other kept column")
            elif column in self._rivals:
                rival, measure, strength = self._rivals[column]
                reasons.append(f"{measure} = {strength:.2f} with {self._name(rival)}")
            elif self.optimal_:
                reasons.append(f"weight {weight:.3f} does not pay for a larger subset")
            else:
                reasons.append(f"weight {weight:.3f}, not in the best subset found")
        return reasons


def _rivals(
    table: Table, association: Association, conflicts: np.ndarray, chosen: np.ndarray
) -> dict[int, tuple[int, str, float]]:
    """For each column that a chosen one rules out: that one, the measure, and its value."""
    rivals: dict[int, tuple[int, str, float]] = {}
    for kept in chosen[conflicts.max(axis=1)[chosen] > 0].tolist():
        columns = np.flatnonzero(np.unpackbits(conflicts[kept], bitorder="little"))
        squared = association.squared(slice(kept, kept + 1), slice(columns[0], columns[-1] + 1))
        strengths = np.sqrt(squared[0, columns - columns[0]]).round(9)
        kinds = table.nominal[columns].astype(int) + int(table.nominal[kept])
        for column, kind, strength in zip(columns.tolist(), kinds, strengths.tolist(), strict=True):
            if column not in rivals or strength > rivals[column][2]:
                rivals[column] = (kept, _MEASURES[kind], strength)
    return rivals
