"""SFSDFC: cluster the columns, then keep each cluster's centre and most relevant member."""

from math import isqrt

import numpy as np

from fsrepro.measures.information import Information
from fsrepro.measures.ties import best_first
from fsrepro.selectors.base import Selector
from fsrepro.selectors.sfsdfc.clustering import Clustering, cluster_columns
from fsrepro.selectors.sfsdfc.distances import (
    ColumnDistance,
    CompressionDistance,
    UncertaintyDistance,
)
from fsrepro.selectors.sfsdfc.knn_information import neighbour_information
from fsrepro.selectors.sfsdfc.released import cluster_as_released
from fsrepro.tabular.options import TooLargeError, choice, number, with_options
from fsrepro.tabular.screening import MAX_LEVELS
from fsrepro.tabular.table import Table

MAX_COLUMNS = {"paper": 50_000, "released": 5000}  # The second holds all the distances at once.


@with_options
class SFSDFC(Selector):
    """Supervised feature selection by density-based feature clustering.

    Continuous and discrete columns are clustered apart. The method chooses its own size, and
    keeps a member of every cluster, relevant or not: it removes redundancy, not noise.

    Parameters
    ----------
    variant : {"paper", "released"}, default="paper"
        "paper" is the printed algorithm, which keeps each cluster's centre and its most relevant
        member. "released" is the authors' program, with its indexing slip mended. It merges
        clusters by density, and keeps only the most relevant member.
    radius : float, default=2/3
        Places a centre's reach between the mean distance to the nearest column (0) and the mean
        distance of all pairs (1). The paper gives no value; 2/3 is ours. "released" ignores it.
    gamma : float, default=5.0
        Sharpens the density.
    task : {"auto", "classification", "regression"}, default="auto"
        Whether `y` holds classes or quantities. Quantities are cut into bins of equal counts.
    categorical_features : list or mask, optional
        The discrete columns, by name or position. If not given, a numeric column with fewer than
        √n distinct values counts as discrete too.
    n_jobs : int, optional
        Threads to use; -1 for all. The result does not depend on it.

    Attributes
    ----------
    support_ : ndarray of bool
        The kept columns.
    cluster_centers_ : ndarray of int
        The positions of the centres.
    cluster_labels_ : ndarray of int
        For each column, an index into `cluster_centers_`, or -1 if it was set aside.
    relevance_ : ndarray of float
        Each column's information about the target, in bits.
    discrete_ : ndarray of bool
        The columns that were clustered as discrete.
    clusterings_ : dict
        The outcome of each step, for the "continuous" and the "discrete" columns.
    n_operations_ : int
        Multiplications, comparisons and distances read, counted as they are made. Sorts are not.
    task_ : str
        "classification" or "regression".

    References
    ----------
    X. Yan, M. Sarkar, B. Gebru, S. Nazmi and A. Homaifar. A Supervised Feature Selection Method
    for Mixed-Type Data using Density-based Feature Clustering. IEEE SMC, 2021.

    Examples
    --------
    >>> from fsrepro import SFSDFC, load_dataset
    >>> SFSDFC().fit(*load_dataset("wdbc")).cluster_centers_.tolist()
    [8, 9, 11, 18, 21, 27]
    """

    variant: str = choice("paper", "released")
    radius: float = number(2 / 3, 0)
    gamma: float = number(5.0, 0)
    task: str = "auto"

    def _fit(self, table: Table, labels: np.ndarray) -> np.ndarray:
        if table.n_columns > (most := MAX_COLUMNS[self.variant]):
            raise TooLargeError(
                f"SFSDFC compares every pair of columns and takes at most {most:,}, not "
                f"{table.n_columns:,}. Shortlist them first, with FisherScore or MRMR."
            )
        discrete = table.nominal.copy()
        if self.categorical_features is None:
            discrete |= has_few_values(table)
        self._centre_of = np.empty(table.n_columns, dtype=np.intp)
        relevance, self._distances = np.empty((2, table.n_columns))
        self.clusterings_: dict[str, Clustering] = {}
        self.n_operations_ = 0
        for kind, members in (("continuous", ~discrete), ("discrete", discrete)):
            if members.any():
                found, relevance[members] = self._cluster(table.take(members), labels, kind)
                self._centre_of[members] = np.flatnonzero(members)[found.centres[found.labels]]
                self._distances[members] = found.distance_to_centre
                self.clusterings_[kind] = found

        centres, self._labels = np.unique(self._centre_of, return_inverse=True)
        self._usable_scores = relevance
        self.relevance_ = self._spread(relevance, 0.0)
        self.discrete_ = self._spread(discrete, False)
        self.cluster_centers_ = self._usable[centres]
        self.cluster_labels_ = self._spread(self._labels, -1)
        return self._choose(centres, relevance, keep_centres=self.variant == "paper")

    def _cluster(
        self, table: Table, labels: np.ndarray, kind: str
    ) -> tuple[Clustering, np.ndarray]:
        distance: ColumnDistance
        if kind == "continuous":
            distance = CompressionDistance(table, self.n_jobs)
            relevance, steps = neighbour_information(table, labels, n_jobs=self.n_jobs)
        else:
            information = Information(table, labels, MAX_LEVELS, "quantile", self.n_jobs)
            distance = UncertaintyDistance(information, table.n_rows)
            relevance, steps = information.relevance, table.values.size
        if self.variant == "paper":
            found = cluster_columns(distance, self.radius, self.gamma, self.n_jobs)
        else:
            found = cluster_as_released(distance, self.gamma, discrete=kind == "discrete")
        self.n_operations_ += steps + sum(distance.work) + found.n_reads
        return found, relevance

    def _choose(self, centres: np.ndarray, relevance: np.ndarray, keep_centres: bool) -> np.ndarray:
        """Each cluster's most relevant member, and in Algorithm 2 its centre too."""
        order = best_first(relevance)
        best = self._most_relevant = order[np.unique(self._labels[order], return_index=True)[1]]
        if not keep_centres:
            return self._mask(best)
        # A centre that is as relevant as any member stands alone.
        suffices = np.isclose(relevance[centres], relevance[best], 1e-10, 1e-13)
        best[suffices] = centres[suffices]
        return self._mask(np.append(centres, best))

    def _extra_columns(self) -> dict[str, np.ndarray]:
        return {"cluster": self.cluster_labels_}

    def _reasons(self) -> list[str]:
        reasons = []
        for column, (cluster, centre) in enumerate(zip(self._labels, self._centre_of, strict=True)):
            best = self._most_relevant[cluster]
            if column == centre:
                also = ", and its most relevant member" if column == best else ""
                if not self.support_[self._usable[column]]:
                    also = f", but no more relevant than {self._name(best)}"
                reasons.append(f"centre of cluster {cluster}{also}")
            elif column == best:
                reasons.append(f"most relevant member of cluster {cluster}")
            else:
                reasons.append(
                    f"in cluster {cluster}, at distance {self._distances[column]:.2f} from its "
                    f"centre {self._name(centre)}; no more relevant than {self._name(best)}"
                )
        return reasons


def has_few_values(table: Table) -> np.ndarray:
    """Which columns have fewer than √n distinct values, missing ones apart."""

    def few(columns: np.ndarray) -> np.ndarray:
        steps = np.diff(np.sort(columns), axis=1) > 0
        return (1 + np.count_nonzero(steps, axis=1)) ** 2 < table.n_rows

    # Most continuous columns give themselves away in the first rows.
    found = few(np.ascontiguousarray(table.values[: 2 * isqrt(table.n_rows)].T)) & ~table.nominal
    for span in table.column_spans():
        if len(candidates := span.start + np.flatnonzero(found[span])):
            found[candidates] = few(table.columns(candidates))
    return found
