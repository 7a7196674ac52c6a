"""mRMR and MIFS: relevance less a penalty for redundancy, one column at a time."""

from abc import abstractmethod
from typing import Any

import numpy as np

from fsrepro.measures.information import Information
from fsrepro.selectors.base import GreedyRanker
from fsrepro.tabular.options import check_number
from fsrepro.tabular.table import Table


class _RelevanceLessRedundancy(GreedyRanker):
    n_bins: int
    binning: str
    n_jobs: int | None

    @abstractmethod
    def _penalties(self, n_picks: int) -> np.ndarray:
        """The weight of the summed redundancy at each step."""

    def _score(self, table: Table, labels: np.ndarray) -> np.ndarray:
        information = Information(table, labels, self.n_bins, self.binning, self.n_jobs)
        penalties = self._penalties(min(self._size, table.n_columns))
        picks, self._closest, self._shared = information.greedy(penalties)
        self._relevance = information.relevance
        return self._scores_from_picks(picks, information.relevance)

    def _detail(self, column: int) -> str:
        detail = f"{self._relevance[column]:.3f} bits about the class"
        if (closest := self._closest[column]) >= 0:
            detail += f"; shares {self._shared[column]:.3f} with {self._name(closest)}"
        return detail


class MRMR(_RelevanceLessRedundancy):
    """Minimum redundancy, maximum relevance (Peng, Long and Ding, 2005).

    Each pick maximises its information with the class less its *mean* information with the
    earlier picks. The options are those shared by all selectors: see docs/api.md.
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

    def _penalties(self, n_picks: int) -> np.ndarray:
        return 1 / np.maximum(np.arange(n_picks), 1)


class MIFS(_RelevanceLessRedundancy):
    """Mutual information feature selection (Battiti, 1994).

    Each pick maximises its information with the class less `beta` times its *summed* information
    with the earlier picks. The other options are shared by all selectors: see docs/api.md.
    """

    def __init__(
        self,
        *,
        n_features_to_select: int | float | None = None,
        beta: float = 0.5,
        categorical_features: Any = None,
        n_bins: int = 10,
        binning: str = "quantile",
        n_jobs: int | None = None,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.beta = beta
        self.categorical_features = categorical_features
        self.n_bins = n_bins
        self.binning = binning
        self.n_jobs = n_jobs

    def _check_options(self) -> None:
        super()._check_options()
        check_number(self.beta, "beta", 0)

    def _penalties(self, n_picks: int) -> np.ndarray:
        return np.full(n_picks, float(self.beta))
