import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from fsrepro import FRMRRP
from fsrepro.papers import frmrrp
from fsrepro.papers.published import load_published


@pytest.mark.parametrize(
    ("name", "shape", "n_classes"),
    [("coil2000", (9822, 85), 40), ("ionosphere", (351, 33), 2), ("hepatitis", (80, 19), 2)],
)
def test_datasets_are_complete_and_numeric(name, shape, n_classes):
    X, y = frmrrp.load(name)
    assert (X.shape, y.nunique()) == (shape, n_classes)
    assert (X.dtypes == np.float64).all()
    assert np.isfinite(X).all(axis=None)


def test_an_unknown_dataset_is_named():
    with pytest.raises(ValueError, match="iris"):
        frmrrp.dataset_names(["wine", "iris"])


def test_the_protocol_matches_a_scikit_learn_pipeline():
    X, y = frmrrp.load("glass")
    results = frmrrp.run({"fRMRRP": FRMRRP()}, ["glass"], 3, 0, n_jobs=1).by_repeat()
    pipeline = make_pipeline(FRMRRP(), StandardScaler(), frmrrp.SVM)
    assert_allclose(
        results["fRMRRP"], 100 * cross_val_score(pipeline, X, y, cv=frmrrp.splits(3, 0))
    )


def test_filtering_again_only_thins_the_vote():
    X, y = frmrrp.load("wdbc")
    final, again = (
        frmrrp.searches(tie_vote=vote)["fRMRRP"].fit(X, y) for vote in frmrrp.READINGS["tie_vote"]
    )
    assert set(again.get_feature_names_out()) < set(final.get_feature_names_out())
    assert np.triu(again.transform(X).corr().abs(), 1).max() <= 0.8


def test_all_subsets_are_listed_once():
    subsets = frmrrp.all_subsets(13)
    assert len(np.unique(subsets, axis=0)) == len(subsets) == 8191
    assert subsets.any(axis=1).all()
    with pytest.raises(ValueError, match="too many"):
        frmrrp.all_subsets(60)


def test_printed_table_7_follows_from_tables_2_and_4():
    accuracy, shapes = load_published("frmrrp/table04"), load_published("frmrrp/table02")
    grouped = accuracy.groupby(shapes["classes"]).mean()
    assert_allclose(grouped, load_published("frmrrp/table07"), atol=0.06)
