"""The selectors that count: mRMR, MIFS, JMI, CMIM, DISR, CFS and FCBF."""

import numpy as np
import pandas as pd
import pytest

import fsrepro as fs
from fsrepro.measures import information as counting
from fsrepro.tabular.encoding import encode_table
from tests.reference import naive
from tests.tables import numbers, picks, related_table

JOINT = [fs.JMI, fs.CMIM, fs.DISR]


@pytest.mark.parametrize("seed", range(6))
def test_lazy_searches_match_the_exhaustive_ones(seed, monkeypatch):
    monkeypatch.setattr(counting, "_CELLS_PER_PIECE", 500)
    X, y, _ = related_table(seed, n_rows=60 + 150 * (seed % 2), n_columns=10, n_nominal=10)
    assert picks(fs.MRMR(n_bins=10, n_features_to_select=8).fit(X, y), 8) == naive.mrmr(X, y, 8)
    mifs = fs.MIFS(n_bins=10, n_features_to_select=8, beta=0.7, n_jobs=2).fit(X, y)
    assert picks(mifs, 8) == naive.mrmr(X, y, 8, beta=0.7)
    greedy = naive.forward(10, 5, lambda chosen, j: naive.cfs_merit(X, y, [*chosen, j]))
    assert picks(fs.CFS(n_bins=10, n_features_to_select=5).fit(X, y), 5) == greedy
    cfs = fs.CFS(
        n_bins=10,
    ).fit(X, y)
    assert cfs.get_support(indices=True).tolist() == naive.cfs_best_first(X, y)
    assert cfs.merit_ == pytest.approx(naive.cfs_merit(X, y, naive.cfs_best_first(X, y)))


@pytest.mark.parametrize("seed", range(3))
def test_long_columns_counted_two_at_a_time_give_the_same_picks(seed):
    X, y, _ = related_table(seed, n_rows=2500, n_columns=11, n_nominal=11)
    assert picks(fs.MRMR(n_bins=10, n_features_to_select=6).fit(X, y), 6) == naive.mrmr(X, y, 6)


def test_wdbc_agrees_with_other_implementations():
    X, y = fs.load_dataset("wdbc")
    options = {"n_features_to_select": 20, "n_bins": 10, "binning": "uniform"}
    assert picks(fs.MRMR(**options).fit(X, y), 20) == numbers(
        "27 21 20 10 28 7 26 13 2 24 16 23 12 1 6 22 18 25 4 3"
    )
    assert picks(fs.MIFS(**options).fit(X, y), 20) == numbers(
        "27 20 1 16 28 14 13 4 18 11 29 12 19 21 8 24 10 9 17 3"
    )
    kept = fs.CFS(n_bins=10, binning="uniform").fit(X, y).get_support(indices=True)
    assert kept.tolist() == numbers("6 7 12 13 20 21 22 23 26 27")


def test_a_dropped_copy_names_its_twin():
    X, y = fs.load_dataset("wine")
    report = fs.MRMR(n_features_to_select=3).fit(X.assign(twin=X.Flavanoids), y).explain()
    assert report.why["twin"].endswith("with Flavanoids")


@pytest.mark.parametrize("method", JOINT)
@pytest.mark.parametrize("seed", range(6))
def test_joint_information_matches_the_naive_version(method, seed, monkeypatch):
    monkeypatch.setattr(counting, "_CELLS_PER_PIECE", 500)
    X, y, _ = related_table(seed, n_rows=[50, 300][seed % 2], n_columns=10, n_nominal=4)
    X = (2 * X).round().clip(-4, 4)  # At 50 rows, most cells of a three-way table are empty.
    fitted = method(n_features_to_select=6, n_jobs=2).fit(X, y)
    expected, criterion = naive.joint_information(X, y, 6, method.__name__)
    assert picks(fitted, 6) == expected
    np.testing.assert_allclose(fitted.criterion_[expected], criterion, atol=1e-9)


# From praznik 11.0.0 on the same codes: its picks, and the last one's score in nats.
@pytest.mark.parametrize(
    ("method", "dataset", "expected", "score"),
    [
        (fs.JMI, "wdbc", "27 20 26 22 7 21 2 23 6 0 24 3 25 10 5", 5.6338768),
        (fs.CMIM, "wdbc", "27 20 21 17 29 7 15 1 26 22 6 28 9 8 24", 0.019241215),
        (fs.DISR, "wdbc", "27 13 23 22 20 12 7 10 3 6 2 0 26 16 25", 1.8359409),
        (fs.JMI, "soybean_large", "28 14 21 0 12 20 27 13 2 7 6 29 25 18 17", 15.344987),
        (fs.CMIM, "soybean_large", "28 14 21 0 6 2 17 3 29 23 27 7 18 20 34", 0.17318991),
        (fs.DISR, "soybean_large", "28 14 21 27 13 25 12 20 17 29 2 18 30 10 22", 4.816457),
    ],
)
def test_joint_information_agrees_with_praznik(method, dataset, expected, score):
    options = {"n_features_to_select": 15, "n_bins": 10, "binning": "uniform"}
    fitted = method(**options).fit(*fs.load_dataset(dataset))
    assert picks(fitted, 15) == numbers(expected)
    unit = 1 if method is fs.DISR else np.log(2)
    assert fitted.criterion_[numbers(expected)[-1]] * unit == pytest.approx(score)


