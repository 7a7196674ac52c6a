"""Do methods differ? Tests over datasets (Demšar 2006) or over one dataset's folds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import lgamma

import numpy as np
import pandas as pd
from scipy import stats

from fsrepro.tabular.options import check_number

FRIEDMAN, WILCOXON, CORRECTED_T = "Friedman", "Wilcoxon", "corrected resampled t"
_DIGITS = 10  # Scores that agree this far are tied.


def rank_rows(scores: pd.DataFrame) -> pd.DataFrame:
    """Rank the methods (columns) in each row: 1 is the highest score, and ties share a rank.

    Parameters
    ----------
    scores : pandas.DataFrame
        A row per dataset and a column per method.

    Returns
    -------
    pandas.DataFrame

    Examples
    --------
    >>> rank_rows(pd.DataFrame([[0.9, 0.7, 0.9]])).values.tolist()
    [[1.5, 3.0, 1.5]]
    """
    return scores.astype(float).round(_DIGITS).rank(axis=1, ascending=False)


@dataclass(frozen=True)
class RankTest:
    """Whether any methods differ, and which.

    Attributes
    ----------
    test : str
        "Friedman" over datasets, or "corrected resampled t" over one dataset's folds.
    mean_ranks : pandas.Series
        Each method's mean rank. 1 is best.
    statistic, p_value : float
        Friedman's χ², corrected for ties. Over folds, the largest |t| of any pair, and its p-value
        after Holm's correction.
    iman_davenport, iman_davenport_p_value : float
        The F form of Friedman's test, which is less conservative. NaN over folds.
    pair_p_values : pandas.DataFrame
        For each pair, Nemenyi's p-value. Over folds, the t-test's after Holm's correction.
    critical_difference : float
        The least difference in mean rank that Nemenyi's test calls significant. NaN over folds.
    alpha : float
        The level of significance.
    """

    test: str
    mean_ranks: pd.Series
    statistic: float
    p_value: float
    pair_p_values: pd.DataFrame
    alpha: float
    critical_difference: float = np.nan
    iman_davenport: float = np.nan
    iman_davenport_p_value: float = np.nan


def rank_test(
    scores: pd.DataFrame, alpha: float = 0.05, test_to_train: float | None = None
) -> RankTest:
    """Test whether any of the methods differ.

    Parameters
    ----------
    scores : pandas.DataFrame
        A row per dataset and a column per method. Higher is better.
    alpha : float, default=0.05
        The level of significance.
    test_to_train : float, optional
        If the rows are one dataset's folds, their test rows over their training rows. Folds are
        not independent, so `pairwise_tests` then takes the place of Friedman's test.

    Returns
    -------
    RankTest

    References
    ----------
    J. Demšar. Statistical Comparisons of Classifiers over Multiple Data Sets. JMLR 7, 2006.

    Examples
    --------
    >>> scores = pd.DataFrame({"a": [9, 8, 7, 9], "b": [5, 6, 8, 7], "c": [1, 2, 3, 4]})
    >>> test = rank_test(scores)
    >>> test.mean_ranks.tolist(), round(test.p_value, 3)
    ([1.25, 1.75, 3.0], 0.039)
    """
    check_number(alpha, "alpha", 0, 1)
    _check_scores(scores)
    (n, k), ranks, names = scores.shape, rank_rows(scores), scores.columns
    mean = ranks.mean().rename("mean rank")
    if test_to_train is not None:
        pairs, matrix = pairwise_tests(scores, test_to_train), np.ones((k, k))
        matrix[np.triu_indices(k, 1)] = matrix.T[np.triu_indices(k, 1)] = pairs.p_holm
        largest, p_value = float(pairs.statistic.abs().max()), float(pairs.p_holm.min())
        return RankTest(
            CORRECTED_T, mean, largest, p_value, pd.DataFrame(matrix, names, names), alpha
        )

    from scikit_posthocs import posthoc_nemenyi_friedman  # It takes a second to import.

    if mean.nunique() == 1:
        chi_square = 0.0
    elif k == 2:  # scipy's wants three methods. With two, the test counts wins.
        chi_square = float(stats.chisquare((ranks == 1).sum()).statistic)
    else:
        chi_square = float(stats.friedmanchisquare(*ranks.to_numpy().T).statistic)
    left = n * (k - 1) - chi_square
    f = (n - 1) * chi_square / left if left > 1e-9 else np.inf
    # Where all datasets agree F is infinite, but the chance of that is not nil.
    f_p_value = max(stats.f.sf(f, k - 1, (k - 1) * (n - 1)), np.exp((1 - n) * lgamma(k + 1)))
    return RankTest(
        FRIEDMAN,
        mean,
        chi_square,
        float(stats.chi2.sf(chi_square, k - 1)),
        pd.DataFrame(posthoc_nemenyi_friedman(ranks.to_numpy()).to_numpy(), names, names),
        alpha,
        float(stats.studentized_range.isf(alpha, k, np.inf) * np.sqrt(k * (k + 1) / (12 * n))),
        f,
        float(f_p_value),
    )


def pairwise_tests(
    scores: pd.DataFrame, test_to_train: float | None = None, against: str | None = None
) -> pd.DataFrame:
    """Test each pair of methods, with Holm's correction for the number of pairs.

    Parameters
    ----------
    scores : pandas.DataFrame
        A row per dataset and a column per method. Higher is better. The test is Wilcoxon's
        signed-rank test, with ties split evenly.
    test_to_train : float, optional
        If the rows are one dataset's folds, their test rows over their training rows. The test is
        then the corrected resampled t-test, which allows for the rows that folds share.
    against : str, optional
        Test only this method against each other one.

    Returns
    -------
    pandas.DataFrame
        A row per pair: `selector`, `rival`, the former's `wins`, `ties` and `losses`, its mean
        `difference`, the `test`, its `statistic`, the two-sided `p_value`, and `p_holm`.

    References
    ----------
    C. Nadeau and Y. Bengio. Inference for the Generalization Error. Machine Learning 52, 2003.

    Examples
    --------
    >>> scores = pd.DataFrame({"a": [9, 8, 7, 9, 6, 9], "b": [5, 6, 4, 8, 1, 3]})
    >>> pairwise_tests(scores).loc[0, ["wins", "losses", "p_holm"]].astype(float).tolist()
    [6.0, 0.0, 0.03125]
    """
    _check_scores(scores)
    if against is not None and against not in scores:
        raise ValueError(f"against must be one of {list(scores)}, not {against!r}.")
    pairs = [(against, b) for b in scores if b != against] if against else combinations(scores, 2)
    rows = []
    for a, b in pairs:
        gains = (scores[a] - scores[b]).to_numpy(dtype=float).round(_DIGITS)
        outcomes = [np.sum(np.sign(gains) == sign) for sign in (1, 0, -1)]
        rows.append((a, b, *outcomes, gains.mean(), *_test_gains(gains, test_to_train)))
    names = "selector rival wins ties losses difference test statistic p_value"
    table = pd.DataFrame(rows, columns=names.split())
    rising = table.p_value.sort_values()
    return table.assign(p_holm=(rising * np.arange(len(rising), 0, -1)).cummax().clip(upper=1))


def _test_gains(gains: np.ndarray, test_to_train: float | None) -> tuple[str, float, float]:
    if not gains.any():
        return WILCOXON if test_to_train is None else CORRECTED_T, 0.0, 1.0
    if test_to_train is None:
        result = stats.wilcoxon(gains, zero_method="zsplit")
        return WILCOXON, result.statistic, result.pvalue
    with np.errstate(divide="ignore"):
        t = gains.mean() / np.sqrt((1 / len(gains) + test_to_train) * gains.var(ddof=1))
    return CORRECTED_T, t, 2 * stats.t.sf(abs(t), len(gains) - 1)


def _check_scores(scores: pd.DataFrame) -> None:
    n, k = scores.shape
    if n < 2 or k < 2:
        raise ValueError(f"A test needs two rows and two methods, not {n} and {k}.")
    if lacking := list(scores.columns[scores.isna().any()]):
        raise ValueError(f"A test needs every score, but some are missing for {lacking}.")


def stability(subsets: Iterable[Sequence[int]], n_columns: int) -> float:
    """Return Nogueira's (2018) index: 1 if the subsets are equal, about 0 if they are random.

    It is undefined (NaN) for one subset, and when every subset is empty or complete.

    Parameters
    ----------
    subsets : iterable of sequences of int
        The positions of the columns that each fit kept.
    n_columns : int
        The table's width.

    Returns
    -------
    float

    References
    ----------
    S. Nogueira, K. Sechidis and G. Brown. On the Stability of Feature Selection Algorithms. JMLR
    18, 2018.

    Examples
    --------
    >>> round(stability([[0, 1], [0, 1], [0, 2]], n_columns=4), 2)
    0.33
    """
    kept = np.array([np.isin(np.arange(n_columns), subset) for subset in subsets])
    if len(kept) < 2 or kept.all() or not kept.any():
        return float("nan")
    share = kept.mean()
    return float(1 - kept.var(axis=0, ddof=1).mean() / (share * (1 - share)))
