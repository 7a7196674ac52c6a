"""The forest behind `default_classifier`."""

from typing import Any, Self

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier

_SMOOTHING = 5  # Rows added to each class, so that a class of two does not win on one stray vote.


class PriorFreeTrees(ExtraTreesClassifier):
    """Extra trees whose votes are divided by the class sizes, which suits balanced accuracy.

    Class weights do less the purer the leaves are. With a rare class, a weighted forest thus
    scores worse for each column it gets, useful or not, and would favour tiny subsets.
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self.class_sizes_ = np.unique(y, return_counts=True)[1]
        return super().fit(X, y, sample_weight)

    def predict_proba(self, X: Any) -> np.ndarray:
        votes = super().predict_proba(X) / (self.class_sizes_ + _SMOOTHING)
        return votes / votes.sum(axis=1, keepdims=True)
