import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline

from fsrepro import FSCSH, load_dataset
from fsrepro.papers import fscsh, rerun
from fsrepro.papers.fscsh.data import equalise
from fsrepro.papers.fscsh.protocol import CLASSIFIERS
from fsrepro.papers.published import load_published
from tests.reference import logistic


def test_the_rectangle_covers_half_the_square():
    for alpha in (0.5, 0.8, 1):
        assert np.mean(fscsh.rectangle(alpha, 20_000, 0)[1] == 1) == pytest.approx(0.5, abs=0.01)
    with pytest.raises(ValueError, match="alpha"):
        fscsh.rectangle(0.4, 10, 0)


def test_the_gaussians_follow_equations_24_and_25():
    X, y = fscsh.gaussians(0.8, 40_000, 0)
    assert_allclose(X.groupby(y).mean(), [[0, 0], [0.5, 0]], atol=0.02)
    assert_allclose(X.groupby(y).std(), [[0.8, 0.1], [0.1, 0.1]], rtol=0.02)


def test_outliers_are_trimmed_only_where_the_variance_is_large():
    bulk = np.tile([0.0, 100], 20)
    X = pd.DataFrame({"wide": [*bulk, 1e5], "narrow": [*bulk / 100, 50]})
    low, high = fscsh.outlier_limits(X)
    reach = 2.58 * bulk.std(ddof=1)
    assert_allclose([low, high], [[50 - reach, 0], [50 + reach, 50]])


def test_each_image_is_equalised_alone():
    images = pd.DataFrame([[3, 9, 3, 200], [0, 1, 2, 3]])
    assert_array_equal(equalise(images), [[128, 191, 128, 255], [64, 128, 191, 255]])


def test_each_pixel_can_be_equalised_instead():
    X, _ = fscsh.prepared("olivetti_faces", "per pixel")
    assert (X.max() == 255).all()
    assert X.mean().between(127, 132).all()


def test_ten_fold_matches_scikit_learn():
    X, y = load_dataset("pima")
    result = rerun("fscsh/fig10", sizes=[2], repeats=2, seed=1, n_jobs=1)
    expected = [
        cross_val_score(
            CLASSIFIERS["LR"],
            X[["Glucose", "BMI"]].iloc[part],
            y.iloc[part],
            cv=StratifiedKFold(10, shuffle=True, random_state=1 + repeat),
        ).mean()
        for repeat, (part, _) in enumerate(fscsh.splits(y, 2, 1))
    ]
    assert_allclose(result.by_repeat().loc[("10-fold", "LR"), "FS-CSH"] / 100, expected)


def test_the_leak_free_run_matches_a_pipeline_and_the_first_reading_ranks_once():
    X, y = load_dataset("pima")
    once, anew = (
        rerun("fscsh/fig11", sizes=[1, 8], repeats=6, ranked_on=rows, n_jobs=1)
        for rows in fscsh.READINGS["ranked_on"]
    )
    pipeline = make_pipeline(FSCSH(n_features_to_select=1), CLASSIFIERS["SVM"])
    runs = anew.by_repeat().loc["20% test", "SVM"]
    assert_allclose(
        runs.loc[1, "FS-CSH"] / 100, cross_val_score(pipeline, X, y, cv=fscsh.splits(y, 6, 0))
    )
    assert_array_equal(runs.loc[1, "All features"], runs.loc[8, "FS-CSH"])
    first_picks = [
        set(r.scores.query("selector == 'FS-CSH' and size == 1")["columns"]) for r in (once, anew)
    ]
    assert first_picks == [{(1,)}, {(1,), (5,)}]


def test_the_printed_ranking_takes_fscshs_place():
    result = rerun("fscsh/fig14", sizes=[1, 2, 9], repeats=2, printed_ranking=True, n_jobs=1)
    picks = fscsh.picks(result, load_dataset("wdbc")[0].columns)
    assert picks["FS-CSH"].tolist() == ["worst_radius", "mean_smoothness"]


def test_statements_are_judged_over_the_sizes_that_were_run():
    result = rerun("fscsh/fig11", sizes=[1, 2], repeats=6, n_jobs=1)
    cases = fscsh.standings(
        result, [("LR", 2, 7, ["ahead", "", "ahead", ""]), ("LR", 3, 7, ["ahead"] * 4)]
    )
    assert cases.outcome.to_dict() == {("LR", "2", "MIFS"): "tied", ("LR", "2", "LS"): "holds"}
    assert fscsh.standings(result, [("LR", 3, 7, ["ahead"] * 4)]).empty


def test_printed_table_7_has_the_lead_that_the_text_describes():
    table = load_published("fscsh/table07", index_col=[0, 1, 2])
    behind = table.index[table["FS-CSH"] < table.max(axis=1)]
    assert behind.tolist() == [("10-fold", "DT", 15), ("10-fold", "DT", 16)]


@pytest.mark.filterwarnings("ignore:The solver 'liblinear' was deprecated")
@pytest.mark.parametrize("name", ["pima", "wdbc"])
def test_logistic_regression_is_liblinears_optimum(name):
    X, y = load_dataset(name)
    ours = clone(CLASSIFIERS["LR"]).fit(X, y)
    theirs = LogisticRegression(solver="liblinear", tol=1e-12, max_iter=10_000).fit(X, y)
    assert_allclose(
        [*ours.coef_, ours.intercept_], [*theirs.coef_[0], *theirs.intercept_], atol=1e-3
    )
    assert_array_equal(ours.predict(X), theirs.predict(X))


@pytest.mark.filterwarnings("error")
def test_logistic_regression_converges_on_lsvts_largest_columns():
    X, y = fscsh.prepared("lsvt")
    X = np.column_stack([X[X.abs().max().nlargest(3).index], X["entropy_log_4_coef"]])
    model = clone(CLASSIFIERS["LR"]).fit(X, y)
    # At the optimum the penalty's gradient, w, balances that of the log loss.
    misfit = (y == model.classes_[1]) - 1 / (1 + np.exp(-X @ model.coef_ - model.intercept_))
    assert_allclose((misfit @ X - model.coef_) / np.linalg.norm(X, axis=0), 0, atol=1e-7)


@pytest.mark.filterwarnings("error")
def test_logistic_regression_reaches_the_least_loss_on_all_of_lsvt():
    X, y = fscsh.prepared("lsvt")
    for train, _ in fscsh.splits(y, 8, seed=1):
        rows, labels = X.to_numpy()[train], y.to_numpy()[train]
        model = clone(CLASSIFIERS["LR"]).fit(rows, labels)
        signs = np.where(labels == model.classes_[1], 1, -1)[:, None]
        signed = np.column_stack([rows, np.ones(len(rows))]) * signs
        least = logistic.loss(logistic.optimum(signed), signed)
        reached = logistic.loss(np.append(model.coef_, model.intercept_), signed)
        assert reached == pytest.approx(least, rel=1e-4)
