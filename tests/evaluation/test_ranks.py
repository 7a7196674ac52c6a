import numpy as np
import pandas as pd
import pytest
from scipy.stats import friedmanchisquare, t, ttest_rel

from fsrepro.evaluation import pairwise_tests, rank_rows, rank_test, stability
from fsrepro.papers import sfsdfc
from fsrepro.papers.published import load_published


def test_friedman_and_nemenyi_match_other_libraries_on_tied_scores():
    from scikit_posthocs import posthoc_nemenyi_friedman

    scores = pd.DataFrame(np.random.default_rng(0).integers(5, size=(13, 6)) + np.arange(6) // 2)
    test = rank_test(scores)
    assert (test.statistic, test.p_value) == pytest.approx(friedmanchisquare(*scores.T.values))
    np.testing.assert_allclose(test.pair_p_values, posthoc_nemenyi_friedman(scores), atol=1e-6)
    # Demšar (2006), Table 5: q = 2.850 for six methods.
    assert test.critical_difference == pytest.approx(2.850 * np.sqrt(6 * 7 / (6 * 13)), abs=1e-3)


# Demšar (2006), Table 6, as scipy's tests quote it: AUC on 14 datasets, in thousandths.
DEMSAR = pd.DataFrame(
    {
        "C4.5": [763, 599, 954, 628, 882, 936, 661, 583, 775, 1000, 940, 619, 972, 957],
        "m": [768, 591, 971, 661, 888, 931, 668, 583, 838, 1000, 962, 666, 981, 978],
        "cf": [771, 590, 968, 654, 886, 916, 609, 563, 866, 1000, 965, 614, 975.1, 946],
        "m+cf": [798, 569, 967, 657, 898, 931, 685, 625, 875, 1000, 962, 669, 975, 970],
    }
) / 1000  # fmt: skip


def test_demsars_worked_example():
    test = rank_test(DEMSAR)
    assert test.mean_ranks.round(3).tolist() == [3.143, 2.0, 2.893, 1.964]
    assert test.critical_difference == pytest.approx(1.25, abs=0.005)
    # He does not correct for ties, of which there are three of two methods and one of four.
    his = test.statistic * (1 - (3 * 6 + 60) / (14 * 60))
    assert (his, 13 * his / (42 - his)) == pytest.approx((9.28, 3.69), abs=0.005)
    # With the correction, R gives 10.2283, and F = 13 · 10.2283 / (42 - 10.2283).
    assert (test.statistic, test.iman_davenport) == pytest.approx((10.2283, 4.1851), abs=1e-4)
    assert test.iman_davenport_p_value == pytest.approx(0.0116, abs=1e-4)
    first = pairwise_tests(DEMSAR).iloc[0]
    assert first[["wins", "ties", "losses", "statistic"]].tolist() == [2, 2, 10, 12]


def test_wilcoxon_and_holm_match_scikit_posthocs():
    from scikit_posthocs import posthoc_wilcoxon

    scores = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 4)) + np.arange(4) / 2)
    expected = posthoc_wilcoxon(scores.to_numpy().T, p_adjust="holm").to_numpy()
    np.testing.assert_allclose(pairwise_tests(scores).p_holm, expected[np.triu_indices(4, 1)])
    assert pairwise_tests(scores.add_prefix("m"), against="m2").rival.tolist() == ["m0", "m1", "m3"]


def test_the_corrected_t_is_the_paired_t_with_a_wider_variance():
    scores = pd.DataFrame(np.random.default_rng(0).normal(size=(10, 2)) + np.arange(2))
    expected = ttest_rel(scores[0], scores[1]).statistic / np.sqrt(1 + 10 / 9)
    pair = pairwise_tests(scores, test_to_train=1 / 9).iloc[0]
    assert (pair.statistic, pair.p_value) == pytest.approx((expected, 2 * t.cdf(expected, 9)))
    assert rank_test(scores, test_to_train=1 / 9).p_value == pair.p_value


def test_two_methods_and_two_datasets_that_agree():
    test = rank_test(pd.DataFrame({"a": [2, 3], "b": [1, 2]}))
    assert test.statistic == 2
    assert test.iman_davenport_p_value == pytest.approx(0.5)


def test_equal_scores_tie_whatever_their_last_bits():
    scores = pd.DataFrame([[0.1 + 0.2, 0.3]] * 3)
    assert (rank_rows(scores) == 1.5).all(axis=None)
    assert rank_test(scores).p_value == 1


def test_stability_by_hand():
    # Shares 1, 2/3, 1/3, 0 have variances 0, 1/3, 1/3, 0: 1 - (1/6) / (1/4).
    assert stability([[0, 1], [0, 1], [0, 2]], 4) == pytest.approx(1 / 3)
    assert stability([[3, 1], [1, 3]], 9) == 1
    assert np.isnan(stability([[0, 1], [0, 1]], 2))


@pytest.mark.parametrize(
    ("name", "rows"), [("table02", []), ("table03", ["Credit Approval", "mean"])]
)
def test_sfsdfc_printed_ranks_against_its_accuracies(name, rows):
    tables = load_published(f"sfsdfc/{name}"), load_published(f"sfsdfc/{name}_ranks")
    assert sfsdfc.misranked(*tables).index.unique(0).tolist() == rows
