"""Selectors that search subsets with the fRMRRP paper's genetic algorithm."""

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state

from fsrepro.measures.genetic_algorithm import Fitness, evolve, majority_vote
from fsrepro.measures.information import Information
from fsrepro.measures.subset_fitness import PairwiseFitness
from fsrepro.selectors.base import Selector
from fsrepro.tabular.options import TooLargeError, choice, number, with_options
from fsrepro.tabular.table import Table

MAX_GENES = 40_000_000  # In a population: the paper's 10m individuals reach this at 2,000 columns.
MAX_COLUMNS = 5000


@with_options
class EvolvingSelector(Selector):
    """Holds the algorithm's options, and leaves `history_` and `tied_subsets_` after a search."""

    population_size: int | None = number(None, 2, whole=True)
    n_generations: int = number(200, 1, whole=True)
    crossover: float = number(0.7, 0, 1)
    mutation: float = number(0.05, 0, 1)
    task: str = "auto"
    n_bins: int = 10
    binning: str = "uniform"
    random_state: int | np.random.RandomState | None = 0

    def _checked_population(self, n_columns: int, remedy: str) -> int:
        size = self.population_size or 10 * n_columns
        if size * n_columns > MAX_GENES or n_columns > MAX_COLUMNS:
            raise TooLargeError(
                f"The genetic algorithm takes at most {MAX_COLUMNS:,} columns and {MAX_GENES:,} "
                f"genes, and would need {size:,} individuals of {n_columns:,} columns. {remedy}"
            )
        return size

    def _evolve(self, fitness: Fitness, n_columns: int, population_size: int) -> np.ndarray:
        """The mask of usable columns that the tied best subsets vote for."""
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        evolution = evolve(
            fitness,
            n_columns,
            np.random.default_rng(seed),
            population_size=population_size,
            n_generations=self.n_generations,
            crossover=self.crossover,
            mutation=self.mutation,
        )
        generations = pd.RangeIndex(1, self.n_generations + 1, name="generation")
        self.history_ = pd.DataFrame({"best": evolution.best, "mean": evolution.mean}, generations)
        self.tied_subsets_ = np.zeros((len(evolution.winners), self.n_features_in_), dtype=bool)
        self.tied_subsets_[:, self._usable] = evolution.winners
        vote = majority_vote(evolution.winners)
        return vote if vote.any() else evolution.winners[-1]


@with_options
class GeneticSelector(EvolvingSelector):
    """The fRMRRP paper's two rivals: its genetic algorithm on the score of CFS or of mRMR.

    Parameters
    ----------
    fitness : {"cfs", "mrmr"}, default="cfs"
        The paper's Eq. 1 or Eq. 2, each with mutual information.
    population_size : int, optional
        Individuals in each generation. By default ten for each column.
    n_generations : int, default=200
        Generations to run.
    crossover : float, default=0.7
        The chance that two parents are crossed.
    mutation : float, default=0.05
        The chance that a bit is flipped.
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
    >>> from fsrepro import load_dataset
    >>> GeneticSelector(fitness="mrmr").fit(*load_dataset("wine")).get_feature_names_out().tolist()
    ['Flavanoids']
    """

    fitness: str = choice("cfs", "mrmr")

    def _fit(self, table: Table, labels: np.ndarray) -> np.ndarray:
        size = self._checked_population(table.n_columns, "Use CFS or MRMR, which search greedily.")
        information = Information(table, labels, self.n_bins, self.binning, self.n_jobs)
        fitness = PairwiseFitness(information, self.fitness)
        chosen = self._evolve(fitness, table.n_columns, size)
        self.fitness_ = float(fitness(chosen[None])[0])
        self._usable_scores = information.relevance
        return self._mask(chosen)

    def _reasons(self) -> list[str]:
        n_tied = len(self.tied_subsets_)
        votes = self.tied_subsets_.sum(axis=0)[self._usable]
        return [f"in {count} of the {n_tied} fittest subset(s) found" for count in votes]
