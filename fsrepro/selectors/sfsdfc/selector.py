"""SFSDFC: cluster the columns, then keep each cluster's centre and most relevant member."""

from math import isqrt
from typing import Any

import numpy as np

from fsrepro.measures.information import Information
from fsrepro.measures.ties import best_first
from fsrepro.selectors.base import Selector
from fsrepro.selectors.sfsdfc.clustering import Clustering, cluster_columns
from fsrepro.selectors.sfsdfc.distances import CompressionDistance, UncertaintyDistance
from fsrepro.selectors.sfsdfc.knn_information import neighbour_information
from fsrepro.tabular.options import TooLargeError, check_number
from fsrepro.tabular.screening import MAX_LEVELS
from fsrepro.tabular.table import Table

MAX_COLUMNS = 50_000


class SFSDFC(Selector):
    """Supervised feature selection by density-based feature clustering (Yan et al., 2021).

    Continuous and discrete columns are clustered apart. The method chooses its own size, and
    keeps a centre from every cluster, relevant or not: it removes redundancy, not noise.
    Unless `categorical_features` is given, a numeric column with fewer than √n distinct values
    counts as discrete.

    `radius` places a centre's reach between the mean nearest-neighbour distance (0) and the mean
    pair distance (1). The paper gives no value; 2/3 is ours. `gamma` sharpens the density.

    After `fit`: `cluster_centers_` (column positions), `cluster_labels_` (an index into them, or
    -1 for a column set aside), `relevance_` in bits, `discrete_`, `clusterings_` (each step, by
    kind of column) and `n_operations_` (rows times distances and relevances computed).
    """

    def __init__(
        self,
        *,
        radius: float = 2 / 3,
        gamma: float = 5.0,
        categorical_features: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.radius = radius
        self.gamma = gamma
        self.categorical_features = categorical_features
        self.n_jobs = n_jobs

    def _check_options(self) -> None:
        super()._check_options()
        check_number(self.radius, "radius", 0)
        check_number(self.gamma, "gamma", 0)

    def _fit(self, table: Table, labels: np.ndarray) -> np.ndarray:
        if table.n_columns > MAX_COLUMNS:
            raise TooLargeError(
                f"SFSDFC compares every pair of columns and takes at most {MAX_COLUMNS:,}, not "
                f"{table.n_columns:,}. Shortlist them first, with FisherScore or MRMR."
            )
        discrete = table.nominal.copy()
        if self.categorical_features is None:
            discrete |= _has_few_values(table)
        self._centre_of = np.empty(table.n_columns, dtype=np.intp)
        relevance, self._gaps = np.empty((2, table.n_columns))
        self.clusterings_: dict[str, Clustering] = {}
        for kind, members in (("continuous", ~discrete), ("discrete", discrete)):
            if members.any():
                found, relevance[members] = self._cluster(table.take(members), labels, kind)
                self._centre_of[members] = np.flatnonzero(members)[found.centres[found.labels]]
                self._gaps[members] = found.distance_to_centre
                self.clusterings_[kind] = found

        centres, self._labels = np.unique(self._centre_of, return_inverse=True)
        order = best_first(relevance)
        self._most_relevant = order[np.unique(self._labels[order], return_index=True)[1]]
        # A centre that is as relevant as any member stands alone (Algorithm 2).
        suffices = np.isclose(relevance[centres], relevance[self._most_relevant], 1e-10, 1e-13)
        self._most_relevant[suffices] = centres[suffices]

        self._usable_scores = relevance
        self.relevance_ = self._spread(relevance, 0.0)
        self.discrete_ = self._spread(discrete, False)
        self.cluster_centers_ = self._usable[centres]
        self.cluster_labels_ = self._spread(self._labels, -1)
        n_distances = sum(found.n_distances for found in self.clusterings_.values())
        self.n_operations_ = table.n_rows * (n_distances + table.n_columns)
        return self._mask(np.append(centres, self._most_relevant))

    def _cluster(
        self, table: Table, labels: np.ndarray, kind: str
    ) -> tuple[Clustering, np.ndarray]:
        if kind == "continuous":
            distance: Any = CompressionDistance(table, self.n_jobs)
            relevance = neighbour_information(table, labels, n_jobs=self.n_jobs)
            return cluster_columns(distance, self.radius, self.gamma, self.n_jobs), relevance
        information = Information(table, labels, MAX_LEVELS, n_jobs=self.n_jobs)
        distance = UncertaintyDistance(information)
        return cluster_columns(
            distance, self.radius, self.gamma, self.n_jobs
        ), information.relevance

    def _extra_columns(self) -> dict[str, np.ndarray]:
        return {"cluster": self.cluster_labels_}

    def _reasons(self) -> list[str]:
        reasons = []
        for column, (cluster, centre) in enumerate(zip(self._labels, self._centre_of, strict=True)):
            best = self._most_relevant[cluster]
            if column == centre:
                also = ", and its most relevant member" if column == best else ""
                reasons.append(f"centre of cluster {cluster}{also}")
            elif column == best:
                reasons.append(f"most relevant member of cluster {cluster}")
            else:
                reasons.append(
                    f"in cluster {cluster}, at distance {self._gaps[column]:.2f} from its centre "
                    f"{self._name(centre)}; no more relevant than {self._name(best)}"
                )
        return reasons


def _has_few_values(table: Table) -> np.ndarray:
    """Which columns have fewer than √n distinct values, gaps apart."""

    def few(columns: np.ndarray) -> np.ndarray:
        steps = np.diff(np.sort(columns), axis=1) > 0
        return (1 + np.count_nonzero(steps, axis=1)) ** 2 < table.n_rows

    # Most continuous columns give themselves away in the first rows.
    found = few(np.ascontiguousarray(table.values[: 2 * isqrt(table.n_rows)].T)) & ~table.nominal
    for span in table.column_spans():
        if len(doubtful := span.start + np.flatnonzero(found[span])):
            found[doubtful] = few(table.columns(doubtful))
    return found
