"""Robust feature selection by joint ℓ2,1-norm minimisation."""

from typing import Any

import numpy as np

from fsrepro.measures.robust_regression import robust_regression
from fsrepro.selectors.base import Ranker, TooLargeError, check_design_size, check_number
from fsrepro.table import Table

MAX_SYSTEM = 4000  # The lesser of the rows and the design columns.


class RFS(Ranker):
    """Robust feature selection (Nie, Huang, Cai and Ding, 2010).

    Minimises ‖XW - Y‖₂,₁ + `gamma`‖W‖₂,₁ on standardised columns and ±1 class indicators, and
    ranks each column by the norm of its weights. `objective_` is the value reached.
    """

    def __init__(
        self,
        *,
        n_features_to_select: int | float | None = None,
        gamma: float = 1.0,
        categorical_features: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.gamma = gamma
        self.categorical_features = categorical_features
        self.n_jobs = n_jobs

    def _check_options(self) -> None:
        super()._check_options()
        check_number(self.gamma, "gamma", 1e-6)

    def _score(self, table: Table, labels: np.ndarray) -> np.ndarray:
        if (size := min(table.n_rows, check_design_size(table, "RFS"))) > MAX_SYSTEM:
            raise TooLargeError(
                f"RFS solves {size:,} equations at each step here, and takes at most "
                f"{MAX_SYSTEM:,}. Shortlist the columns with FisherScore, or sample the rows."
            )
        fit = robust_regression(table, labels, self.gamma, self.n_jobs)
        self.objective_, self.n_steps_ = fit.objective, fit.n_steps
        # The iteration is good to a few digits, and the rest must not break a tie.
        digits, exponents = np.frexp(fit.norms)
        return np.ldexp(digits.round(4), exponents)

    def _detail(self, column: int) -> str:
        return f"its regression weights have norm {self._usable_scores[column]:.3g}"
