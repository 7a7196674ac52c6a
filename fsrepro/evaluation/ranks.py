"""Statistics over many datasets or folds: ranks, Friedman, Nemenyi and selection stability."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats


def rank_rows(scores: pd.DataFrame) -> pd.DataFrame:
    """Rank the methods (columns) in each row: 1 is the highest score, and ties share a rank."""
    return scores.astype(float).round(10).rank(axis=1, ascending=False)


@dataclass(frozen=True)
class RankTest:
    """Friedman's test and Nemenyi's post-hoc test (Demšar 2006)."""

    mean_ranks: pd.Series
    statistic: float
    p_value: float
    nemenyi: pd.DataFrame
    critical_difference: float
    alpha: float


def rank_test(scores: pd.DataFrame, alpha: float = 0.05) -> RankTest:
    """Test whether the methods (columns) differ over the datasets (rows); higher is better."""
    n, k = scores.shape
    if n < 2 or k < 2:
        raise ValueError(f"A rank test needs two rows and two methods, not {n} and {k}.")
    if scores.isna().any(axis=None):
        lacking = list(scores.columns[scores.isna().any()])
        raise ValueError(f"A rank test needs every score, but some are missing for {lacking}.")
    ranks = rank_rows(scores)
    mean = ranks.mean().rename("mean rank")
    # The form of Friedman's statistic that allows for ties, and for two methods.
    spread = ((ranks - (k + 1) / 2) ** 2).to_numpy().sum()
    statistic = (k - 1) * n**2 * ((mean - (k + 1) / 2) ** 2).sum() / spread if spread else 0.0
    error = np.sqrt(k * (k + 1) / (12 * n))
    gaps = np.abs(np.subtract.outer(mean.to_numpy(), mean.to_numpy()))
    pairs = stats.studentized_range.sf(gaps / error, k, np.inf)
    return RankTest(
        mean_ranks=mean,
        statistic=float(statistic),
        p_value=float(stats.chi2.sf(statistic, k - 1)),
        nemenyi=pd.DataFrame(pairs, index=mean.index, columns=mean.index),
        critical_difference=float(stats.studentized_range.isf(alpha, k, np.inf) * error),
        alpha=alpha,
    )


def stability(subsets: Iterable[Sequence[int]], n_columns: int) -> float:
    """Return Nogueira's (2018) index: 1 if the subsets are equal, about 0 if they are random.

    It is undefined (NaN) for one subset, and when every subset is empty or complete.
    """
    kept = np.array([np.isin(np.arange(n_columns), subset) for subset in subsets])
    if len(kept) < 2 or kept.all() or not kept.any():
        return float("nan")
    share = kept.mean()
    return float(1 - kept.var(axis=0, ddof=1).mean() / (share * (1 - share)))
