"""The paper's logistic regression, solved to its optimum."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import add_dummy_feature

# Longer axes make Newton's step singular. Shorter ones make the penalty on them matter.
_LONGEST = 3e7


class ConvergedLogistic(ClassifierMixin, BaseEstimator):
    """liblinear's model, whose penalty takes in the intercept, fitted by Newton's method.

    On unscaled columns liblinear stops short of the optimum, at a point that depends on the
    processor. LSVT's values reach 3e10, too much for Newton's method too, so the table's longest
    principal axes are shortened: their weights are too small for the penalty to matter.
    """

    def fit(self, X: Any, y: Any) -> Self:
        X = add_dummy_feature(X)
        _, lengths, axes = np.linalg.svd(X, full_matrices=False)
        axes = axes.T / np.maximum(1, lengths / _LONGEST)
        model = LogisticRegression(solver="newton-cholesky", fit_intercept=False, tol=1e-10)
        weights = axes @ model.fit(X @ axes, y).coef_[0]
        self.classes_, self.intercept_, self.coef_ = model.classes_, weights[0], weights[1:]
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self.classes_[(np.asarray(X) @ self.coef_ + self.intercept_ > 0).astype(int)]
