"""Bins, mutual information, and the selectors that count: mRMR, MIFS and CFS."""

import numpy as np
import pytest
from sklearn.metrics import mutual_info_score

import fsrepro as fs
from fsrepro.measures import information as counting
from fsrepro.measures.binning import bin_columns
from fsrepro.tabular.encoding import encode_table
from tests.reference import naive
from tests.tables import numbers, picks, related_table


def bins(column, binning="quantile", n_bins=10):
    return bin_columns(encode_table(np.array(column)[:, None]), n_bins, binning)[0][0]


@pytest.mark.parametrize("seed", range(30))
def test_quantile_bins_match_the_naive_ones(seed):
    rng = np.random.default_rng(seed)
    column = rng.normal(size=rng.integers(20, 5000)).round(rng.integers(0, 4))
    for value in rng.normal(size=seed % 4):
        column[rng.random(len(column)) < rng.random()] = value
    n_bins = rng.integers(2, 30)
    np.testing.assert_array_equal(bins(column, n_bins=n_bins), naive.quantile_bins(column, n_bins))


@pytest.mark.parametrize("sign", [1, -1])
def test_a_skewed_column_does_not_collapse(sign):
    column = sign * np.append(np.zeros(910), np.arange(1, 91))
    assert sorted(np.bincount(bins(column))) == [10] * 9 + [910]


def test_few_values_are_kept_and_gaps_get_a_level():
    assert bins([0, 1, 1000, np.nan, 1], "uniform").tolist() == [0, 1, 2, 3, 1]


def test_a_value_on_an_edge_goes_up_in_any_unit():
    column = np.append(
        np.linspace(0.98, 3.88, 20), 3.3
    )  # (3.3 - 0.98) / 0.29 is 7.999... in floats.
    assert [bins(column * unit, "uniform")[-1] for unit in (1, 3, 100, 0.07)] == [8] * 4


@pytest.mark.parametrize(
    ("n_rows", "n_values"), [(50, 4), (777, 9), (5000, 3), (5000, 14), (5000, 120)]
)
def test_information_matches_scikit_learn(n_rows, n_values):
    rng = np.random.default_rng(0)
    X = rng.integers(n_values, size=(n_rows, 4)) // [1, 1, 2, 1]
    y = (X[:, 0] + rng.integers(2, size=n_rows)) % 3
    measured, every = counting.Information(encode_table(X), y, 250), np.arange(4)
    expected = [[mutual_info_score(a, b) / np.log(2) for b in X.T] for a in [*X.T, y]]
    np.testing.assert_allclose(measured.shared(every, every), expected[:4], atol=1e-12)
    np.testing.assert_allclose(measured.relevance, expected[4], atol=1e-12)


@pytest.mark.parametrize("seed", range(6))
def test_lazy_searches_match_the_exhaustive_ones(seed, monkeypatch):
    monkeypatch.setattr(counting, "_CELLS_PER_PIECE", 500)
    X, y, _ = related_table(seed, n_rows=60 + 150 * (seed % 2), n_columns=10, n_nominal=10)
    assert picks(fs.MRMR(n_features_to_select=8).fit(X, y), 8) == naive.mrmr(X, y, 8)
    mifs = fs.MIFS(n_features_to_select=8, beta=0.7, n_jobs=2).fit(X, y)
    assert picks(mifs, 8) == naive.mrmr(X, y, 8, beta=0.7)
    greedy = naive.forward(10, 5, lambda chosen, j: naive.cfs_merit(X, y, [*chosen, j]))
    assert picks(fs.CFS(n_features_to_select=5).fit(X, y), 5) == greedy
    cfs = fs.CFS().fit(X, y)
    assert cfs.get_support(indices=True).tolist() == naive.cfs_best_first(X, y)
    assert cfs.merit_ == pytest.approx(naive.cfs_merit(X, y, naive.cfs_best_first(X, y)))


@pytest.mark.parametrize("seed", range(3))
def test_long_columns_counted_two_at_a_time_give_the_same_picks(seed):
    X, y, _ = related_table(seed, n_rows=2500, n_columns=11, n_nominal=11)
    assert picks(fs.MRMR(n_features_to_select=6).fit(X, y), 6) == naive.mrmr(X, y, 6)


def test_wdbc_agrees_with_other_implementations():
    X, y = fs.load_dataset("wdbc")
    options = {"n_features_to_select": 20, "binning": "uniform"}
    assert picks(fs.MRMR(**options).fit(X, y), 20) == numbers(
        "27 21 20 10 28 7 26 13 2 24 16 23 12 1 6 22 18 25 4 3"
    )
    assert picks(fs.MIFS(**options).fit(X, y), 20) == numbers(
        "27 20 1 16 28 14 13 4 18 11 29 12 19 21 8 24 10 9 17 3"
    )
    kept = fs.CFS(binning="uniform").fit(X, y).get_support(indices=True)
    assert kept.tolist() == numbers("6 7 12 13 20 21 22 23 26 27")


def test_a_dropped_copy_names_its_twin():
    X, y = fs.load_dataset("wine")
    report = fs.MRMR(n_features_to_select=3).fit(X.assign(twin=X.Flavanoids), y).explain()
    assert report.why["twin"].endswith("with Flavanoids")
