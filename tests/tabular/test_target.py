import numpy as np
import pandas as pd
import pytest

from fsrepro.tabular.target import Target

QUANTITIES = {
    "prices": lambda rng: np.round(rng.lognormal(5, 0.35, 600)),
    "prices in thousands": lambda rng: 1000 * rng.integers(80, 120, 600),
    "ages": lambda rng: np.round(rng.normal(45, 11, 600)),
    "even ages": lambda rng: rng.integers(18, 72, 600),
    "counts": lambda rng: rng.negative_binomial(2, 0.15, 2000),
    "few rows": lambda rng: rng.integers(500, size=15),
    "halves": lambda rng: rng.integers(8, size=100) / 2,
    "durations": lambda rng: pd.to_timedelta(rng.random(50), "D"),
}
CLASSES = {
    "balanced codes": lambda rng: np.arange(400) % 40 + 17,
    "drawn codes": lambda rng: rng.integers(1, 41, 600),
    "scattered codes": lambda rng: rng.choice(rng.permutation(9000)[:40], 2000),
    "grades": lambda rng: rng.binomial(9, 0.6, 600).astype(float),
    "two fractions": lambda rng: rng.choice([0.5, 1.5], 50),
    "text": lambda rng: rng.integers(18, 72, 600).astype(str),
    "categories": lambda rng: pd.Categorical(rng.integers(18, 72, 600)),
}


@pytest.mark.parametrize("kind", QUANTITIES | CLASSES)
def test_auto_tells_classes_from_quantities(kind):
    for seed in range(20):
        y = (QUANTITIES | CLASSES)[kind](np.random.default_rng(seed))
        assert Target.of(y, len(y)).is_numeric == (kind in QUANTITIES)


def test_it_asks_where_it_cannot_know():
    y = np.repeat(np.arange(30), np.random.default_rng(0).integers(5, 200, 30))
    with pytest.raises(ValueError, match='Pass task="classification" or task="regression"'):
        Target.of(y, len(y))
    assert Target.of(y, len(y), "classification").codes.max() == 29
    assert Target.of(y, len(y), "regression").codes.max() == 9


def test_regression_needs_finite_numbers():
    assert Target.of(["1.5", "2", "4"], 3, "regression").values.tolist() == [1.5, 2, 4]
    with pytest.raises(ValueError, match="y holds 'high'"):
        Target.of(["1.5", "high", "4"], 3, "regression")
    with pytest.raises(ValueError, match="infinity"):
        Target.of([1.5, np.inf, 4], 3)


def test_bins_and_normal_scores_ignore_skew_and_spare_a_heavy_value():
    y = np.random.default_rng(0).normal(size=1000)
    plain, skewed = Target.of(y, 1000), Target.of(np.exp(9 * y), 1000)
    assert np.bincount(plain.codes).tolist() == [100] * 10
    assert (plain.codes == skewed.codes).all()
    assert (plain.normal_scores == skewed.normal_scores).all()
    assert np.corrcoef(y, plain.normal_scores)[0, 1] > 0.995
    mostly_zero = Target.of(np.maximum(y - 1, 0), 1000).codes
    assert len(set(mostly_zero[y <= 1])) == 1
    assert len(set(mostly_zero[y > 1])) >= 6
