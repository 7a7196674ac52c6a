import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.utils.estimator_checks import parametrize_with_checks

from fsrepro import AllRelevant
from fsrepro.search.score_tests import SHAPE, TREND, ScoreTests
from fsrepro.tabular.encoding import encode_table


@parametrize_with_checks([AllRelevant()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def p_values(X, y, **types):
    tests = ScoreTests(encode_table(X, **types), None, None)
    return tests.alone(np.arange(X.shape[1]), stats.zscore(1.0 * y)[:, None])


def test_the_tests_agree_with_scipys_correlation_and_chi_squared():
    rng = np.random.default_rng(0)
    y = np.arange(900) % 2
    X = (rng.integers(6, size=(900, 8)) + (rng.random((900, 8)) < 0.3 * y[:, None])).clip(0, 5)
    scores = stats.norm.ppf((stats.rankdata(X, axis=0) - 0.5) / 900)
    trend = [stats.pearsonr(normal, y).pvalue for normal in scores.T]
    shape = [stats.chi2_contingency(pd.crosstab(column, y)).pvalue for column in X.T]
    np.testing.assert_allclose(np.log(p_values(X, y)[:, TREND]), np.log(trend), 0.01)
    np.testing.assert_allclose(np.log(p_values(X, y)[:, SHAPE]), np.log(shape), 0.02)


def test_a_rare_value_in_a_rare_class_is_no_surer_than_fishers_exact_test():
    y = np.arange(1000) < 20
    for hits, others in (1, 0), (1, 4), (2, 3), (3, 10), (5, 5):
        column = np.isin(np.arange(1000), [*range(hits), *range(20, 20 + others)])
        exact = stats.hypergeom.sf(hits - 1, 1000, 20, hits + others)
        assert p_values(1.0 * column[:, None], y)[0, TREND] > exact / 1.5


@pytest.mark.parametrize("cuts", [None, [0], [-1.5, 1]], ids=["numbers", "2 classes", "3 classes"])
def test_it_sees_curves_pairs_levels_and_missing_values(cuts):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(900, 40))).add_prefix("x")
    X["town"] = rng.choice(list("abcde"), 900)
    absent = rng.random(900) < 0.3
    y = X.x0 + X.x1**2 - 1 + 1.5 * X.x2 * X.x3 + np.cos(4 * X.x4) + 2 * (X.town == "c") - 2 * absent
    X = X.assign(x5=X.x5.mask(absent), id=[f"p{i}" for i in range(900)])
    selector = AllRelevant(fdr=0.01).fit(X, y if cuts is None else np.digitize(y, cuts))
    assert selector.get_feature_names_out().tolist() == [*X.columns[:6], "town"]
    report = selector.explain()
    assert "by a trend" in report.why["x0"]
    assert "by a curve" in report.why["x1"]
    assert "together with x3" in report.why["x2"]
    assert report.why["x9"].startswith("no clear link")
    assert report.q_value["id"] == 1


def test_the_false_discovery_rate_holds_with_correlated_noise():
    false, found = [], []
    for seed in range(40):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(300, 100))
        X[:, 10:] += np.repeat(rng.normal(size=(300, 9)), 10, axis=1)
        kept = AllRelevant().fit(X, X[:, :10].sum(axis=1) + rng.normal(size=300) > 0).support_
        false.append(kept[10:].sum() / max(kept.sum(), 1))
        found.append(kept[:10].mean())
    assert np.mean(false) <= 0.1
    assert np.mean(found) > 0.8


NULLS = {
    "rare words, rare class": lambda rng: (rng.poisson(0.03, (300, 200)), np.arange(300) < 12),
    "few rows": lambda rng: (rng.normal(size=(16, 300)), np.arange(16) % 2),
    "many classes": lambda rng: (rng.integers(8, size=(200, 30)).astype(str), np.arange(200) % 20),
    "heavy tails": lambda rng: (rng.standard_cauchy((200, 50)), rng.lognormal(0, 3, 200)),
    "copied rows": lambda rng: (
        np.tile(rng.normal(size=(99, 30)), (3, 1)),
        np.arange(297) % 99 < 40,
    ),
}


@pytest.mark.parametrize("kind", NULLS)
def test_on_noise_it_nearly_always_finds_nothing(kind):
    tables = (NULLS[kind](np.random.default_rng(seed)) for seed in range(100))
    assert sum(AllRelevant().fit(X, y).support_.any() for X, y in tables) <= 5


def test_rows_of_one_group_are_not_independent_evidence():
    rng = np.random.default_rng(0)
    person = np.repeat(np.arange(40), 15)
    X, y = rng.normal(size=(40, 30))[person] + 0.5 * rng.normal(size=(600, 30)), person % 2
    X[:, 0] = y + rng.normal(size=600)
    assert AllRelevant().fit(X, y).support_.sum() > 10
    assert AllRelevant().fit(X, y, groups=person).get_support(indices=True).tolist() == [0]
