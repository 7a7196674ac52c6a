import numpy as np
import pandas as pd
import pytest
from scipy.stats import pearsonr
from sklearn import config_context
from sklearn.base import clone
from sklearn.feature_selection import RFE, SelectKBest, f_classif
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GridSearchCV, GroupKFold, StratifiedKFold, cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from fsrepro import CFS, FRMRRP, MRMR, FisherScore, SelectorCV, load_dataset
from fsrepro.search.elimination import _by_worth_and_novelty
from fsrepro.search.pruning import linear_p_value
from fsrepro.search.size import choose_size
from fsrepro.tabular.encoding import encode_table

TREE = DecisionTreeClassifier(max_depth=3, random_state=0)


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


def kept(X, y, **options):
    return SelectorCV(**options).fit(X, y).get_feature_names_out().tolist()


@parametrize_with_checks([SelectorCV(cv=2)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_it_keeps_the_planted_columns_and_gives_each_other_its_own_reason(planted):
    X, y = planted
    selector = SelectorCV().fit(X, y)
    pd.testing.assert_frame_equal(selector.transform(X), X[["dose", "ward"]])
    report = selector.explain()
    assert report.why["grams"] == "repeats dose (association 1.00)"
    assert report.why["noise"].startswith("no clear link with the target (q = ")
    assert "adds little to the kept columns: it overlaps dose" in report.why["echo"]
    assert (report.why["site"], report.why["patient"][:10]) == ("constant", "identifier")
    # Without the dose a model can only guess among the two sick wards; without the ward, less so.
    assert report.cost["dose"] > report.cost["ward"] > 0.05
    assert report["rank"][["dose", "ward"]].tolist() == [1, 2]
    assert selector.stability_ == 1
    assert selector.trade_off_["columns"][2] == ["dose", "ward"]
    assert selector.selector_.support_.tolist() == selector.support_.tolist()


def test_a_users_method_and_estimator_score_as_in_a_plain_loop():
    X, y = load_dataset("wine")
    folds = list(StratifiedKFold(4, shuffle=True, random_state=1).split(X, y))
    model = GaussianNB(var_smoothing=0)  # Blind to scale, so the plain loop needs no scaler.
    selector = SelectorCV(estimator=model, selectors={"MRMR": MRMR()}, cv=folds).fit(X, y)
    for row in selector.cv_results_.itertuples():
        pipeline = make_pipeline(MRMR(n_features_to_select=row.size), model)
        scores = [
            balanced_accuracy_score(y[b], pipeline.fit(X.iloc[a], y[a]).predict(X.iloc[b]))
            for a, b in folds
        ]
        assert row.score == pytest.approx(np.mean(scores))
        assert row.standard_error == pytest.approx(np.std(scores, ddof=1) / 2)
    # The last pass may drop a column or two of the method's list.
    ranks = MRMR(n_features_to_select=13).fit(X, y).ranking_[selector.support_]
    assert ranks.min() == 1 < len(ranks) <= ranks.max() <= len(ranks) + 2 < 13


def test_the_size_sits_at_a_clear_knee_and_ignores_a_lucky_spike():
    sizes = np.array([1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64])
    knee = np.minimum(sizes, 4) * 0.1
    assert choose_size(sizes, knee, 20_000) == 4
    assert choose_size(sizes, sizes * 0.005, 20_000) == 64
    spiked = knee + 0.02 * (sizes == 64)  # One row in fifty.
    assert choose_size(sizes, spiked, 50) == choose_size(sizes, knee, 50) < 24


def test_novelty_is_the_spread_that_least_squares_leaves():
    rng = np.random.default_rng(0)
    a, b, c = rng.integers(60, size=(3, 500))
    codes = np.array([a, b, a + b, c], dtype=np.uint8)
    assert _by_worth_and_novelty(codes, np.array([9, 8, 7, 3.0]), 4).tolist() == [0, 1, 3, 2]


@pytest.mark.parametrize("seed", range(3))
def test_it_finds_an_xor_among_200_noise_columns(seed):
    X = np.random.default_rng(seed).integers(2, size=(600, 202))
    assert kept(X, X[:, 70] ^ X[:, 140]) == ["x70", "x140"]


@pytest.mark.parametrize("name", ["hepatitis", "sonar", "autos"])
def test_the_order_of_the_columns_and_the_worker_count_do_not_matter(name):
    X, y = load_dataset(name)
    assert kept(X, y) == kept(X.iloc[:, ::-1], y, n_jobs=2)[::-1]


@pytest.mark.parametrize("distort", [lambda y: y, np.exp, lambda y: np.append(1e9, y[1:])])
def test_skew_or_a_wild_value_does_not_decide_a_regression(distort):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(500, 25))
    y = 2 * X[:, 3] + X[:, 8] ** 2 - X[:, 20] + rng.normal(size=500)
    assert kept(X, distort(y)) == ["x3", "x8", "x20"]


@pytest.mark.parametrize("scoring", [None, "roc_auc", "neg_log_loss", "accuracy"])
def test_any_scorer(scoring, planted):
    chosen = kept(*planted, scoring=scoring)
    assert {"dose", "ward"} <= set(chosen) <= {"dose", "ward", "echo"}


def test_a_scorer_in_the_targets_units_and_a_class_smaller_than_the_folds():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 10))
    y = X[:, 1] - X[:, 5] + 0.3 * rng.normal(size=300)
    for unit in 1e-6, 1e6:
        assert kept(X, unit * y, estimator=Ridge(), scoring="neg_mean_squared_error") == [
            "x1",
            "x5",
        ]
    assert kept(X, np.append(1e9, y[1:]), estimator=Ridge()) == ["x1", "x5"]
    labels = np.append([2, 2], y[2:] > 0)
    assert {"x1", "x5"} <= set(kept(X, labels, scoring="neg_log_loss"))


