import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from fsrepro import CFS, MRMR, FisherScore, SelectorCV, load_dataset
from fsrepro.search import reasons

TREE = DecisionTreeClassifier(max_depth=3, random_state=0)


def quick(**options):
    return SelectorCV(**{"estimator": TREE, "selectors": {"MRMR": MRMR()}, "cv": 3, **options})


@pytest.fixture(scope="module")
def planted():
    """The class depends on `dose` and `ward` alone."""
    rng = np.random.default_rng(0)
    dose, ward = rng.normal(size=400), rng.choice(["a", "b", "c"], 400)
    X = pd.DataFrame(
        {
            "patient": [f"p{i}" for i in range(400)],
            "noise": np.where(rng.random(400) < 0.1, np.nan, rng.normal(size=400)),
            "dose": dose,
            "grams": dose / 1000,
            "ward": ward,
            "echo": dose + 1.5 * rng.normal(size=400),
            "site": "north",
        }
    )
    return X, np.where((dose > 0) & (ward != "a"), "sick", "well")


@parametrize_with_checks([quick(cv=2, selectors={"Fisher": FisherScore()})])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_it_keeps_the_planted_columns_and_says_why_the_rest_went(planted):
    X, y = planted
    selector = quick().fit(X, y)
    pd.testing.assert_frame_equal(selector.transform(X), X[["dose", "ward"]])
    why = selector.explain()["why"]
    assert why["grams"] == "repeats dose (association 1.00)"
    assert (why["noise"], why["echo"]) == (reasons.NO_LINK, reasons.ADDS_LITTLE)
    assert (why["site"], why["patient"][:10]) == ("constant", "identifier")
    assert selector.stability_ == 1


def test_the_choice_matches_a_plain_loop():
    X, y = load_dataset("wine")
    folds = list(StratifiedKFold(4, shuffle=True, random_state=1).split(X, y))
    model = GaussianNB(var_smoothing=0)  # Blind to scale, so the plain loop needs no scaler.
    selector = quick(estimator=model, cv=folds).fit(X, y)
    scores = {}
    for size in selector.cv_results_["size"]:
        pipeline = make_pipeline(MRMR(n_features_to_select=size), model)
        scores[size] = [
            balanced_accuracy_score(y[b], pipeline.fit(X.iloc[a], y[a]).predict(X.iloc[b]))
            for a, b in folds
        ]
    best = max(scores.values(), key=np.mean)
    enough = np.mean(best) - np.std(best, ddof=1) / 2
    sizes = list(scores)
    size = min(
        size
        for place, size in enumerate(sizes)
        if scores[size] is best
        or all(np.mean(scores[k]) >= enough for k in sizes[place : place + 2])
    )
    assert selector.threshold_ == pytest.approx(enough)
    assert 1 < selector.n_features_ == size < 13
    assert (selector.support_ == MRMR(n_features_to_select=size).fit(X, y).support_).all()


def test_it_finds_an_xor_among_200_noise_columns():
    X = np.random.default_rng(0).integers(2, size=(600, 202))
    selector = SelectorCV(cv=2).fit(X, X[:, 70] ^ X[:, 140])
    assert selector.get_support(indices=True).tolist() == [70, 140]
    assert selector.method_ == "ReliefF"
    assert (selector.explain()["why"] == reasons.NO_LINK).sum() == 200


def test_a_copy_waits_until_last(planted):
    X, y = planted
    blind_to_copies = quick(selectors={"Fisher": FisherScore()})
    assert blind_to_copies.fit(X, y).explain()["rank"][["dose", "grams"]].tolist() == [1, 5]
    selector = blind_to_copies.set_params(must_keep="grams").fit(X, y)
    assert selector.get_feature_names_out().tolist() == ["grams", "ward"]


def test_required_columns_and_the_cap(planted):
    X, y = planted
    selector = quick(must_keep=["noise", "site"], max_features=3).fit(X, y)
    assert selector.get_feature_names_out().tolist() == ["noise", "dose", "site"]
    assert selector.explain()["why"][["site", "ward"]].tolist() == [
        "required",
        reasons.OVER_THE_CAP,
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"must_keep": ["doze"]}, "must_keep names 'doze'.*dose"),
        ({"must_keep": [1, 2], "max_features": 1}, "must_keep holds 2"),
        ({"max_features": 0}, "max_features"),
        ({"max_rows": 0}, "max_rows"),
        ({"selectors": [MRMR()]}, "map names to rankers"),
        ({"selectors": {"CFS": LogisticRegression()}}, "not one of fsrepro's rankers"),
    ],
)
def test_bad_options_are_named(options, message, planted):
    with pytest.raises(ValueError, match=message):
        quick(**options).fit(*planted)


def test_groups_keep_a_fingerprint_from_passing_for_signal():
    rng = np.random.default_rng(0)
    person = np.repeat(np.arange(40), 8)
    y = person % 2
    X = np.column_stack([rng.normal(size=40)[person], 1.5 * y + rng.normal(size=320)])
    selector = quick(estimator=DecisionTreeClassifier(random_state=0), cv=None)
    assert selector.fit(X, y).cv_results_["score"].max() > 0.85
    assert selector.fit(X, y, groups=person).cv_results_["score"].max() < 0.8


def test_in_a_pipeline_with_any_worker_count(planted, cold_cache):
    X, y = planted
    X = X[["noise", "dose", "echo"]].fillna(0)
    pipeline = make_pipeline(quick(selectors={"CFS": CFS()}), TREE).set_output(transform="pandas")
    search = GridSearchCV(pipeline, {"selectorcv__max_features": [1, 2]}, cv=2).fit(X, y)
    fitted = search.best_estimator_[0]
    assert search.best_estimator_[-1].feature_names_in_.tolist() == ["dose"]
    with parallel_config("threading"):
        parallel = clone(fitted).set_params(n_jobs=2).fit(X, y)
    pd.testing.assert_frame_equal(parallel.cv_results_, fitted.cv_results_)
    assert not cold_cache.exists()
