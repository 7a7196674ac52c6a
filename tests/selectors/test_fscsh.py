import hashlib
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from fsrepro import FSCSH, CalibratedFSCSH, load_dataset
from fsrepro.measures.circle import class_criteria, map_labels
from fsrepro.measures.discriminant import fisher_discriminant
from fsrepro.measures.ring_clusters import criterion, merge_clusters, primary_clusters
from fsrepro.measures.ring_som import ring_draws, ring_schedule, train_ring
from fsrepro.tabular.options import TooLargeError
from tests.reference import fscsh as naive


def sample(seed, n_rows=40, n_classes=2):
    """Skewed, symmetric, tied and two-valued columns."""
    rng = np.random.default_rng(seed)
    y = np.append(np.arange(n_classes), rng.integers(n_classes, size=n_rows - n_classes))
    columns = [
        rng.exponential(size=n_rows) + y,
        rng.normal(size=n_rows),
        rng.permutation(n_rows) % 4,
        rng.permutation(n_rows) % 2,
    ]
    return np.column_stack(columns), y


def test_label_mapping_by_hand():
    # Scaled values 0, 1/2, 1 have mean 1/2.
    expected = [[0, 1], [0.5**0.5, -(0.5**0.5)], [2 / 5**0.5, 1 / 5**0.5]]
    assert_allclose(map_labels([10, 20, 30], [0, 1, 0]), expected)


@pytest.mark.parametrize(
    ("values", "labels", "cause"),
    [([1, 1], [0, 1], "constant"), ([1, np.nan], [0, 1], "missing"), ([1, 2], [1, 2], "0 or 1")],
)
def test_label_mapping_refuses(values, labels, cause):
    with pytest.raises(ValueError, match=cause):
        map_labels(values, labels)


@pytest.mark.parametrize("seed", range(30))
def test_closed_forms_match_all_pairs(seed):
    X, y = sample(seed, n_rows=6 + 2 * seed, n_classes=2 + seed % 4)
    for selector, slow in [(FSCSH(), naive.closed_form), (CalibratedFSCSH(), naive.calibrated)]:
        assert_allclose(selector.fit(X, y).criterion_, [slow(x, y) for x in X.T], atol=1e-12)


def test_closed_form_ignores_row_order_to_the_bit():
    X, y = sample(0, n_rows=500, n_classes=3)
    order = np.random.default_rng(1).permutation(500)
    assert_array_equal(class_criteria(X.T, y), class_criteria(X[order].T, y[order]))


@pytest.mark.parametrize("n_neurons", [2, 5, 21, 32, 33, 70])
def test_ring_training_matches_the_paper_line_by_line(n_neurons):
    X, y = sample(n_neurons, n_rows=25)
    weights, first_row = ring_draws(n_neurons, 25, np.random.RandomState(0))
    points = map_labels(X.T[:2], y)
    trained = train_ring(points, weights, ring_schedule(n_neurons, 6, 0.2), first_row)
    assert_allclose(trained, [naive.train(p, weights, first_row, 6) for p in points], atol=1e-5)


@pytest.mark.parametrize("seed", range(20))
def test_merging_and_criterion_match_the_paper_on_untrained_rings(seed):
    # Untrained rings give vacant neurons, merges across the seam and impure clusters.
    X, y = sample(seed)
    points = map_labels(X.T, y)
    weights = np.random.default_rng(seed).uniform(-1, 1, (4, 21, 2))
    J = criterion(points, y, merge_clusters(primary_clusters(points, weights))).J
    slow = [
        naive.criterion(p, y, naive.two_clusters(p, w))
        for p, w in zip(points, weights, strict=True)
    ]
    assert_allclose(J, slow, atol=1e-12)


def test_criterion_needs_two_clusters():
    points = map_labels([0, 1, 2, 3], [0, 1, 0, 1])
    with pytest.raises(ValueError, match="merge_clusters"):
        criterion(points, [0, 1, 0, 1], primary_clusters(points, points))
    assert np.inf == criterion(points, [0, 1, 0, 1], primary_clusters(points, np.ones((3, 2)))).J


def test_som_solver_matches_the_paper_with_the_same_draws():
    X, y = sample(3)
    weights, first_row = ring_draws(21, 40, np.random.RandomState(7))
    slow = []
    for points in (naive.map_labels(x, y) for x in X.T[:2]):
        clusters = naive.two_clusters(points, naive.train(points, weights, first_row, 30))
        slow.append(naive.criterion(points, y, clusters))
    fitted = FSCSH(solver="som", n_passes=30, random_state=7).fit(X[:, :2], y)
    assert_allclose(fitted.criterion_, slow, rtol=1e-4)


def test_som_gives_the_same_bits_on_every_processor():
    X, y = load_dataset("pima")
    weights, first_row = ring_draws(21, len(y), np.random.RandomState(0))
    points = map_labels(X.T, y == y[0])
    trained = train_ring(points, weights, ring_schedule(21, 50, 0.2), first_row)
    assert hashlib.sha256(trained.tobytes()).hexdigest()[:12] == "f43cb616c762"


