"""The tables that the benchmarks run on."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from fsrepro import load_dataset

Workload = tuple[Any, np.ndarray]


def synthetic(n_rows: int, n_columns: int) -> Workload:
    """Two classes. Ten columns carry signal, ten are noisy mixtures of those, the rest is noise."""
    rng = np.random.default_rng(n_rows + n_columns)
    y = rng.integers(2, size=n_rows)
    X = rng.standard_normal((n_rows, n_columns))
    signal, mixtures = rng.permutation(n_columns)[:20].reshape(2, 10)
    X[:, signal] += y[:, None] * np.linspace(0.3, 1.2, 10)
    X[:, mixtures] = 0.3 * X[:, mixtures] + X[:, signal] @ rng.standard_normal((10, 10)) / 3
    return X, y


def mixed(n_rows: int, n_columns: int) -> Workload:
    """`synthetic` as a DataFrame, with a third of its columns as text and 5% of cells missing."""
    X, y = synthetic(n_rows, n_columns)
    frame = pd.DataFrame(X).add_prefix("c")
    for name in frame.columns[::3]:
        frame[name] = pd.qcut(frame[name], 5, labels=list("ebdac")).astype("str")
    return frame.mask(np.random.default_rng(0).random(X.shape) < 0.05), y


def real(name: str) -> Workload:
    X, y = load_dataset(name)
    return np.ascontiguousarray(X.loc[:, X.nunique() > 1], dtype=float), pd.factorize(y)[0]


def as_numbers(X: Any) -> np.ndarray:
    """What the user of a numbers-only peer must first do to a DataFrame."""
    if isinstance(X, np.ndarray):
        return X
    columns = [
        column.fillna(column.median()) if column.dtype == float else pd.factorize(column)[0]
        for _, column in X.items()
    ]
    return np.column_stack(columns)


WORKLOADS: dict[str, Callable[[], Workload]] = {
    **{
        f"{n:,} × {m:,}": partial(synthetic, n, m)
        for n, m in [(569, 30), (2000, 500), (100, 10_000), (50_000, 50)]
    },
    "MUSK": partial(real, "musk_clean1"),
    "Optdigits": partial(real, "optdigits"),
    "mixed": partial(mixed, 4000, 60),
}