def test_jmi_finds_a_column_that_matters_only_with_the_first_pick():
    rng = np.random.default_rng(0)
    X = rng.random((500, 20)) < np.where(np.arange(20) == 11, 0.3, 0.5)
    fitted = fs.JMI(n_features_to_select=2).fit(X, X[:, 4] ^ X[:, 11])
    assert picks(fitted, 2) == [4, 11]
    assert fitted.redundancy_[11] < -0.5


def test_cmim_goes_on_by_relevance_once_nothing_adds_information():
    X, y, _ = related_table(0, n_nominal=9)
    fitted = fs.CMIM(n_features_to_select=4).fit(np.column_stack([X, y]), y)
    assert picks(fitted, 4) == np.argsort(-fitted.relevance_)[:4].tolist()
    assert np.isfinite(fitted.criterion_).sum() == 1


@pytest.mark.parametrize("threshold", [0, 0.03])
@pytest.mark.parametrize("seed", range(6))
def test_fcbf_matches_the_naive_version(seed, threshold):
    X, y, _ = related_table(seed, n_rows=200, n_columns=14, n_nominal=14)
    fitted = fs.FCBF(n_bins=10, threshold=threshold).fit(X, y)
    assert picks(fitted, fitted.support_.sum()) == naive.fcbf(X, y, threshold)


def test_fcbf_on_soybean():
    # From scikit-feature's FCBF, once its cast of the uncertainties to integers is taken out.
    fitted = fs.FCBF(n_bins=10).fit(*fs.load_dataset("soybean_large"))
    assert picks(fitted, fitted.support_.sum()) == numbers("14 28 21 25 0 6 3 1 11")


@pytest.mark.parametrize("method", [fs.MRMR, fs.MIFS, fs.CFS, fs.FCBF, *JOINT])
@pytest.mark.parametrize("kind", ["numbers", "ten levels", "weak"])
def test_a_coin_toss_does_not_beat_a_real_predictor(method, kind):
    wrong, n_rows = 0, {"numbers": 100, "ten levels": 150, "weak": 900}[kind]
    for seed in range(20):
        rng = np.random.default_rng(seed)
        X = pd.DataFrame(rng.normal(size=(n_rows, 2)), columns=["a", "b"])
        y = X.a + X.b + 3 * (kind == "weak") * rng.normal(size=n_rows) > 0
        if kind == "ten levels":
            X = X.apply(pd.qcut, q=10, labels=list("qwertyuiop"))
        X.insert(0, "coin", rng.integers(2, size=n_rows))
        wrong += method(n_features_to_select=2).fit(X, y).support_[0]
    assert wrong <= (kind != "numbers")


@pytest.mark.parametrize("seed", range(3))
def test_the_lazy_search_is_exhaustive_under_the_correction_too(seed):
    X, y, nominal = related_table(seed, n_rows=90, n_columns=20, n_nominal=5)
    information = counting.Information(encode_table(X, nominal), y, "auto")
    shared = information.shared(np.arange(20), np.arange(20))
    expected = naive.forward(
        20, 5, lambda S, j: 1e6 * (information.relevance[j] - shared[j, S].sum() / max(len(S), 1))
    )
    fitted = fs.MRMR(n_features_to_select=5, categorical_features=nominal).fit(X, y)
    assert picks(fitted, 5) == expected


def test_explain_gives_the_criterion_and_redundancy_at_each_pick():
    X, y, _ = related_table(1, n_rows=200, n_nominal=9)
    for method, pair, combine, weight in [
        (fs.MRMR, naive.information, np.mean, 1),
        (fs.MIFS, naive.information, np.sum, 0.5),
        (fs.CFS, naive.uncertainty, np.mean, None),
    ]:
        table = method(n_features_to_select=3, n_bins=10).fit(X, y).explain().sort_values("rank")
        *earlier, last = table.index[:3]
        redundancy = combine([pair(X[:, last], X[:, j]) for j in earlier])
        assert table.redundancy[last] == pytest.approx(redundancy)
        assert table.criterion[last] == pytest.approx(
            pair(X[:, last], y) - weight * redundancy
            if weight
            else naive.cfs_merit(X, y, [*earlier, last])
        )
        assert table.criterion.notna().equals(table.kept.rename("criterion"))


def test_cfs_does_not_fill_up_with_the_lucky_noise_of_a_wide_table():
    X, y = np.random.default_rng(0).normal(size=(100, 3000)), np.arange(100) % 2
    X[:, :5] += 1.3 * y[:, None]
    kept = fs.CFS().fit(X, y).support_
    assert kept[:5].sum() >= 4
    assert kept.sum() < 15
