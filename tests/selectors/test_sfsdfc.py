import numpy as np
import pytest
from sklearn.feature_selection import mutual_info_classif
from sklearn.metrics import adjusted_rand_score

import fsrepro as fs
from fsrepro.measures import design
from fsrepro.selectors.sfsdfc import clustering, knn_information
from tests.reference import naive
from tests.tables import numbers, related_table


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("discrete", [False, True])
def test_matches_the_naive_version(seed, discrete, monkeypatch):
    if seed % 2:  # The route that wide tables take.
        monkeypatch.setattr(clustering, "_MOST_HELD", 0)
        monkeypatch.setattr(clustering, "_TILE", 5)
        monkeypatch.setattr(design, "_WIDEST_HELD", 0)
    X, y, nominal = related_table(seed, n_columns=16, n_nominal=16 * discrete)
    radius = [2 / 3, 0.2][seed // 4]
    fitted = fs.SFSDFC(radius=radius, categorical_features=nominal).fit(X, y)

    if discrete:
        D = np.array([[1 - naive.uncertainty(a, b) for a in X.T] for b in X.T])
        relevance = np.array([naive.information(column, y) for column in X.T])
    else:
        D = np.array([[naive.compression_distance(a, b) for a in X.T] for b in X.T])
        relevance = np.array([naive.ross(column, y) for column in X.T])
    centres, homes = naive.cluster(D, radius)
    best = {max(np.flatnonzero(homes == c), key=lambda j: (relevance[j], j == c)) for c in centres}
    assert fitted.cluster_centers_.tolist() == centres
    assert fitted.cluster_centers_[fitted.cluster_labels_].tolist() == homes
    assert set(fitted.get_support(indices=True)) == {*centres, *best}


@pytest.mark.parametrize("seed", range(3))
def test_relevance_is_the_ross_estimate(seed):
    X, y, _ = related_table(seed, n_rows=200, n_columns=4)
    y[:3] = 7, 7, 8
    selector = fs.SFSDFC(categorical_features=[])
    expected = mutual_info_classif(X, y, random_state=0) / np.log(2)
    np.testing.assert_allclose(selector.fit(X, y).relevance_, expected, atol=0.01)
    for table in (X, X.round(1), X.round()):
        expected = [naive.ross(column, y) for column in table.T]
        np.testing.assert_allclose(selector.fit(table, y).relevance_, expected, atol=1e-10)


@pytest.mark.parametrize(
    ("name", "centres"),
    [
        ("wdbc", "8 9 11 18 21 27"),
        ("libras", "16 19 40 51 65 66 87"),
        ("soybean_large", "0 1 3 5 6 10 11 20 26 33"),
    ],
)
def test_centres_found_by_an_independent_implementation(name, centres):
    assert fs.SFSDFC().fit(*fs.load_dataset(name)).cluster_centers_.tolist() == numbers(centres)


@pytest.mark.parametrize(
    ("name", "size"), [("hepatitis", 11), ("autos", 12), ("german_credit", 12), ("libras", 14)]
)
def test_sizes_found_by_an_independent_implementation(name, size):
    X, y = fs.load_dataset(name)
    assert fs.SFSDFC(categorical_features=X.dtypes == "category").fit(X, y).support_.sum() == size


def test_planted_groups_are_recovered():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(5), [3, 4, 5, 6, 7])
    factors = rng.normal(size=(400, 5))
    X = factors[:, groups] + 0.3 * rng.normal(size=(400, 25))
    assert adjusted_rand_score(fs.SFSDFC().fit(X, factors[:, 0] > 0).cluster_labels_, groups) == 1


def test_few_values_mean_discrete_unless_types_are_declared():
    rows = np.arange(100.0)
    X = np.column_stack([rows % 9, rows % 10, np.where(rows < 50, 0, rows), rows % 9])
    X[0, 3] = np.nan
    assert fs.SFSDFC().fit(X, rows % 2).discrete_.tolist() == [True, False, False, True]
    assert not fs.SFSDFC(categorical_features=[]).fit(X, rows % 2).discrete_.any()


def test_two_columns_are_one_cluster_only_if_they_are_copies():
    X = np.random.default_rng(0).normal(size=(100, 2))
    assert fs.SFSDFC().fit(X, X[:, 0] > 0).support_.tolist() == [True, True]
    assert fs.SFSDFC().fit(X[:, [0, 0]], X[:, 0] > 0).support_.tolist() == [True, False]


@pytest.mark.parametrize(
    ("name", "centres"),
    [("wdbc", "4 6 7 12 13 16 19 21 22 25 26 27 28"), ("libras", "16 19 34 35 51 57 65 66 77")],
)
def test_the_released_variant_finds_the_centres_of_the_authors_program(name, centres):
    fitted = fs.SFSDFC(variant="released", categorical_features=[]).fit(*fs.load_dataset(name))
    assert fitted.cluster_centers_.tolist() == numbers(centres)


@pytest.mark.parametrize("seed", range(6))
def test_the_released_variant_keeps_each_clusters_most_relevant_member_alone(seed):
    X, y, nominal = related_table(seed, n_columns=14, n_nominal=[0, 1, 7, 14][seed % 4])
    X[:, -1] = X[:, -2]
    fitted = fs.SFSDFC(variant="released", categorical_features=nominal).fit(X, y)
    by_cluster = fitted.explain().groupby("cluster").score
    assert sorted(by_cluster.idxmax()) == fitted.get_support(indices=True).tolist()


def growth_with_rows():
    rng = np.random.default_rng(0)
    work = [
        fs.SFSDFC().fit(rng.normal(size=(n, 3)), np.arange(n) % 2).n_operations_ for n in (100, 400)
    ]
    return np.log(work[1] / work[0]) / np.log(4)


def test_the_count_of_operations_catches_a_quadratic_step(monkeypatch):
    assert growth_with_rows() < 1.15
    # Scanning from the start for every row gives the same answers, in quadratic time.
    advance = knn_information._advance
    monkeypatch.setattr(knn_information, "_advance", lambda v, n, _, *rest: advance(v, n, 0, *rest))
    for name in ("_count_between", "_neighbour_sums"):
        monkeypatch.setattr(knn_information, name, getattr(knn_information, name).py_func)
    assert growth_with_rows() > 1.7


@pytest.mark.parametrize("selector", [fs.SFSDFC(), fs.SFSDFC(variant="released"), fs.FRMRRP()])
def test_a_skewed_numeric_target_is_taken(selector):
    X = np.random.default_rng(0).normal(size=(400, 6))
    fitted = selector.fit(X, np.exp(3 * X[:, 4]))
    assert (fitted.task_, fitted.explain().score.idxmax()) == ("regression", 4)
    assert fitted.support_[4]
