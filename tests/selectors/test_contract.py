"""What every selector promises, checked on every selector."""

import inspect
import pickle

import numpy as np
import pandas as pd
import pytest
from numpydoc.docscrape import NumpyDocString
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

import fsrepro as fs
from fsrepro.selectors.base import Ranker
from fsrepro.selectors.genetic import GeneticSelector

SELECTORS = [
    *(selector() for selector in fs.selectors.SELECTORS.values()),
    fs.FSCSH(solver="som", n_passes=20),
    fs.FRMRRP(solver="ga", n_generations=20),
    GeneticSelector(n_generations=20),
]
RANKERS = [selector for selector in SELECTORS if isinstance(selector, Ranker)]
SUPERVISED = [selector for selector in SELECTORS if selector.needs_labels]


def each(selectors):
    return pytest.mark.parametrize("selector", selectors, ids=str)


def fit(selector, X, y, **options):
    return clone(selector).set_params(**options).fit(X, y)


@pytest.fixture
def messy():
    rng = np.random.default_rng(0)
    sick = rng.random(600) < 0.4
    X = pd.DataFrame(
        {
            "patient": [f"p{i}" for i in range(600)],
            "row_id": np.argsort(np.argsort(sick)),
            "street": [f"s{i}" for i in rng.integers(250, size=600)],
            "site": "north",
            "notes": np.nan,
            "dose": np.where(rng.random(600) < 0.1, np.nan, rng.normal(2 * sick)),
            "colour": pd.Categorical(
                np.where(rng.random(600) < 0.7 * sick, "red", rng.choice(["tan", "blue"], 600))
            ),
            "smoker": rng.random(600) < 0.2 + 0.5 * sick,
            "visits": pd.array(rng.poisson(3, 600), dtype="Int64"),
            "ward": rng.choice(np.array(["a", "b", "c", None]), 600),
            "seen": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(999, size=600), "D"),
        }
    )
    X.loc[::17, ["visits", "seen"]] = None
    return X, pd.Series(np.where(sick, "sick", "well"))


USELESS = ["patient", "row_id", "street", "site", "notes"]


@parametrize_with_checks(SELECTORS)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@each(SELECTORS)
def test_a_messy_table_comes_back_as_it_went_in(selector, messy):
    X, y = messy
    before = X.copy()
    fitted = fit(selector, X, y)
    pd.testing.assert_frame_equal(fitted.transform(X), before.loc[:, fitted.support_])
    pd.testing.assert_frame_equal(X, before)
    as_pandas = pickle.loads(pickle.dumps(fitted)).set_output(transform="pandas")
    pd.testing.assert_frame_equal(as_pandas.transform(X), before.loc[:, fitted.support_])


@each(SELECTORS)
def test_explain_has_a_reason_for_each_column(selector, messy):
    fitted = fit(selector, *messy)
    report = fitted.explain()
    assert report.index.tolist() == messy[0].columns.tolist()
    assert report.kept.tolist() == fitted.support_.tolist()
    assert report.type[["dose", "colour", "smoker", "seen"]].tolist() == [
        "numeric", "nominal", "nominal", "numeric",
    ]  # fmt: skip
    assert report.why[["site", "notes"]].tolist() == ["constant", "all missing"]
    assert (report.why.str.len() > 5).all()
    assert not report.kept[USELESS].any()


@each(RANKERS)
def test_useless_columns_rank_last_and_scores_follow_ranks(selector, messy):
    fitted = fit(selector, *messy, n_features_to_select=3)
    assert sorted(fitted.ranking_) == list(range(1, 12))
    assert set(messy[0].columns[fitted.ranking_ > 6]) == set(USELESS)
    assert (np.diff(fitted.scores_[np.argsort(fitted.ranking_)]) <= 0).all()
    assert fitted.support_.tolist() == (fitted.ranking_ <= 3).tolist()


@each([selector for selector in SUPERVISED if type(selector) is not fs.FSCSH])
def test_the_strongest_signal_is_kept(selector, messy):
    assert fit(selector, *messy).explain().kept[["dose", "colour"]].any()


