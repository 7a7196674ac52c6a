"""The paper's logistic regression, solved to its optimum."""

from typing import Any, Self

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin

_MOST_STEPS = 200
_CONVERGED = 1e-16  # Twice the fall in loss that one more step would bring.
_NEARLY_CONVERGED = 1e-6  # From here on a full step is safe, and the loss too flat to compare.


class ConvergedLogistic(ClassifierMixin, BaseEstimator):
    """liblinear's two-class model with C = 1: ½‖w‖² plus the log loss, the intercept among w.

    On unscaled columns liblinear stops short of the optimum, at a point that depends on the
    processor's BLAS. Newton's method is indifferent to scale, and the optimum is unique.
    """

    def fit(self, X: Any, y: Any) -> Self:
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) != 2:
            raise ValueError(f"ConvergedLogistic needs two classes, not {len(self.classes_)}.")
        signed = np.column_stack([X, np.ones(len(codes))]) * (2 * codes - 1)[:, None]

        def loss(weights: np.ndarray) -> float:
            return weights @ weights / 2 + np.logaddexp(0, -(signed @ weights)).sum()

        weights = np.zeros(signed.shape[1])
        for _ in range(_MOST_STEPS):
            misfit = expit(-(signed @ weights))
            gradient = weights - misfit @ signed
            hessian = (signed.T * (misfit * (1 - misfit))) @ signed + np.eye(len(weights))
            scale = np.diag(hessian) ** -0.5
            step = scale * np.linalg.solve(hessian * np.outer(scale, scale), scale * gradient)
            promise = gradient @ step
            while promise > _NEARLY_CONVERGED and loss(weights - step) > loss(weights):
                step /= 2
            weights -= step
            if promise < _CONVERGED:
                self.coef_, self.intercept_ = weights[:-1], weights[-1]
                return self
        raise RuntimeError(f"Logistic regression did not converge in {_MOST_STEPS} steps.")

    def predict(self, X: Any) -> np.ndarray:
        return self.classes_[(np.asarray(X) @ self.coef_ + self.intercept_ > 0).astype(int)]
