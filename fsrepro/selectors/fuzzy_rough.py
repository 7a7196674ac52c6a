"""Selection by a fuzzy-rough conditional entropy."""

from typing import Any

import numpy as np

from fsrepro.measures.granules import entropy_reduct
from fsrepro.measures.information import Information
from fsrepro.selectors.base import GreedyRanker, TooLargeError
from fsrepro.table import Table

MAX_ROWS = 60_000  # A bit per pair of rows: 450 MB.
MAX_COMPARISONS = 2e11  # Rows² × columns.


class FuzzyRoughEntropy(GreedyRanker):
    """Forward selection by fuzzy-rough entropy, reconstructed after Zhang et al. (2016).

    We did not have that paper: docs/methods/baselines.md gives the definition used here.
    With no size, the search stops when the entropy reaches 0. Columns past that point follow by
    their mutual information with the class.

    After `fit`: `entropies_` (bits left after each pick) and `n_operations_` (comparisons of a
    pair of rows on a column).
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
        most_rows = min(MAX_ROWS, int((MAX_COMPARISONS / table.n_columns) ** 0.5))
        if table.n_rows > most_rows:
            raise TooLargeError(
                f"FuzzyRoughEntropy compares every pair of rows, and takes at most {most_rows:,} "
                f"of this width, not {table.n_rows:,}. Fit it on a sample of the rows, or use MRMR."
            )
        own_size = self.n_features_to_select is None
        most = table.n_columns if own_size else min(self._size, table.n_columns)
        reduct = entropy_reduct(table, labels, most, self.n_jobs)
        if own_size and len(reduct.picks):
            self._size = len(reduct.picks)
        self.entropies_, self.n_operations_ = reduct.entropies, reduct.n_comparisons
        self._left_after = dict(zip(reduct.picks.tolist(), reduct.entropies, strict=True))
        self._relevance = Information(table, labels, n_jobs=self.n_jobs).relevance
        return self._scores_from_picks(reduct.picks, self._relevance)

    def _detail(self, column: int) -> str:
        if column in self._left_after:
            return f"lowered the entropy most, to {self._left_after[column]:.3g}"
        return f"not picked by the search; {self._relevance[column]:.3f} bits about the class"