@pytest.mark.parametrize(
    "method",
    [f_classif, SelectKBest(), RFE(LogisticRegression()), FisherScore(), CFS(), FRMRRP()],
    ids=lambda method: type(method).__name__,
)
@pytest.mark.parametrize("must_keep", [None, ["x7"]])
def test_it_takes_what_compare_takes(method, must_keep):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(400, 8))).add_prefix("x")
    selector = SelectorCV(selectors={"mine": method}, must_keep=must_keep).fit(X, X.x2 + X.x5 > 0)
    assert selector.get_feature_names_out().tolist() == ["x2", "x5", *(must_keep or [])]
    assert selector.method_ == "mine"


def test_required_columns_and_the_cap(planted):
    selector = SelectorCV(must_keep=["noise", "site"], max_features=3).fit(*planted)
    assert selector.get_feature_names_out().tolist() == ["noise", "dose", "site"]
    assert selector.explain().why[["noise", "site"]].tolist() == ["required"] * 2
    assert selector.explain().why["ward"].endswith("the cap leaves no room")
    assert kept(*planted, must_keep="grams") == ["grams", "ward"]
    assert kept(*planted, must_keep="site", max_features=1) == ["site"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"must_keep": ["doze"]}, "must_keep names 'doze'.*dose"),
        ({"must_keep": [1, 2], "max_features": 1}, "must_keep holds 2"),
        ({"max_features": 0}, "max_features"),
        ({"max_rows": 0}, "max_rows"),
        ({"task": "ranking"}, "task"),
        ({"selectors": [MRMR()]}, "map names to selectors"),
        ({"selectors": {"CFS": LogisticRegression()}}, "not a selector"),
    ],
)
def test_bad_options_are_named(options, message, planted):
    with pytest.raises((ValueError, TypeError), match=message):
        SelectorCV(**options).fit(*planted)


