"""The baselines that do arithmetic: ReliefF, RFS, Fisher, Laplacian and fuzzy-rough entropy."""

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.stats import norm, rankdata, zscore
from sklearn.feature_selection import f_classif

import fsrepro as fs
from tests.reference import naive
from tests.tables import picks, related_table

seeds = pytest.mark.parametrize("seed", range(4))


@seeds
def test_relieff_matches_the_naive_version(seed):
    X, y, nominal = related_table(seed, n_rows=300, n_columns=11, n_nominal=[0, 3, 11, 5][seed])
    y[:4] = 8, 8, 8, 9  # Classes smaller than the neighbourhood.
    scores = fs.ReliefF(categorical_features=nominal).fit(X, y).scores_
    np.testing.assert_allclose(scores, naive.relieff(X, y, nominal), atol=1e-6)


def test_relieff_by_hand():
    # Each row's hit differs only in column 1, and its miss only in column 0.
    X = [[0, 0], [0, 1], [1, 0], [1, 1]]
    assert fs.ReliefF(n_neighbors=1).fit(X, list("aabb")).scores_.tolist() == [1, -1]


@pytest.mark.parametrize("n_queries", [None, 300])
def test_relieff_finds_an_xor(n_queries):
    X = np.random.default_rng(0).integers(2, size=(1000, 60))
    assert set(picks(fs.ReliefF(n_queries=n_queries).fit(X, X[:, 7] ^ X[:, 31]), 2)) == {7, 31}


@pytest.mark.parametrize(("seed", "shape"), [(0, (50, 8)), (1, (50, 8)), (2, (20, 45))])
def test_rfs_matches_the_printed_algorithm(seed, shape):
    X, y, _ = related_table(seed, *shape)
    fitted = fs.RFS(gamma=2).fit(X, y)
    norms, objective = naive.rfs(X, y, gamma=2)
    assert fitted.objective_ == pytest.approx(objective, rel=1e-4)
    np.testing.assert_allclose(fitted.scores_, norms, atol=0.01)


def test_rfs_on_two_classes_solves_a_linear_programme():
    X, y, _ = related_table(3, n_rows=80)
    A = np.hstack([(X - X.mean(axis=0)) / X.std(axis=0), np.eye(80)])
    best = linprog(np.ones(2 * A.shape[1]), A_eq=np.hstack([A, -A]), b_eq=2 * y - 1)
    assert fs.RFS().fit(X, y).objective_ == pytest.approx(np.sqrt(2) * best.fun, rel=1e-4)


@seeds
def test_fisher_is_a_rescaled_f_statistic(seed):
    X, y, _ = related_table(seed, n_rows=4500, n_columns=40)
    n_classes = y.max() + 1
    expected = f_classif(X, y)[0] * (n_classes - 1) / (len(y) - n_classes)
    np.testing.assert_allclose(fs.FisherScore().fit(X + 1e6, y).scores_, expected, rtol=1e-6)


def test_fisher_of_a_nominal_column_is_that_of_its_best_coding():
    X, y, _ = related_table(0, n_rows=500, n_nominal=1)
    rates = np.array([y[X[:, 0] == level].mean() for level in X[:, 0]])
    table = np.column_stack([X[:, 0], rates, X[:, 1] > 0, X[:, 1] > 0, y])
    scores = fs.FisherScore(categorical_features=[0, 2]).fit(table, y).scores_
    assert 1 + scores[0] == pytest.approx((1 + scores[1]) * (500 - 4) / (500 - 2))
    assert scores[2] == pytest.approx(scores[3])
    assert 1e9 < scores[4] < np.inf


@seeds
def test_laplacian_matches_the_dense_formula(seed):
    X, _, nominal = related_table(seed, n_rows=[40, 300, 600, 100][seed], n_nominal=seed)
    criterion = fs.LaplacianScore(categorical_features=nominal).fit(X).criterion_
    np.testing.assert_allclose(criterion, naive.laplacian(X, nominal), atol=1e-6)


def test_laplacian_finds_the_columns_that_hold_the_clusters():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 8))
    X[:100, [2, 5]] += 8
    assert set(picks(fs.LaplacianScore().fit(X), 2)) == {2, 5}


@seeds
def test_fuzzy_rough_matches_the_naive_version_and_only_falls(seed):
    X, y, nominal = related_table(seed, n_rows=150 + seed, n_nominal=3 * seed)
    X = X.round(1)  # Many differences then equal a margin exactly.
    fitted = fs.FuzzyRoughEntropy(categorical_features=nominal).fit(X, y)
    expected, entropies = naive.fuzzy_rough(X, y, nominal, 9)
    assert picks(fitted, fitted.support_.sum()) == expected
    np.testing.assert_allclose(fitted.entropies_, entropies, atol=1e-4)
    assert (np.diff(fitted.entropies_) <= 0).all()
    assert fitted.entropies_[-1] == 0


def test_fuzzy_rough_on_wdbc():
    fitted = fs.FuzzyRoughEntropy(n_features_to_select=5).fit(*fs.load_dataset("wdbc"))
    assert picks(fitted, 5) == [27, 20, 21, 6, 15]


def normal_scores(y):
    return np.round(norm.ppf((rankdata(y) - 0.5) / len(y)) * 1024) / 1024


@seeds
def test_rrelieff_matches_the_naive_version(seed):
    X, _, nominal = related_table(seed, n_rows=300, n_columns=11, n_nominal=[0, 3, 11, 5][seed])
    y = np.exp(X[:, 0] + X[:, -1] + np.random.default_rng(seed).normal(size=300)).round(seed)
    fitted = fs.ReliefF(categorical_features=nominal, task="regression").fit(X, y)
    np.testing.assert_allclose(
        fitted.scores_, naive.rrelieff(X, normal_scores(y), nominal), atol=1e-6
    )


def test_rrelieff_finds_a_product():
    X = np.random.default_rng(0).uniform(-1, 1, size=(600, 12))
    assert set(picks(fs.ReliefF().fit(X, X[:, 3] * X[:, 8]), 2)) == {3, 8}


def test_rfs_on_a_numeric_target_solves_a_linear_programme():
    X, _, _ = related_table(3, n_rows=80)
    X, y = X[:, 1:], X[:, 0]
    A = np.hstack([zscore(X), np.eye(80)])
    best = linprog(np.ones(2 * A.shape[1]), A_eq=np.hstack([A, -A]), b_eq=zscore(normal_scores(y)))
    assert fs.RFS().fit(X, y).objective_ == pytest.approx(best.fun, rel=1e-4)


@pytest.mark.parametrize("method", [fs.RFS, fs.ReliefF, fs.FisherScore, fs.CalibratedFSCSH])
@pytest.mark.parametrize("wild", [[999], [-1e9], [999, -999], [-99] * 15, [1e3, 1e4, 1e5]])
def test_wild_cells_do_not_hide_a_strong_column(method, wild):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(300, 8)), np.arange(300) % 2
    X[:, 5] += 3 * y
    X[:, 2] += 0.7 * y
    X[rng.permutation(300)[: len(wild)], 5] = wild
    assert picks(method().fit(X, y), 1) == [5]
    assert method(clip_outliers=False).fit(X, y).scores_[5] != method().fit(X, y).scores_[5]
