"""The forest behind `default_classifier`."""

from typing import Any, Self

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import ExtraTreeClassifier, ExtraTreeRegressor
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

_N_TREES, _LEAF_ROWS = 50, 3
_SMOOTHING = 5  # Rows added to each class, so that a class of two does not win on one stray vote.
_FEW_INDICATORS = 8000  # Rows × classes.


class PriorFreeTrees(ClassifierMixin, BaseEstimator):
    """Extra trees whose votes are divided by the class sizes, which suits balanced accuracy.

    Class weights do less the purer the leaves are. With a rare class, a weighted forest thus
    scores worse for each column it gets, useful or not, and would favour tiny subsets.

    The trees are scikit-learn's. Its own forest spends nine tenths of a small fit on cloning
    them and checking their labels, and a search fits hundreds of forests.
    """

    def __init__(self, random_state: int | np.random.RandomState | None = None) -> None:
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float32, order="F")
        self.classes_, codes, self.class_sizes_ = np.unique(
            y, return_inverse=True, return_counts=True
        )
        kind, targets = ExtraTreeClassifier, codes.astype(float)
        if len(y) * len(self.classes_) <= _FEW_INDICATORS:
            # The indicators' variance is the Gini impurity, and a regressor checks no labels.
            kind, targets = ExtraTreeRegressor, np.eye(len(self.classes_))[codes]
        rng = check_random_state(self.random_state)
        grower = kind(min_samples_leaf=_LEAF_ROWS, max_features="sqrt", random_state=rng)
        with config_context(skip_parameter_validation=True):
            self.trees_ = [grower.fit(X, targets, check_input=False).tree_ for _ in range(_N_TREES)]
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float32, reset=False)
        votes = sum(tree.predict(X) for tree in self.trees_)
        votes = np.reshape(votes, (len(X), -1)) / (self.class_sizes_ + _SMOOTHING)
        return votes / votes.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> np.ndarray:
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]