def test_som_score_depends_on_neither_workers_nor_other_columns():
    X, y = sample(0, n_classes=3)
    together = FSCSH(solver="som", n_passes=50).fit(X, y).criterion_
    assert_array_equal(FSCSH(solver="som", n_passes=50, n_jobs=3).fit(X, y).criterion_, together)
    assert FSCSH(solver="som", n_passes=50).fit(X[:, [1]], y).criterion_ == together[1]


def test_pima_has_the_papers_order():
    X, y = load_dataset("pima")
    J = [0.30404, 0.09203, 0.10901, 0.32618, 0.35425, 0.09214, 0.25372, 0.29803]
    fitted = FSCSH().fit(X, y)
    assert_allclose(fitted.criterion_, J, atol=5e-6)
    assert list(fitted.ranking_.argsort() + 1) == [2, 6, 3, 7, 8, 1, 4, 5]


def test_solvers_agree_on_wdbc():
    X, y = load_dataset("wdbc")
    exact, som = FSCSH().fit(X, y), FSCSH(solver="som").fit(X, y)
    best = exact.ranking_.argsort()
    assert list(best[:6] + 1) == [5, 3, 1, 23, 21, 9]
    assert_array_equal(som.ranking_.argsort()[:10], best[:10])
    assert_allclose(som.criterion_[best[:6]], exact.criterion_[best[:6]], atol=2e-4)


@pytest.mark.parametrize(("name", "most"), [("pima", 0), ("sonar", 0), ("musk_clean1", 0.1)])
def test_solvers_seldom_part(name, most):
    X, y = load_dataset(name)
    ratios = FSCSH(solver="som").fit(X, y).criterion_ / FSCSH().fit(X, y).criterion_
    parted = abs(ratios - 1) > 0.01
    print(f"{name}: J differs by over 1% on {parted.sum()} of {len(parted)} columns")
    assert parted.mean() <= most


@pytest.mark.parametrize("name", ["wdbc", "pima", "sonar"])
def test_noise_fools_the_published_criterion_but_not_the_calibrated_one(name):
    X, y = load_dataset(name)
    noisy = np.hstack([X, np.random.default_rng(0).normal(size=(len(X), 20))])
    assert FSCSH(n_features_to_select=5).fit(noisy, y).support_[-20:].sum() >= 3
    assert not CalibratedFSCSH(n_features_to_select=5).fit(noisy, y).support_[-20:].any()


@pytest.mark.parametrize("labels", [(0, 0, 0, 1, 1, 1), (0, 0, 0, 1, 1, 2)])
def test_calibrated_criterion_averages_one_over_all_shuffles(labels):
    column = np.array([[0.0, 1, 1, 2, 7, 30]])
    ratios = [class_criteria(column, np.array(y)).calibrated for y in set(permutations(labels))]
    assert np.mean(ratios) == pytest.approx(1)


def test_nominal_levels_are_placed_at_their_shrunk_class_rate():
    levels = np.repeat(list("abc"), [10, 20, 30])
    y = np.concatenate([np.arange(n) < hits for n, hits in [(10, 9), (20, 2), (30, 19)]])
    rates = np.repeat([(9 + 5) / 20, (2 + 5) / 30, (19 + 5) / 40], [10, 20, 30])
    expected = (naive.closed_form(rates, y) + naive.closed_form(1 - rates, y)) / 2
    assert FSCSH().fit(pd.DataFrame({"level": levels}), y).criterion_ == pytest.approx(expected)


@pytest.mark.parametrize("selector", [FSCSH(), FSCSH(solver="som"), CalibratedFSCSH()], ids=str)
def test_levels_with_equal_class_rates_rank_last(selector):
    X = pd.DataFrame({"even": list("aaabbb") * 5, "signal": [0.0, 5, 6, 1, 5, 7] * 5})
    selector.fit(X, [0, 1, 1] * 10)
    assert list(selector.ranking_) == [2, 1]
    assert selector.scores_[0] == 0


def test_som_refuses_a_hopeless_size():
    X, y = sample(0, n_rows=300_000)
    with pytest.raises(TooLargeError, match='solver="exact"'):
        FSCSH(solver="som", n_passes=100_000).fit(X, y)


@pytest.mark.parametrize(
    "option",
    [{"solver": "ring"}, {"n_neurons": 1}, {"n_passes": 0}, {"learning_rate": 0}],
    ids=str,
)
def test_bad_options_are_named(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        FSCSH(**option).fit(*sample(0))


def test_fisher_discriminant_is_scikit_learns_direction():
    X, y = sample(0)
    direction = LinearDiscriminantAnalysis().fit(X, y).coef_[0]
    assert_allclose(fisher_discriminant(X, y), direction / np.linalg.norm(direction))
    with pytest.raises(ValueError, match="two classes"):
        fisher_discriminant(*sample(0, n_classes=3))
