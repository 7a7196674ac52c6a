"""Bins and mutual information."""

import numpy as np
import pytest
from sklearn.metrics import mutual_info_score

from fsrepro.measures import information as counting
from fsrepro.measures.binning import bin_columns
from fsrepro.tabular.encoding import encode_table
from tests.reference import naive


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


def test_few_values_are_kept_and_missing_ones_get_a_level():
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


@pytest.mark.parametrize(("n_rows", "levels"), [(100, 4), (100, 10), (160, 32), (2000, 10)])
def test_the_correction_is_the_mean_information_of_unrelated_columns(n_rows, levels):
    pairs = np.random.default_rng(0).integers(levels, size=(60, 2, n_rows))
    mean = np.mean([naive.information(*pair) for pair in pairs])
    left = counting.beyond_chance(10.0, (levels - 1) ** 2 / n_rows, np.inf)
    assert 10 - left == pytest.approx(mean, rel=0.1)


@pytest.mark.parametrize("binning", ["quantile", "uniform"])
def test_a_few_whole_numbers_get_the_codes_that_sorting_gives(binning):
    X = np.random.default_rng(0).choice([-3, -2, 0, 1, 5], size=(700, 20)).astype(float)
    X[:, 3] = X[:, 3] > 0
    for late_fraction in (0, 0.5):
        X[-1, -1] = late_fraction
        quick, slow = (bin_columns(encode_table(t), 10, binning) for t in (X, X * 100.1))
        np.testing.assert_equal(quick, slow)
