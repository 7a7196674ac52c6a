"""The Laplacian score."""

from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from sklearn.utils import check_scalar

from fsrepro.measures.smoothness import laplacian_scores
from fsrepro.selectors.base import Ranker, TooLargeError, check_design_size
from fsrepro.table import Table

MAX_PRODUCTS = 2e12  # Rows² × design columns: 200,000 × 50.


class LaplacianScore(Ranker):
    """The Laplacian score (He, Cai and Niyogi, 2005): keep columns on which near rows agree.

    It needs no labels and ignores any given. The graph joins each row to its `n_neighbors`
    nearest on min-max scaled columns. `criterion_` is the published score, where lower is
    better; `scores_` is one minus that.
    """

    needs_labels: ClassVar[bool] = False

    def __init__(
        self,
        *,
        n_features_to_select: int | float | None = None,
        n_neighbors: int = 5,
        categorical_features: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.n_neighbors = n_neighbors
        self.categorical_features = categorical_features
        self.n_jobs = n_jobs

    def _check_options(self) -> None:
        super()._check_options()
        check_scalar(self.n_neighbors, "n_neighbors", Integral, min_val=1)

    def _score(self, table: Table, labels: np.ndarray) -> np.ndarray:
        most = int((MAX_PRODUCTS / max(check_design_size(table, "LaplacianScore"), 50)) ** 0.5)
        if table.n_rows > most:
            raise TooLargeError(
                f"LaplacianScore compares every pair of rows, and takes at most {most:,} of this "
                f"width, not {table.n_rows:,}. Fit it on a random sample of the rows."
            )
        criterion = laplacian_scores(table, min(self.n_neighbors, table.n_rows - 1), self.n_jobs)
        self.criterion_ = self._spread(criterion, np.nan)
        return 1 - criterion

    def _detail(self, column: int) -> str:
        return f"near rows differ {1 - self._usable_scores[column]:.3f} times as much as any two"
