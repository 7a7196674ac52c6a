"""A nearest-neighbour classifier whose ties do not depend on the machine."""

from typing import Any, Self

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, ClassifierMixin

_DISTANCES_AT_ONCE = 4_000_000


class StableKNN(ClassifierMixin, BaseEstimator):
    """Euclidean k-NN on finite float arrays, with the same answer on every machine.

    Distances that agree to single precision are tied, and the earlier training row wins. A tied
    vote goes to the first class. scikit-learn's k-NN leaves ties to BLAS and the thread count.

    Parameters
    ----------
    n_neighbors : int, default=5
        The rows that vote.

    Attributes
    ----------
    classes_ : ndarray
        The labels, sorted.
    rows_, codes_ : ndarray
        The training rows, and the position of each one's label in `classes_`.

    Examples
    --------
    >>> StableKNN(1).fit([[0], [2]], ["a", "b"]).predict([[1], [3]]).tolist()
    ['a', 'b']
    """

    def __init__(self, n_neighbors: int = 5) -> None:
        self.n_neighbors = n_neighbors

    def fit(self, X: Any, y: Any) -> Self:
        self.rows_ = np.asarray(X, dtype=float)
        if not 1 <= self.n_neighbors <= len(self.rows_):
            raise ValueError(f"n_neighbors must be between 1 and the {len(self.rows_)} rows.")
        self.classes_, self.codes_ = np.unique(y, return_inverse=True)
        return self

    def predict(self, X: Any) -> np.ndarray:
        X = np.asarray(X, dtype=float)
        votes = np.zeros((len(X), len(self.classes_)), dtype=int)
        step = max(1, _DISTANCES_AT_ONCE // len(self.rows_))
        for start in range(0, len(X), step):
            distance = cdist(X[start : start + step], self.rows_).astype(np.float32)
            queries = np.arange(len(distance))
            for _ in range(self.n_neighbors):
                nearest = distance.argmin(axis=1)
                votes[start + queries, self.codes_[nearest]] += 1
                distance[queries, nearest] = np.inf
        return self.classes_[votes.argmax(axis=1)]
