"""ReliefF."""

import numpy as np
from sklearn.utils import check_random_state

from fsrepro.jit import kernel
from fsrepro.measures.grid import FINEST_UNIT, on_grid
from fsrepro.measures.neighbours import GROUP, manhattan_neighbours
from fsrepro.selectors.base import Ranker
from fsrepro.tabular.options import TooLargeError, number, with_options
from fsrepro.tabular.table import Table
from fsrepro.tabular.target import REGRESSION, Target
from fsrepro.threads import spans, thread_map

MAX_DIFFERENCES = 2e12  # Queries × rows × columns: 200,000 × 50 with every row as a query.
_PIECE = 256  # Queries handed to a thread at a time.


@with_options
class ReliefF(Ranker):
    """ReliefF: reward columns that differ between near rows whose targets differ.

    It sees columns that matter only together. For a numeric target it is RReliefF.

    Parameters
    ----------
    n_features_to_select : int or float, optional
        A count, or a share of the columns up to 1.0. By default half of them.
    n_neighbors : int, default=10
        Each query row is compared with this many nearest rows: in every class, or in all.
    n_queries : int, optional
        Rows drawn as queries. By default every row is one, and the time is quadratic in the rows.
    clip_outliers : bool, default=True
        Move values that lie far from all the others next to the rest, so that one wrong cell
        cannot hide a column. False gives the textbook method.
    task : {"auto", "classification", "regression"}, default="auto"
        Whether `y` holds classes or quantities. Quantities are made normal by rank, so that
        skew and wild values do not matter.
    categorical_features : list or mask, optional
        The nominal columns, by name or position. By default those of text, booleans or categories.
    random_state : int, RandomState or None, default=0
        Seeds the draw of `n_queries`.
    n_jobs : int, optional
        Threads to use; -1 for all. The result does not depend on it.

    Attributes
    ----------
    support_ : ndarray of bool
        The kept columns.
    ranking_ : ndarray of int
        Each column's rank. 1 is best.
    scores_ : ndarray of float
        The weights, from -1 to 1. A useless column's is near 0.
    task_ : str
        "classification" or "regression".

    References
    ----------
    I. Kononenko. Estimating Attributes: Analysis and Extensions of RELIEF. ECML, 1994. M. Robnik-
    Šikonja and I. Kononenko. Theoretical and Empirical Analysis of ReliefF and RReliefF. Machine
    Learning 53, 2003.

    Examples
    --------
    >>> from fsrepro import ReliefF, load_dataset
    >>> X, y = load_dataset("wine")
    >>> ReliefF(n_features_to_select=3).fit(X, y).get_feature_names_out().tolist()
    ['Flavanoids', 'OD280/OD315_of_diluted_wines', 'Proline']
    """

    n_neighbors: int = number(10, 1, whole=True)
    n_queries: int | None = number(None, 1, whole=True)
    clip_outliers: bool = True
    task: str = "auto"
    random_state: int | np.random.RandomState | None = 0

    def _labels_from(self, target: Target) -> np.ndarray:
        return target.normal_scores if target.is_numeric else target.codes

    def _score(self, table: Table, labels: np.ndarray) -> np.ndarray:
        queries = np.arange(table.n_rows)
        if self.n_queries is not None and self.n_queries < table.n_rows:
            queries = check_random_state(self.random_state).permutation(queries)[: self.n_queries]
        most = int(MAX_DIFFERENCES / (table.n_rows * max(table.n_columns, 50)))
        if len(queries) > most:
            raise TooLargeError(
                f"ReliefF compares each query with all {table.n_rows:,} rows, and takes at most "
                f"{most:,} queries on this table. Pass n_queries={min(most, 5000)}, say."
            )
        weights = rrelieff_weights if self.task_ == REGRESSION else relieff_weights
        return weights(table, labels, queries, self.n_neighbors, self.n_jobs)

    def _detail(self, column: int) -> str:
        weight = self._usable_scores[column]
        side = "more" if weight >= 0 else "less"
        if self.task_ == REGRESSION:
            return f"differs by {abs(weight):.3f} {side} between near rows whose targets differ"
        return f"differs by {abs(weight):.3f} {side} to near rows of other classes than of its own"


def relieff_weights(
    table: Table, labels: np.ndarray, queries: np.ndarray, n_neighbors: int, n_jobs: int | None
) -> np.ndarray:
    """Per column, the mean difference to near misses, less that to near hits.

    Each other class counts by its share of the rows outside the query's own.
    """
    by_class, sizes = np.argsort(labels, kind="stable"), np.bincount(labels)
    rows, unit = _on_grid(table, n_jobs)
    rows, labels, queries = rows[by_class], labels[by_class], np.argsort(by_class)[queries]
    n_neighbors = min(n_neighbors, int(sizes.max()))
    search = manhattan_neighbours(rows, unit, sizes.cumsum(), n_neighbors)

    def weigh(span: slice) -> np.ndarray:
        own = labels[queries[span], None]
        hits = own == np.arange(len(sizes))
        shares = np.where(hits, -1.0, sizes / (len(labels) - sizes[own]))
        shares /= np.clip(sizes - hits, 1, n_neighbors)
        shares = shares[..., None].repeat(n_neighbors, axis=2)
        return _sum_differences(rows, unit, queries[span], search(queries[span]), shares)

    weights = np.sum(list(thread_map(weigh, spans(len(queries), _PIECE), n_jobs)), axis=0)
    return weights[: table.n_columns] / (unit * len(queries))


def rrelieff_weights(
    table: Table, values: np.ndarray, queries: np.ndarray, n_neighbors: int, n_jobs: int | None
) -> np.ndarray:
    """Per column, P(it differs | the target differs) - P(it differs | the target does not).

    Differences are shares of the range, between each query and its nearest rows, which count alike.
    """
    rows, unit = _on_grid(table, n_jobs)
    search = manhattan_neighbours(
        rows, unit, np.array([len(rows)]), min(n_neighbors, len(rows) - 1)
    )
    pieces = spans(len(queries), _PIECE)
    found = np.concatenate(list(thread_map(lambda span: search(queries[span]), pieces, n_jobs)))
    differs = np.abs(values[found] - values[queries, None, None]) / np.ptp(values)
    shares = differs / (differs.sum() or 1) - (1 - differs) / ((1 - differs).sum() or 1)
    return _sum_differences(rows, unit, queries, found, shares)[: table.n_columns] / unit


def _on_grid(table: Table, n_jobs: int | None) -> tuple[np.ndarray, int]:
    unit = min(FINEST_UNIT, (2**31 - 2) // table.n_columns)  # A distance must fit in 32 bits.
    return on_grid(table, unit, GROUP, n_jobs), unit


@kernel
def _sum_differences(
    rows: np.ndarray, unit: int, queries: np.ndarray, found: np.ndarray, shares: np.ndarray
) -> np.ndarray:
    """Sum each column's differences between the queries and the rows `found`, times `shares`."""
    sums = np.zeros(rows.shape[1])
    for q in range(len(queries)):
        query = rows[queries[q]]
        for group in range(found.shape[1]):
            for place in range(found.shape[2]):
                if found[q, group, place] >= 0:
                    neighbour, share = rows[found[q, group, place]], shares[q, group, place]
                    for f in range(len(sums)):
                        difference = np.int32(abs(np.int32(query[f] - neighbour[f])))
                        sums[f] += share * min(difference, np.int32(unit))
    return sums
