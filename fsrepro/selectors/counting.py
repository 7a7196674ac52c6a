"""What the selectors that bin, count and then pick one column at a time have in common."""

from typing import Any

import numpy as np

from fsrepro.measures.information import Information
from fsrepro.selectors.base import GreedyRanker
from fsrepro.tabular.options import with_options
from fsrepro.tabular.table import Table


@with_options
class CountingRanker(GreedyRanker):
    """A greedy method on mutual information, which reports the figures behind each pick."""

    task: str = "auto"
    n_bins: int | str = "auto"
    binning: str = "quantile"

    def _information(self, table: Table, labels: np.ndarray) -> Information:
        return Information(table, labels, self.n_bins, self.binning, self.n_jobs)

    def _note_picks(
        self, picks: Any, relevance: np.ndarray, criterion: Any, redundancy: Any
    ) -> np.ndarray:
        """Keep each pick's criterion and redundancy, and return the scores."""
        figures = np.full((2, self.n_features_in_), np.nan)
        figures[:, self._usable[picks]] = criterion, redundancy
        self.criterion_, self.redundancy_ = figures
        return self._scores_from_picks(np.asarray(picks), relevance)

    def _extra_columns(self) -> dict[str, np.ndarray]:
        figures = {"redundancy": self.redundancy_, "criterion": self.criterion_}
        return super()._extra_columns() | figures
