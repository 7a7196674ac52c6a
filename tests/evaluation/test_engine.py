import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_diabetes, load_wine
from sklearn.dummy import DummyRegressor
from sklearn.feature_selection import RFE, SelectKBest, VarianceThreshold, f_classif, f_regression
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.metrics import get_scorer, log_loss, roc_auc_score
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler

from fsrepro import MRMR, FisherScore
from fsrepro.evaluation import NoColumns, Preparation, RandomSubset, StableKNN, evaluate, make_folds
from fsrepro.evaluation.preparation import Fold
from fsrepro.evaluation.scoring import resolve_scorer
from fsrepro.tabular.encoding import EncodedTable, encode_table
from fsrepro.tabular.target import Target

X, y = load_wine(return_X_y=True)
CV = StratifiedKFold(3, shuffle=True, random_state=0)


def four_rows_to_learn(frame, how):
    rows = np.arange(len(frame))
    data = EncodedTable(frame, encode_table(frame))
    return Fold(data, Target.of(rows % 2, len(rows)), (rows[:4], rows[4:]), how)


KNN = {"3-NN": StableKNN(3)}


def run(selectors, **options):
    return evaluate(selectors, X, y, **{"classifiers": KNN, "cv": CV, "cache": False, **options})


@pytest.mark.parametrize(
    ("scale", "scaler"), [("minmax", MinMaxScaler()), ("standard", StandardScaler())]
)
def test_scores_match_a_scikit_learn_pipeline(scale, scaler):
    gappy = np.where(np.random.default_rng(0).random(X.shape) < 0.1, np.nan, X)
    ours = evaluate(
        {"F": f_classif},
        gappy,
        y,
        classifiers=KNN,
        cv=CV,
        sizes=[2, 5],
        preparation=Preparation(scale),
    )
    for size, rows in ours.groupby("size"):
        steps = SimpleImputer(strategy="median"), SelectKBest(k=size), scaler
        expected = cross_val_score(make_pipeline(*steps, KNeighborsClassifier(3)), gappy, y, cv=CV)
        np.testing.assert_allclose(rows.score, expected)


def test_one_hot_columns_match_scikit_learn():
    frame = pd.DataFrame({"n": X[:, 1], "c": pd.qcut(X[:, 0], 4, labels=list("wxyz")).astype(str)})
    options = {"classifiers": {"ridge": RidgeClassifier()}, "cv": CV}
    ours = evaluate({"all": None}, frame, y, preparation=Preparation("standard", True), **options)
    encode = make_column_transformer((StandardScaler(), ["n"]), (OneHotEncoder(), ["c"]))
    expected = cross_val_score(make_pipeline(encode, RidgeClassifier()), frame, y, cv=CV)
    np.testing.assert_allclose(ours.score, expected)


@pytest.mark.parametrize("scale", [None, "minmax", "standard", "rank"])
@pytest.mark.parametrize("one_hot", [False, True])
def test_test_rows_do_not_shape_the_training_matrix(scale, one_hot):
    def training_matrix(numbers, levels):
        frame = pd.DataFrame(
            {"n": [1, np.nan, 4, 9, *numbers], "c": ["b", "a", None, "b", *levels]}
        )
        fold = four_rows_to_learn(frame, Preparation(scale, one_hot))
        return fold.for_classifier((0, 1))[0]

    np.testing.assert_array_equal(
        training_matrix([2, 3, 5], "bbb"), training_matrix([-50, 80, 90], "aaa")
    )


def test_level_numbers_follow_the_categories_and_gaps_take_the_commonest():
    column = pd.Categorical(["high", "low", None, "high", "mid"], ["low", "mid", "high"])
    fold = four_rows_to_learn(pd.DataFrame({"c": column}), Preparation())
    assert np.vstack(fold.for_classifier((0,))).ravel().tolist() == [2, 0, 2, 2, 1]


def test_others_take_the_leaders_size_in_each_fold():
    selectors = {"F": f_classif, "random": RandomSubset(), "leader": VarianceThreshold(1.0)}
    sizes = run(selectors, sizes="leader", cv=8).pivot(index="fold", columns="selector")[
        "n_selected"
    ]
    assert sizes["leader"].nunique() > 1
    assert sizes.eq(sizes["leader"], axis=0).all(axis=None)


def test_every_kind_of_selector_gives_its_columns():
    rfe = RFE(RidgeClassifier())
    chain = make_pipeline(VarianceThreshold(1.0), SelectKBest())
    rows = run({"ranked": [7, 2, 5], "rfe": rfe, "chain": chain, "all": None}, sizes=[2])
    columns = rows[rows.fold == 0].set_index("selector")["columns"]
    train = next(CV.split(X, y))[0]
    rfe.set_params(n_features_to_select=2).fit(X[train], y[train])
    chain.set_params(selectkbest__k=2).fit(X[train], y[train])
    assert columns["ranked"] == (2, 7)
    assert columns["rfe"] == tuple(rfe.get_support(indices=True))
    np.testing.assert_array_equal(X[:, columns["chain"]], chain.transform(X))
    assert columns["all"] == tuple(range(13))


def test_no_subset_is_scored_twice_and_a_nested_ranker_is_fitted_once():
    fits = []

    class Counted(StableKNN):
        def fit(self, X, y):
            fits.append(X.shape[1])
            return super().fit(X, y)

    class Nested(MRMR):
        def fit(self, X, y):
            fits.append("ranker")
            self.ranking_ = np.arange(1, 14)

    run({"a": Nested(), "b": [1, 0, 2]}, sizes=[2, 3], classifiers={"knn": Counted()})
    assert fits == ["ranker", 2, 3] * 3


