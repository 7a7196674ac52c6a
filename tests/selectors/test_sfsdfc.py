import numpy as np
import pytest
from sklearn.feature_selection import mutual_info_classif
from sklearn.metrics import adjusted_rand_score

import fsrepro as fs
from fsrepro.measures import design
from fsrepro.selectors.sfsdfc import clustering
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
