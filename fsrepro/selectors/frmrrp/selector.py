"""fRMRRP: filter redundancy, maximise relevance, and penalise size gently."""

from collections.abc import Callable
from math import sqrt

import numpy as np

from fsrepro.measures.design import Association
from fsrepro.measures.information import Information
from fsrepro.measures.subset_fitness import FRMRRPFitness
from fsrepro.selectors.frmrrp.optimum import best_subset
from fsrepro.selectors.genetic import EvolvingSelector
from fsrepro.tabular.options import TooLargeError, choice, number, with_options
from fsrepro.tabular.table import Table

MAX_COLUMNS = 40_000  # Two copies of a bit per pair of columns: 400 MB.
_MEASURES = ("|r|", "correlation ratio", "Cramér's V")  # By how many of the two are nominal.


@with_options
class FRMRRP(EvolvingSelector):
    """The subset with the best fRMRRP score. It chooses its own size.

    A subset of k columns, no two associated above `c`, scores the sum of `a`·I + `b`·E divided by
    `f(k)`. I is information with the target and E is entropy, each min-max scaled over the columns.

    Parameters
    ----------
    a, b : float, default=0.75 and 0.25
        The weights of information and of entropy. Noise has entropy too; `b=0` ends its reward.
    c : float, default=0.8
        Of two columns associated more strongly than this, only one counts.
    f : callable, default=math.sqrt
        The penalty for a subset's size.
    solver : {"auto", "ga"}, default="auto"
        "auto" finds the exact optimum within a fixed effort, and past that the best subset met.
        "ga" is the paper's genetic algorithm, which alone reads the next four options. Its last
        step is a vote among tied subsets, which can keep two columns associated above `c`.
    population_size : int, optional
        Individuals in each generation. By default ten for each column.
    n_generations : int, default=200
        Generations to run.
    crossover : float, default=0.7
        The chance that two parents are crossed.
    mutation : float, default=0.05
        The chance that a bit is flipped.
    clip_outliers : bool, default=True
        Move values that lie far from all the others next to the rest, so that a wrong cell cannot
        decide a column's bins and correlations. The paper does not.
    task : {"auto", "classification", "regression"}, default="auto"
        Whether `y` holds classes or quantities. Quantities are cut into bins of equal counts.
    categorical_features : list or mask, optional
        Numeric columns to treat as nominal, by name or position.
    n_bins : int, default=10
        Bins for each numeric column.
    binning : {"uniform", "quantile"}, default="uniform"
        Bins of equal width, or of equal counts.
    random_state : int, RandomState or None, default=0
        Seeds the genetic algorithm.
    n_jobs : int, optional
        Threads to use; -1 for all. The result does not depend on it.

    Attributes
    ----------
    support_ : ndarray of bool
        The kept columns.
    fitness_ : float
        Their score.
    optimal_ : bool
        Whether no subset can score higher. Never claimed for `solver="ga"`, which alone sets
        `history_` and `tied_subsets_`.
    weights_ : ndarray of float
        Each column's a·I + b·E.
    history_ : pandas.DataFrame
        The best and the mean fitness in each generation.
    tied_subsets_ : ndarray of bool, of shape (subsets, columns)
        The distinct best subsets of the last generation. A column in over half of them is kept.
    task_ : str
        "classification" or "regression".

    References
    ----------
    S. Goswami, S. Saha, S. Chakravorty, A. Chakrabarti and B. Chakraborty. A New Evaluation
    Measure for Feature Subset Selection with Genetic Algorithm. IJISA 7(10), 2015.

    Examples
    --------
    >>> from fsrepro import FRMRRP, load_dataset
    >>> selector = FRMRRP().fit(*load_dataset("wine"))
    >>> selector.get_support(indices=True).tolist(), selector.optimal_
    ([0, 1, 6, 7, 9, 10, 11, 12], True)
    """

    a: float = number(0.75, 0, 1000)
    b: float = number(0.25, 0, 1000)
    c: float = number(0.8, 0, 1)
    f: Callable[[int], float] = sqrt
    solver: str = choice("auto", "ga")
    clip_outliers: bool = True

    def _check_options(self) -> None:
        super()._check_options()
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
            vote = self._evolve(fitness, m, size)
            chosen, counted = np.flatnonzero(vote), np.flatnonzero(fitness.filter(vote))
            self.optimal_ = False
        else:
            chosen, self.optimal_ = best_subset(fitness)
            counted = chosen
        self.fitness_ = float(fitness.weights[counted].sum() / fitness.penalty[len(counted)])
        self._usable_scores = fitness.weights
        self.weights_ = self._spread(fitness.weights, 0.0)
        self._rivals = _rivals(table, association, fitness.conflicts, chosen)
        return self._mask(chosen)

    def _reasons(self) -> list[str]:
        reasons = []
        for column, weight in enumerate(self._usable_scores):
            kept = self.support_[self._usable[column]]
            if column in self._rivals:
                rival, measure, strength = self._rivals[column]
                closeness = f"{measure} = {strength:.2f} with {self._name(rival)}"
                reasons.append(f"won the vote, though {closeness}" if kept else closeness)
            elif kept:
                reasons.append(f"weight {weight:.3f}, and close to no other kept column")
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