def test_a_failure_is_raised_with_its_name_or_recorded():
    selectors = {"broken": lambda X, y: 1 / 0, "F": f_classif}
    with pytest.raises(ZeroDivisionError, match="'broken'"):
        run(selectors)
    rows = run(selectors, on_error="record").set_index("selector")
    assert rows.loc["broken", "error"].str.startswith("ZeroDivisionError").all()
    assert rows.loc["broken", "score"].isna().all()
    assert rows.loc["F", "score"].notna().all()


def test_a_selector_that_spoils_its_input_harms_no_other():
    def vandal(X, y):
        X[:], y[:] = 0, 0
        return np.ones(13)

    both = run({"vandal": vandal, "F": f_classif})
    assert both[both.selector == "F"].score.tolist() == run({"F": f_classif}).score.tolist()


@pytest.mark.parametrize("sizes", [[0], [14], [2.5], [], "nobody"])
def test_bad_sizes_are_refused(sizes):
    with pytest.raises(ValueError, match="sizes"):
        run({"F": f_classif}, sizes=sizes)


def test_a_fold_count_keeps_groups_together():
    groups = np.arange(len(y)) // 4
    for train, test in make_folds(4, X, y, groups):
        assert not set(groups[train]) & set(groups[test])


def test_an_unseeded_splitter_gives_the_same_folds_twice():
    cv = StratifiedKFold(3, shuffle=True)
    np.testing.assert_equal(make_folds(cv, X, y), make_folds(cv, X, y))
    assert cv.random_state is None


def test_knn_ties_go_to_the_earlier_row_whatever_the_last_bits():
    assert abs(0.3 - 0.2) < abs(0.1 - 0.2)
    assert StableKNN(1).fit([[0.1], [0.3]], ["first", "second"]).predict([[0.2]]) == ["first"]


@pytest.mark.parametrize("name", ["accuracy", "balanced_accuracy"])
def test_quick_scorers_match_scikit_learn(name):
    model = StableKNN(7).fit(X[::2], y[::2])
    assert resolve_scorer(name)(model, X, y) == pytest.approx(get_scorer(name)(model, X, y))


def test_a_numeric_target_matches_a_scikit_learn_pipeline():
    X, y = load_diabetes(return_X_y=True)
    selectors, cv = {"F": f_regression, "guess": NoColumns()}, KFold(3)
    rows = evaluate(selectors, X, y, classifiers={"ridge": Ridge()}, cv=cv, sizes=[4])
    models = make_pipeline(SelectKBest(f_regression, k=4), Ridge()), DummyRegressor()
    for name, model in zip(selectors, models, strict=True):
        ours = rows[rows.selector == name]
        np.testing.assert_allclose(ours.score, cross_val_score(model, X, y, cv=cv))
        errors = cross_val_score(model, X, y, cv=cv, scoring="neg_mean_absolute_error")
        np.testing.assert_allclose(ours.mae, -errors)
    with pytest.raises(ValueError, match="continuous, but an estimator"):
        evaluate(selectors, X, y, classifiers=KNN)


@pytest.mark.parametrize("labels", [np.arange(178) % 40 * 5 + 20, y / 4])
def test_the_task_is_decided_once_for_all_folds(labels):
    rows = evaluate(
        {"F": FisherScore(), "M": MRMR()}, X, labels, classifiers=KNN, cv=4, task="classification"
    )
    assert rows.score.notna().all()


def test_predictions_are_those_behind_the_score():
    model = {"3-NN": KNeighborsClassifier(3)}
    rows = run({"F": f_classif}, classifiers=model, predictions=True)
    for row, (_, test) in zip(rows.itertuples(), CV.split(X, y), strict=True):
        assert row.score == np.mean(row.predictions["predict"] == y[test])
        assert row.predictions["predict_proba"].shape == (row.n_test, 3)


def test_no_scoring_means_the_estimators_own():
    assert run({"F": f_classif}, scoring=None).score.equals(run({"F": f_classif}).score)


@pytest.mark.parametrize("rare_rows", [0, 1, 2])
@pytest.mark.parametrize(
    "name",
    ["neg_log_loss", "roc_auc_ovr", "roc_auc_ovr_weighted", "roc_auc_ovo", "top_k_accuracy"],
)
def test_a_class_smaller_than_the_fold_count_can_be_scored_by_probability(name, rare_rows):
    scaled, labels = StandardScaler().fit_transform(X[:, :3]), y.copy()
    labels[:rare_rows] = -1
    options = {"classifiers": {"LR": LogisticRegression()}, "predictions": True, "scoring": name}
    folds = make_folds(3, scaled, labels)
    rows = evaluate({"all": None}, scaled, labels, cv=folds, **options)
    assert np.isfinite(rows.score).all()
    if not rare_rows:
        expected = cross_val_score(LogisticRegression(), scaled, y, cv=folds, scoring=name)
        np.testing.assert_allclose(rows.score, expected)
    for row, (_, test) in zip(rows.itertuples(), folds, strict=True):
        chances = pd.DataFrame(row.predictions["predict_proba"], None, row.predictions["classes_"])
        chances, truth = chances.reindex(columns=[-1, 0, 1, 2], fill_value=0), labels[test]
        if name == "neg_log_loss":
            assert -row.score == pytest.approx(log_loss(truth, chances, labels=[-1, 0, 1, 2]))
        if name == "roc_auc_ovr":
            each = [roc_auc_score(truth == label, chances[label]) for label in set(truth)]
            assert row.score == pytest.approx(np.mean(each))