@pytest.fixture(scope="module")
def visits():
    """Two columns only tell the people apart. The last one says something of the class."""
    rng = np.random.default_rng(0)
    person = np.repeat(np.arange(80), 8)
    y = rng.permutation(80)[person] % 2
    X = pd.DataFrame({"height": rng.normal(size=80)[person], "name": person.astype(str)})
    return X.assign(test=1.5 * y + rng.normal(size=640)), y, person


def test_groups_keep_a_fingerprint_from_passing_for_signal(visits):
    X, y, person = visits
    assert SelectorCV().fit(X, y).cv_results_["score"].max() > 0.9
    grouped = SelectorCV().fit(X, y, groups=person)
    assert grouped.cv_results_["score"].max() < 0.82
    assert grouped.get_feature_names_out().tolist() == ["test"]


def test_copied_rows_do_not_pass_for_signal():
    rng = np.random.default_rng(0)
    X, y = np.tile(rng.integers(5, size=(200, 12)), (2, 1)), np.tile(rng.integers(2, size=200), 2)
    assert SelectorCV().fit(X, y).cv_results_["score"].max() < 0.62


def test_metadata_is_routed_to_the_folds_and_the_estimator(visits):
    X, y, person = visits
    X = X[["height", "test"]]
    with config_context(enable_metadata_routing=True):
        pipeline = make_pipeline(SelectorCV(cv=GroupKFold(3)), TREE)
        run = cross_validate(
            pipeline, X, y, cv=GroupKFold(2), params={"groups": person}, return_estimator=True
        )
        assert all(model[0].support_[1] for model in run["estimator"])
        weighed = SelectorCV(estimator=clone(TREE).set_fit_request(sample_weight=True))
        # With no weight on one class, the tree never predicts it.
        assert weighed.fit(X, y, sample_weight=1.0 * y).cv_results_["score"].max() == 0.5
    with pytest.raises(ValueError, match="enable_metadata_routing"):
        weighed.fit(X, y, sample_weight=1.0 * y)


def test_in_a_grid_search_it_writes_nothing(planted, cold_cache):
    X, y = planted
    X = X[["noise", "dose", "echo"]].fillna(0)
    pipeline = make_pipeline(SelectorCV(), TREE).set_output(transform="pandas")
    search = GridSearchCV(pipeline, {"selectorcv__max_features": [1, 2]}, cv=2).fit(X, y)
    assert search.best_estimator_[-1].feature_names_in_.tolist() == ["dose"]
    assert not cold_cache.exists()


def test_ticket_numbers_that_a_few_relatives_share_do_not_earn_a_place():
    rng = np.random.default_rng(0)
    ticket, age = rng.integers(1400, size=900), rng.normal(size=900)
    y = 2 * age + 1.5 * rng.normal(size=1400)[ticket] + rng.logistic(size=900) > 0
    town = 2 * rng.integers(40, size=900) + np.where(rng.random(900) < 0.7, y, 0)
    X = pd.DataFrame({"age": age, "ticket": ticket.astype(str), "town": town.astype(str)})
    assert kept(X, y) == ["age", "town"]


def test_the_linear_test_agrees_with_scipys_correlation_test_of_residuals():
    rng = np.random.default_rng(0)
    a, b, noise = rng.normal(size=(3, 2000))
    X, y = np.column_stack([a, a + b]), a + 0.06 * b + noise
    left = [values - np.polyval(np.polyfit(a, values, 1), a) for values in (X[:, 1], y)]
    ours = linear_p_value(encode_table(X), np.array([False, True]), y[:, None])
    assert ours == pytest.approx(pearsonr(*left).pvalue, rel=0.03)


@pytest.mark.parametrize("seed", range(3))
def test_a_category_and_its_number_are_not_both_kept(seed):
    rng = np.random.default_rng(seed)
    years, age = rng.binomial(11, 0.5, size=1500), rng.normal(size=1500)
    X = pd.DataFrame({"years": years, "school": np.array(list("dkafhbjclegi"))[years], "age": age})
    assert len(kept(X, years + age + rng.logistic(size=1500) > 5.5)) == 2
