"""Seeded random tables for the property tests."""

import numpy as np


def related_table(seed, n_rows=60, n_columns=9, n_nominal=0):
    """Correlated columns, two to four classes, and a mask of the first `n_nominal` columns."""
    rng = np.random.default_rng(seed)
    y = rng.integers(2 + seed % 3, size=n_rows)
    factors = rng.normal(size=(n_rows, 3)) + y[:, None] * rng.random(3)
    X = factors[:, rng.integers(3, size=n_columns)]
    X = X + rng.normal(size=X.shape) * rng.uniform(0.1, 1.2, n_columns)
    X[:, :n_nominal] = X[:, :n_nominal].round().clip(-1, 2)
    return X, y, np.arange(n_columns) < n_nominal


def picks(selector, size):
    return np.argsort(selector.ranking_)[:size].tolist()


def numbers(text):
    return [int(word) for word in text.split()]
