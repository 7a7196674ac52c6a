import numpy as np
import pandas as pd
import pytest
from scipy.stats import friedmanchisquare

from fsrepro.evaluation import rank_rows, rank_test, stability
from fsrepro.papers import sfsdfc
from fsrepro.papers.published import load_published


def test_friedman_and_nemenyi_match_other_libraries_on_tied_scores():
    from scikit_posthocs import posthoc_nemenyi_friedman

    scores = pd.DataFrame(np.random.default_rng(0).integers(5, size=(13, 6)) + np.arange(6) // 2)
    test = rank_test(scores)
    assert (test.statistic, test.p_value) == pytest.approx(friedmanchisquare(*scores.T.values))
    np.testing.assert_allclose(test.nemenyi, posthoc_nemenyi_friedman(scores), atol=1e-6)
    # Demšar (2006), Table 5: q = 2.850 for six methods.
    assert test.critical_difference == pytest.approx(2.850 * np.sqrt(6 * 7 / (6 * 13)), abs=1e-3)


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
