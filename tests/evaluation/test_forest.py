import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor
from sklearn.metrics import balanced_accuracy_score

from fsrepro.evaluation import default_estimator
from fsrepro.evaluation.forest import Forest


def test_it_does_not_overlook_a_rare_class():
    rng = np.random.default_rng(0)
    y = rng.random(8000) < 0.04
    X = rng.normal(0.75 * y[:, None], size=(8000, 4))
    guesses = default_estimator(random_state=0).fit(X[:3000], y[:3000]).predict(X[3000:])
    # The classes are 1.5 standard deviations apart, so nothing can beat Φ(0.75) = 0.773.
    assert balanced_accuracy_score(y[3000:], guesses) > 0.73


def test_it_predicts_as_scikit_learns_extra_trees_do():
    rng = np.random.default_rng(0)
    X, unseen = rng.random((1500, 4)), rng.random((300, 4))
    y = np.sin(5 * X[:, 0]) + 2 * X[:, 1] * X[:, 2] + rng.normal(0, 0.3, 1500)
    theirs = ExtraTreesRegressor(100, min_samples_leaf=3, random_state=0).fit(X, y)
    ours = default_estimator("regression").fit(X, y)
    assert np.abs(ours.predict(unseen) - theirs.predict(unseen)).mean() < 0.06 * y.std()

    names = np.array(["a", "b", "c"])[np.digitize(y, [0.2, 1.2])]
    theirs = ExtraTreesClassifier(200, min_samples_leaf=3, random_state=0).fit(X, names)
    ours = default_estimator(scoring="neg_log_loss").fit(X, names)
    assert np.abs(ours.predict_proba(unseen) - theirs.predict_proba(unseen)).mean() < 0.04
    assert ours.classes_.tolist() == ["a", "b", "c"]


@pytest.mark.parametrize("numeric", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_a_tree_holds_its_leaves_means_and_the_error_it_removed(seed, numeric):
    """Against a plain walk of the tree, with sums taken afresh."""
    rng = np.random.default_rng(seed)
    codes = rng.integers(rng.choice([2, 7, 256], (5, 1)), size=(5, 120)).astype(np.uint8)
    y = rng.normal(size=120) if numeric else np.arange(120) % 3
    forest = Forest.grow(codes, rng.random(5) < 0.4, y, seed, n_trees=1)

    def leaf(row, node=0):
        column, low, high, child = forest.fitted.nodes[node]
        return node if column < 0 else leaf(row, child + (not low <= row[column] <= high))

    leaves = np.array([leaf(row) for row in codes.T])
    targets = y[:, None] if numeric else np.eye(3)[y]
    means = np.array([targets[leaves == own].mean(axis=0) for own in leaves])
    np.testing.assert_allclose(forest.predict(codes).reshape(means.shape), means, atol=1e-8)
    assert np.unique(leaves, return_counts=True)[1].min() >= 3
    removed = ((means - targets.mean(axis=0)) ** 2).sum() / np.sqrt(120 if numeric else 40)
    assert forest.fitted.gains.sum() * forest.step**2 == pytest.approx(removed)
