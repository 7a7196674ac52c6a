"""The FS-CSH paper's two artificial problems, and its preparation of five real datasets."""

from functools import cache

import numpy as np
import pandas as pd

from fsrepro.datasets import load_dataset
from fsrepro.tabular.options import check_choice

LEAST_VARIANCE = 0.05
OUTLIER_VARIANCE = 10_000
_STANDARD_DEVIATIONS = 2.58
_GREY_LEVELS = 256
EQUALISATIONS = "per image", "per pixel"
_PAPERS_BEST = {"pima": [2, 6, 3, 7, 8, 1, 4, 5], "wdbc": [21, 5, 23, 1, 3, 28], "lsvt": [153, 84]}


def rectangle(alpha: float, n_rows: int, seed: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Uniform points in the unit square. Class 1 is x < α and y < 1/(2α): half the area."""
    if not 0.5 <= alpha <= 1:
        raise ValueError(f"alpha must be from 0.5 to 1 for the rectangle to fit, not {alpha}.")
    X = pd.DataFrame(np.random.RandomState(seed).random_sample((n_rows, 2)), columns=["X", "Y"])
    return X, np.where((X["X"] < alpha) & (X["Y"] < 1 / (2 * alpha)), 1, 2)


def gaussians(sigma: float, n_rows: int, seed: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Equally likely classes from Eqs. 24 and 25. One seed gives the same draws for every σ."""
    random = np.random.RandomState(seed)
    y = random.randint(1, 3, n_rows)
    across, upright = random.standard_normal((2, n_rows))
    x = np.where(y == 1, sigma * across, 0.5 + 0.1 * across)
    return pd.DataFrame({"X": x, "Y": 0.1 * upright}), y


def prepared(name: str, equalisation: str = "per image") -> tuple[pd.DataFrame, pd.Series]:
    """A dataset after the paper's preprocessing, which never looks at the labels."""
    check_choice(equalisation, "equalisation", EQUALISATIONS)
    X, y = _prepared(name, equalisation)
    return X.copy(), y.copy()


@cache
def _prepared(name: str, equalisation: str) -> tuple[pd.DataFrame, pd.Series]:
    X, y = load_dataset(name)
    if name == "lsvt":
        X = X.loc[:, X.var() >= LEAST_VARIANCE]
        X = X.clip(*outlier_limits(X), axis=1)
    elif name == "olivetti_faces":
        X = equalise(X) if equalisation == "per image" else equalise(X.T).T
    return X, y


def papers_ranking(name: str) -> pd.Index:
    """The best attributes that the paper names for a dataset, best first."""
    check_choice(name, "A dataset with a printed ranking", list(_PAPERS_BEST))
    return load_dataset(name)[0].columns[np.array(_PAPERS_BEST[name]) - 1]


def outlier_limits(
    X: pd.DataFrame, n_intervals: int = 10, rare: float = 0.05
) -> tuple[pd.Series, pd.Series]:
    """The lowest and highest value that LSVT's outlier step keeps in each column.

    In columns of large variance, intervals holding under `rare` of the rows are set aside, and the
    limits are 2.58 standard deviations from the mean of the rest. The paper gives neither number.
    """
    low, high = X.min(), X.max()
    for name in X.columns[X.var() > OUTLIER_VARIANCE]:
        interval = pd.cut(X[name], n_intervals, labels=False)
        share = interval.map(interval.value_counts(normalize=True))
        common = X[name][share >= min(rare, share.max())]
        reach = _STANDARD_DEVIATIONS * common.std()
        low[name], high[name] = common.mean() - reach, common.mean() + reach
    return low, high


def equalise(images: pd.DataFrame) -> pd.DataFrame:
    """Equalise each row's histogram: a pixel becomes the share of pixels that are no brighter."""
    share = images.rank(axis=1, method="max", pct=True)
    return (share * (_GREY_LEVELS - 1)).round()
