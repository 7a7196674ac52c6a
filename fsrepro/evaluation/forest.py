"""The forest behind `default_classifier`."""

from typing import Any, Self

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier


class BalancedTrees(ExtraTreesClassifier):
    """Extra trees in which every class weighs the same.

    `class_weight="balanced"` means this too, but fails on labels like "0" in scikit-learn 1.9.
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        _, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
        weights = (len(codes) / (len(counts) * counts))[codes]
        return super().fit(X, y, weights if sample_weight is None else weights * sample_weight)
