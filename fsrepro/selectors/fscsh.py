"""FS-CSH (Zhao, Rui and Duan 2023), and a calibrated variant of our own."""

from collections.abc import Callable
from functools import partial
from math import ceil
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from fsrepro.measures.circle import class_criteria, map_labels
from fsrepro.measures.ring_clusters import criterion, merge_clusters, primary_clusters
from fsrepro.measures.ring_som import LANES, ring_draws, ring_schedule, train_ring
from fsrepro.selectors.base import Ranker
from fsrepro.tabular.options import TooLargeError, choice, number, with_options
from fsrepro.tabular.table import Table
from fsrepro.threads import CACHE_CELLS, spans, thread_map, worker_count

MAX_SOM_STEPS = 10**11

# A level's class rate is shrunk as if it had this many more rows at the overall rate.
_PRIOR_ROWS = 10

# Varying (columns, rows) and class codes -> a criterion per column.
type Scorer = Callable[[np.ndarray, np.ndarray], np.ndarray]


@with_options
class FSCSH(Ranker):
    """FS-CSH as published. **It can rank pure noise first**: prefer `CalibratedFSCSH` for real use.

    Its criterion J mostly rewards a column for sitting far from its own minimum, so Gaussian noise
    can beat every real attribute, and negating a column changes its rank.

    Each column is paired with the label and put on the unit circle. J is the spread within the two
    resulting clusters over the distance between them. More classes are scored one against the rest.

    Parameters
    ----------
    n_features_to_select : int or float, optional
        A count, or a share of the columns up to 1.0. By default half of them.
    solver : {"exact", "som"}, default="exact"
        "som" finds the clusters as the paper does, with a ring-shaped self-organising map. They are
        nearly always the two classes, which "exact" assumes, giving J in O(n log n).
    n_neurons : int, default=21
        The SOM's N.
    n_passes : int, default=1000
        Its passes over the rows, iteMax.
    learning_rate : float, default=0.2
        Its first learning rate, η0.
    categorical_features : list or mask, optional
        The nominal columns, by name or position. By default those of text, booleans or categories.
    random_state : int, RandomState or None, default=0
        Seeds the SOM. All columns share the same draws.
    n_jobs : int, optional
        Threads to use; -1 for all. The result does not depend on it.

    Attributes
    ----------
    support_ : ndarray of bool
        The kept columns.
    ranking_ : ndarray of int
        Each column's rank. 1 is best.
    scores_ : ndarray of float
        1 / (1 + J).
    criterion_ : ndarray of float
        J. Lower is better; infinite for a useless column.
    task_ : str
        Always "classification".

    References
    ----------
    Z. Zhao, Z. Rui and X. Duan. Feature selection for binary classification based on class
    labeling, SOM, and hierarchical clustering. Measurement and Control 56(9-10), 2023.

    Examples
    --------
    >>> from fsrepro import FSCSH, load_dataset
    >>> X, y = load_dataset("wine")
    >>> FSCSH(n_features_to_select=3).fit(X, y).get_feature_names_out().tolist()
    ['Alcohol', 'Ash', 'Alcalinity_of_ash']
    """

    solver: str = choice("exact", "som")
    n_neurons: int = number(21, 2, 128, whole=True)
    n_passes: int = number(1000, 1, 100_000, whole=True)
    learning_rate: float = number(0.2, 1e-9, 1)
    random_state: int | np.random.RandomState | None = 0

    def _score(self, table: Table, labels: np.ndarray) -> np.ndarray:
        if self.solver == "exact":
            J = _score_columns(_by_classes, table, labels, CACHE_CELLS // table.n_rows, self.n_jobs)
        else:
            J = self._som_criteria(table, labels)
        self.criterion_ = self._spread(J, np.inf)
        return 1 / (1 + J)

    def _som_criteria(self, table: Table, labels: np.ndarray) -> np.ndarray:
        rings = int(np.where(table.nominal, labels.max() + 1, len(_targets(labels))).sum())
        steps = rings * table.n_rows * int(self.n_passes)
        if steps > MAX_SOM_STEPS:
            raise TooLargeError(
                f"The SOM would take {steps:.1e} steps ({rings:,} rings × {table.n_rows:,} rows × "
                f"{self.n_passes:,} passes), and its limit is {MAX_SOM_STEPS:.0e}. "
                'Use solver="exact", which gives nearly the same J, or lower n_passes.'
            )
        random = check_random_state(self.random_state)
        weights, first_row = ring_draws(self.n_neurons, table.n_rows, random)
        schedule = ring_schedule(self.n_neurons, self.n_passes, self.learning_rate)
        scorer = partial(_by_som, weights=weights, schedule=schedule, first_row=first_row)
        # More than 128 rings at once overflow a core's fastest cache.
        share = table.n_columns / worker_count(self.n_jobs)
        width = LANES * ceil(min(share, 16 * CACHE_CELLS / table.n_rows, 128) / LANES)
        return _score_columns(scorer, table, labels, width, self.n_jobs)

    def _detail(self, column: int) -> str:
        return f"J = {self.criterion_[self._usable[column]]:.3g} (lower is better)"


@with_options
class CalibratedFSCSH(Ranker):
    """FS-CSH measured against chance, so that noise no longer wins. Our repair, not the paper's.

    The mean distance within classes is divided by its exact expectation under shuffled labels.
    Any column unrelated to the label then comes out near 1, whatever its distribution.

    Parameters
    ----------
    n_features_to_select : int or float, optional
        A count, or a share of the columns up to 1.0. By default half of them.
    clip_outliers : bool, default=True
        Move values that lie far from all the others next to the rest, so that one wrong cell
        cannot hide a column.
    categorical_features : list or mask, optional
        The nominal columns, by name or position. By default those of text, booleans or categories.
    n_jobs : int, optional
        Threads to use; -1 for all. The result does not depend on it.

    Attributes
    ----------
    support_ : ndarray of bool
        The kept columns.
    ranking_ : ndarray of int
        Each column's rank. 1 is best.
    scores_ : ndarray of float
        One minus the criterion: the share of a column's spread that the classes explain.
    criterion_ : ndarray of float
        That ratio. Lower is better; infinite for a useless column.
    task_ : str
        Always "classification".

    References
    ----------
    Z. Zhao, Z. Rui and X. Duan. Feature selection for binary classification based on class
    labeling, SOM, and hierarchical clustering. Measurement and Control 56(9-10), 2023.

    Examples
    --------
    >>> from fsrepro import CalibratedFSCSH, load_dataset
    >>> X, y = load_dataset("wine")
    >>> CalibratedFSCSH(n_features_to_select=3).fit(X, y).get_feature_names_out().tolist()
    ['Flavanoids', 'OD280/OD315_of_diluted_wines', 'Proline']
    """

    clip_outliers: bool = True

    def _score(self, table: Table, labels: np.ndarray) -> np.ndarray:
        scorer, width = partial(_by_classes, calibrated=True), CACHE_CELLS // table.n_rows
        ratios = _score_columns(scorer, table, labels, width, self.n_jobs, uninformative=1.0)
        self.criterion_ = self._spread(ratios, np.inf)
        return 1 - ratios

    def _detail(self, column: int) -> str:
        ratio = self.criterion_[self._usable[column]]
        return f"spread within classes is {ratio:.1%} of that under shuffled labels"


def _by_classes(columns: np.ndarray, labels: np.ndarray, calibrated: bool = False) -> np.ndarray:
    criteria = class_criteria(columns, labels)
    return criteria.calibrated if calibrated else criteria.published


def _by_som(columns: np.ndarray, labels: np.ndarray, **training: Any) -> np.ndarray:
    criteria = []
    for target in _targets(labels):
        points = map_labels(columns, labels == target)
        clusters = merge_clusters(primary_clusters(points, train_ring(points, **training)))
        criteria.append(criterion(points, labels == target, clusters).J)
    return sum(criteria, np.zeros(len(columns))) / len(criteria)


def _targets(labels: np.ndarray) -> range:
    """The classes to set against the rest. With two, either one poses the whole problem."""
    n_classes = labels.max() + 1
    return range(1 if n_classes == 2 else 0, n_classes)


def _score_columns(
    scorer: Scorer,
    table: Table,
    labels: np.ndarray,
    width: int,
    n_jobs: int | None,
    uninformative: float = np.inf,
) -> np.ndarray:
    """Apply `scorer` to all columns, `width` at a time."""

    def score_block(block: slice) -> np.ndarray:
        columns, nominal = table.filled(block), table.nominal[block]
        if not nominal.any():
            return scorer(columns, labels)
        criteria = np.empty(len(columns))
        if not nominal.all():
            criteria[~nominal] = scorer(columns[~nominal], labels)
        criteria[nominal] = _score_nominal(scorer, columns[nominal], labels, uninformative)
        return criteria

    return np.concatenate(list(thread_map(score_block, spans(table.n_columns, width), n_jobs)))


def _score_nominal(
    scorer: Scorer, codes: np.ndarray, labels: np.ndarray, uninformative: float
) -> np.ndarray:
    """Mean over the classes of the criterion with each level placed at its rate of that class."""
    levels = (codes + (codes.max() + 1) * np.arange(len(codes))[:, None]).astype(np.intp)
    sizes = np.bincount(levels.ravel())
    n_classes = labels.max() + 1
    total = np.zeros(len(codes))
    for target in range(n_classes):
        members = labels == target
        hits = np.bincount(levels[:, members].ravel(), minlength=len(sizes))
        # In whole numbers, so that a level at the overall rate is at exactly 0.
        excess = hits * len(labels) - sizes * members.sum()
        rates = (excess / (sizes + _PRIOR_ROWS))[levels]
        criteria, varied = np.full(len(codes), uninformative), rates.any(axis=1)
        if varied.any():
            criteria[varied] = scorer(rates[varied], members.astype(np.intp))
        total += criteria
    return total / n_classes
