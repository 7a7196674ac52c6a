"""liblinear's two-class model with C = 1, by plain Newton steps on a rescaled Hessian."""

import numpy as np
from scipy.special import expit


def loss(weights, signed):
    """`signed` holds the rows with a 1 appended, negated for the first class."""
    return weights @ weights / 2 + np.logaddexp(0, -(signed @ weights)).sum()


def optimum(signed):
    weights = np.zeros(signed.shape[1])
    for _ in range(60):
        misfit = expit(-(signed @ weights))
        hessian = (signed.T * (misfit * (1 - misfit))) @ signed + np.eye(len(weights))
        scale = np.diag(hessian) ** -0.5
        gradient = weights - misfit @ signed
        step = scale * np.linalg.solve(hessian * np.outer(scale, scale), scale * gradient)
        while loss(weights - step, signed) > loss(weights, signed):
            step /= 2
        weights -= step
    return weights