@each(SELECTORS)
def test_names_of_levels_and_classes_and_units_do_not_matter(selector, messy):
    X, y = messy
    renamed = X.assign(
        colour=X.colour.cat.reorder_categories(["tan", "red", "blue"]).cat.rename_categories(
            [9, 1, 5]
        ),
        ward=X.ward.map({"a": "z", "b": "x", "c": "y"}),
        dose=X.dose * 1e9 - 3,
    )
    first, second = fit(selector, X, y), fit(selector, renamed, y.map({"sick": 7, "well": 2}))
    assert first.support_.tolist() == second.support_.tolist()
    np.testing.assert_allclose(first.explain().score, second.explain().score, 1e-4, 1e-7)


@each(SELECTORS)
def test_a_rescaled_copy_never_displaces_the_earlier_column(selector):
    X, y = fs.load_dataset("wine")
    fitted = fit(selector, np.hstack([X, X * 3.7 + 1]), y)
    assert (fitted.support_ == fit(selector, np.hstack([X, X]), y).support_).all()
    if hasattr(fitted, "ranking_"):
        assert (fitted.ranking_[:13] < fitted.ranking_[13:]).all()
    elif not hasattr(fitted, "history_"):  # A random search meets either copy first.
        assert not (fitted.support_[13:] & ~fitted.support_[:13]).any()


@each(SELECTORS)
def test_workers_and_memory_layout_do_not_change_the_result(selector):
    rng = np.random.default_rng(1)
    X = rng.normal(size=(600, 300))
    y = X[:, 0] + X[:, 299] > rng.normal(size=600)
    quick = {"n_features_to_select": 4, "n_generations": 2, "n_passes": 2}
    options = {name: value for name, value in quick.items() if name in selector.get_params()}
    one = fit(selector, X, y, **options)
    two = fit(selector, X, y, n_jobs=2, **options)
    pd.testing.assert_frame_equal(one.explain(), two.explain(), check_exact=True)
    assert (fit(selector, np.asfortranarray(X), y, **options).support_ == one.support_).all()


@each(RANKERS)
def test_sizes(selector):
    X, y = fs.load_dataset("wine")
    with pytest.warns(UserWarning, match="13 columns: keeping all"):
        everything = fit(selector, X, y, n_features_to_select=99)
    assert everything.support_.all()
    half = fit(selector, X, y, n_features_to_select=0.5)
    assert half.support_.tolist() == (everything.ranking_ <= 6).tolist()
    for bad in (0, -1, 1.5, "3", True):
        with pytest.raises(ValueError, match="n_features_to_select"):
            fit(selector, X, y, n_features_to_select=bad)


@each(SELECTORS)
def test_grid_search_over_a_pipeline(selector):
    X, y = fs.load_dataset("wine")
    pipeline = make_pipeline(clone(selector), DecisionTreeClassifier(random_state=0))
    grid = {f"{pipeline.steps[0][0]}__categorical_features": [None, []]}
    assert GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(X, y).best_score_ > 0.6


@each(SUPERVISED)
def test_bad_input_names_its_cause_and_leaves_no_stale_choice(selector):
    X, y = fs.load_dataset("wine")
    fitted = fit(selector, X, y)
    for table, labels, message in [
        (X, y * 0, "only one class"),
        (X, np.arange(len(X)).astype(str), "too many for classes"),
        (X, y[::-1], "same index in different orders"),
        (X.assign(Ash=X.Ash.mask(X.index == 3, -np.inf)), y, "infinity.*'Ash'"),
        (X, y.mask(y.index == 5), "1 missing label.*position 5"),
        (X, y[:-1], "178 rows and 177 labels"),
        (X * 0, y, r"no usable column \(constant\)"),
        (csr_array(X), y, "Sparse"),
    ]:
        with pytest.raises((ValueError, TypeError), match=message):
            fitted.fit(table, labels)
    with pytest.raises(NotFittedError):
        fitted.transform(X)


@each(SUPERVISED)
def test_a_numeric_target_is_used_or_refused_with_a_method_that_fits(selector):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(600, 6))
    prices = np.round(200 + 40 * X[:, 4] + 10 * rng.normal(size=600))
    if "task" in selector.get_params():
        fitted = fit(selector, X, prices)
        assert fitted.task_ == "regression"
        assert fitted.support_[4]
    else:
        with pytest.raises(ValueError, match=r"continuous.*only for classes. Use MRMR"):
            fit(selector, X, prices)


