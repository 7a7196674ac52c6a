import numpy as np
from numpy.testing import assert_allclose
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from fsrepro import SFSDFC
from fsrepro.papers import sfsdfc


def test_the_protocol_matches_a_scikit_learn_pipeline():
    X, y = sfsdfc.load("Libras")
    result = sfsdfc.cross_validate("table02", {"SFSDFC": SFSDFC()}, ["Libras"], 1, 0, n_jobs=1)
    pipeline = make_pipeline(
        MinMaxScaler(), SFSDFC(categorical_features=[]), KNeighborsClassifier(3)
    )
    cv = RepeatedStratifiedKFold(n_splits=5, n_repeats=1, random_state=0)
    assert_allclose(result.table()["SFSDFC"], cross_val_score(pipeline, X, y, cv=cv))


def kept(algorithm, X, y, discrete):
    selector = sfsdfc.proposed(algorithm).set_params(categorical_features=discrete).fit(X, y)
    return set(selector.get_support(indices=True)), set(selector.cluster_centers_)


def test_the_slip_reads_relevance_by_the_place_in_the_group():
    rng = np.random.default_rng(0)
    y = np.arange(400) % 2
    flags = [np.where(rng.random(400) < flip, 1 - y, y) for flip in (0.4, 0.05)]
    hidden = rng.normal(size=400)
    X = np.column_stack([*flags, hidden + y, hidden])
    # Column 2 is the better number, but it is given column 0's relevance, and 3 is given 1's.
    assert kept("released", X, y, [0, 1])[0] == {1, 2}
    assert kept("released with its slip", X, y, [0, 1])[0] == {1, 3}


def test_algorithm_2_adds_the_centres_to_the_programs_choice():
    X, y = sfsdfc.load("Libras")
    chosen, centres = kept("released", X, y, [])
    assert kept("released with Algorithm 2", X, y, [])[0] == chosen | centres != chosen
