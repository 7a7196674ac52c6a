import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score

from fsrepro import FSCSH, load_dataset
from fsrepro.papers import fscsh
from fsrepro.papers.fscsh.data import equalise
from fsrepro.papers.published import load_published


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


def test_ten_fold_matches_scikit_learn():
    X, y = fscsh.training_part(*load_dataset("pima"), seed=0)
    rankings = fscsh.rank_attributes({"FS-CSH": FSCSH()}, X, y, 2)
    assert set(rankings["FS-CSH"]) == {"Glucose", "BMI"}
    models = fscsh.classifiers("LR")
    accuracy = fscsh.ten_fold(rankings, X, y, models, sizes=[2], repeats=2, seed=1)
    cv = RepeatedStratifiedKFold(n_splits=10, n_repeats=2, random_state=1)
    expected = cross_val_score(models["LR"], X[["Glucose", "BMI"]], y, cv=cv).reshape(2, 10)
    assert_allclose(accuracy["FS-CSH"], 100 * expected.mean(axis=1))


def test_held_out_repeats_the_full_table_at_each_size():
    X, y = load_dataset("pima")
    accuracy = fscsh.held_out({"FS-CSH": FSCSH()}, X, y, fscsh.classifiers("LR"), [1, 8], 2, 0)
    assert_array_equal(accuracy.loc[("LR", 1), "All columns"], accuracy.loc[("LR", 8), "FS-CSH"])


def test_standings_judge_each_relation():
    # The paper on Figure 13's SVM at one attribute: just behind, level, just behind, ahead.
    row = {"FS-CSH": 90.0, "MIFS": 92.0, "FS": 90.9, "LS": 99.0, "reliefF": 89.99}
    index = pd.MultiIndex.from_product(
        [["LR", "SVM"], [1], [0]], names=["classifier", "size", "repeat"]
    )
    checked = fscsh.standings(pd.DataFrame([row, row], index), "13").xs("SVM")
    assert checked["our lead"].tolist() == [-2, -0.9, -9, 0]
    assert checked["holds"].tolist() == [True, True, False, False]


def test_statements_about_other_sizes_are_not_judged():
    index = pd.MultiIndex.from_product(
        [["LR", "SVM"], [20], [0]], names=["classifier", "size", "repeat"]
    )
    checked = fscsh.standings(pd.DataFrame({"FS-CSH": [90.0, 90]}, index), "13")
    assert [claim.verdict for claim in fscsh.standing_claims("leads", checked)] == ["illustration"]


def test_printed_table_7_has_the_lead_that_the_text_describes():
    table = load_published("fscsh/table07", index_col=[0, 1, 2])
    behind = table.index[table["FS-CSH"] < table.max(axis=1)]
    assert behind.tolist() == [("10-fold", "DT", 15), ("10-fold", "DT", 16)]


@pytest.mark.parametrize("name", ["pima", "wdbc"])
def test_logistic_regression_is_liblinears_optimum(name):
    X, y = load_dataset(name)
    ours = fscsh.classifiers("LR")["LR"].fit(X, y)
    theirs = LogisticRegression(solver="liblinear", tol=1e-12, max_iter=10_000).fit(X, y)
    assert_allclose(
        [*ours.coef_, ours.intercept_], [*theirs.coef_[0], *theirs.intercept_], atol=1e-3
    )
    assert_array_equal(ours.predict(X), theirs.predict(X))