@each([selector for selector in SUPERVISED if "task" in selector.get_params()])
def test_skew_and_a_wild_value_in_the_target_change_nothing(selector):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 8))
    y = X[:, 2] + X[:, 6] + rng.normal(size=300) / 2
    skewed = np.where(y == y.max(), 1e12, np.exp(2 * y))
    assert fit(selector, X, skewed).explain().score.equals(fit(selector, X, y).explain().score)


@each(SELECTORS)
@pytest.mark.filterwarnings("error")
def test_small_awkward_tables(selector):
    """Few rows, tiny classes, heavy ties, missing values and extreme scales never break a fit."""
    rng = np.random.default_rng(2)
    for _ in range(25):
        n, m = rng.integers(2, 25), rng.integers(1, 6)
        X = rng.integers(rng.choice([2, 3, 50]), size=(n, m)) * 10.0 ** rng.choice(
            [-200, 0, 200], m
        )
        X[rng.random(X.shape) < rng.choice([0, 0.4])] = np.nan
        X[:2, 0] = 1, 2
        y = np.append([0, 1], rng.integers(4, size=n - 2))
        fitted = fit(selector, X, y, categorical_features=np.append(False, rng.random(m - 1) < 0.4))
        assert fitted.support_.any()
        assert np.isfinite(fitted.explain().score[fitted.support_]).all()


@each(SELECTORS)
def test_duplicate_column_names(selector):
    X, y = fs.load_dataset("wine")
    twins = X.set_axis(["same"] * 6 + [0, *"abcdef"], axis=1)
    assert (
        fit(selector, twins, y).transform(twins).to_numpy()
        == fit(selector, X, y).transform(X).to_numpy()
    ).all()


@pytest.mark.parametrize(
    ("selector", "shape", "remedy"),
    [
        (fs.ReliefF(), (250_000, 2), "n_queries"),
        (fs.LaplacianScore(), (250_000, 2), "sample"),
        (fs.FuzzyRoughEntropy(), (70_000, 2), "sample"),
        (fs.SFSDFC(), (4, 60_000), "Shortlist"),
        (fs.FRMRRP(), (4, 60_000), "Shortlist"),
        (fs.FRMRRP(solver="ga"), (100, 10_000), 'solver="auto"'),
        (GeneticSelector(), (100, 10_000), "CFS or MRMR"),
    ],
    ids=str,
)
def test_a_table_past_the_limit_is_refused_with_a_remedy(selector, shape, remedy):
    with pytest.raises(ValueError, match=remedy):
        selector.fit(np.random.default_rng(0).random(shape), np.arange(shape[0]) % 2)


@pytest.mark.parametrize(
    ("selector", "option", "value"),
    [
        (fs.MRMR(), "n_bins", 1),
        (fs.MRMR(), "binning", "kmeans"),
        (fs.MIFS(), "beta", np.nan),
        (fs.CFS(), "n_jobs", 0),
        (fs.ReliefF(), "n_neighbors", 2.5),
        (fs.RFS(), "gamma", 0),
        (fs.SFSDFC(), "radius", -1),
        (fs.FRMRRP(), "c", 1.1),
        (fs.FRMRRP(), "solver", "milp"),
        (fs.FRMRRP(), "f", np.log),
    ],
    ids=str,
)
def test_a_bad_option_is_named(selector, option, value):
    with pytest.raises(ValueError, match=rf"^{option}\b"):
        fit(selector, *fs.load_dataset("wine"), **{option: value})


def test_none_passes_only_where_an_option_is_optional():
    X, y = fs.load_dataset("wine")
    assert fs.ReliefF(n_queries=None).fit(X, y).support_.any()
    with pytest.raises(ValueError, match=r"^n_neighbors must be a whole number"):
        fs.ReliefF(n_neighbors=None).fit(X, y)


@each([*SELECTORS, fs.SelectorCV(), fs.AllRelevant()])
def test_the_docstring_lists_every_option_and_no_other(selector):
    entries = NumpyDocString(inspect.getdoc(type(selector)))["Parameters"]
    listed = {name for entry in entries for name in entry.name.split(", ")}
    assert listed == set(selector.get_params())


def test_a_refit_on_an_array_forgets_the_frames_names():
    X, y = fs.load_dataset("wine")
    selector = fs.FisherScore().fit(X, y).fit(X.to_numpy()[:, :4], y)
    assert not hasattr(selector, "feature_names_in_")
    assert selector.fit(X.to_numpy()[:, :5], y).n_features_in_ == 5
