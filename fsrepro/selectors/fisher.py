"""The Fisher score."""

from typing import Any

import numpy as np

from fsrepro.measures.scatter import fisher_scores
from fsrepro.selectors.base import Ranker
from fsrepro.table import Table


class FisherScore(Ranker):
    """Rank each column alone by its scatter between classes over its scatter within them.

    For a numeric column that is `f_classif`'s F times (classes - 1) / (rows - classes). A nominal
    column gets the score of its best numeric coding, corrected for its number of levels.
    """

    def __init__(
        self,
        *,
        n_features_to_select: int | float | None = None,
        categorical_features: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.categorical_features = categorical_features
        self.n_jobs = n_jobs

    def _score(self, table: Table, labels: np.ndarray) -> np.ndarray:
        return fisher_scores(table, labels, self.n_jobs)

    def _detail(self, column: int) -> str:
        ratio = self._usable_scores[column]
        return f"the class explains {ratio / (1 + ratio):.1%} of its variance"
