"""Correlation-based feature selection."""

from typing import Any

import numpy as np

from fsrepro.measures.cfs_merit import best_first_search, greedy_search
from fsrepro.measures.information import Information
from fsrepro.selectors.base import GreedyRanker
from fsrepro.tabular.table import Table

_MOST_HELD = 10_000_000  # Correlations between columns.


class CFS(GreedyRanker):
    """Correlation-based feature selection (Hall, 1999), on symmetric uncertainty.

    With no size, a best-first search chooses one. Given a size, columns are added greedily.
    `merit_` is the merit of the result. The options are shared by all selectors: see docs/api.md.
    """

    def __init__(
        self,
        *,
        n_features_to_select: int | float | None = None,
        categorical_features: Any = None,
        n_bins: int = 10,
        binning: str = "quantile",
        n_jobs: int | None = None,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.categorical_features = categorical_features
        self.n_bins = n_bins
        self.binning = binning
        self.n_jobs = n_jobs

    def _score(self, table: Table, labels: np.ndarray) -> np.ndarray:
        information = Information(table, labels, self.n_bins, self.binning, self.n_jobs)
        relevance = 2 * information.relevance / (information.entropy + information.class_entropy)
        every = np.arange(table.n_columns)
        rows: dict[int, np.ndarray] = {}
        unheld = np.ones(table.n_columns, dtype=bool)

        def row(column: int) -> np.ndarray:
            if column in rows:
                return rows[column]
            # The matrix is symmetric, so earlier rows hold part of this one.
            found = np.empty(table.n_columns)
            found[list(rows)] = [earlier[column] for earlier in rows.values()]
            found[unheld] = information.uncertainty(every[column : column + 1], every[unheld])[0]
            if len(rows) * table.n_columns <= _MOST_HELD:
                rows[column], unheld[column] = found, False
            return found

        if self.n_features_to_select is None:
            subset = best_first_search(relevance, row)
            self._size = len(subset.members)
        else:
            subset = greedy_search(relevance, row, min(self._size, table.n_columns))
        self.merit_ = float(subset.merit)
        self._relevance, self._merits = relevance, subset.merits_with_one_more(relevance)
        return self._scores_from_picks(np.array(subset.members), relevance)

    def _detail(self, column: int) -> str:
        detail = f"symmetric uncertainty {self._relevance[column]:.3f} with the class"
        if self._merits[column] > -np.inf:
            detail += f"; would move the merit from {self.merit_:.3f} to {self._merits[column]:.3f}"
        return detail
