"""A researcher's own method in the papers' tables."""

import numpy as np
import pytest
from sklearn.feature_selection import SelectFdr, SelectKBest, f_classif

from fsrepro.comparison import Comparison
from fsrepro.papers import rerun
from fsrepro.selectors.base import Selector

QUICK = {
    "sfsdfc/table02": {"datasets": ["Hepatitis", "Autos"]},
    "sfsdfc/fig03_ranks_svm": {"datasets": ["Hepatitis"]},
    "fscsh/fig13": {"sizes": [2, 3]},
    "fscsh/table07": {"sizes": [15], "ranked_on": "each 80% part"},
    "frmrrp/table01": {},
    "frmrrp/table04": {"datasets": ["wine", "glass"], "n_generations": 20},
}


def correlation(X, y):
    codes = np.unique(y, return_inverse=True)[1]
    return np.abs((X - X.mean(axis=0)).T @ codes) / (X.std(axis=0) + 1e-9)


MINE = {"function": correlation, "best 3": SelectKBest(k=3), "plain": SelectFdr(alpha=0.5)}


def quick(name, selectors=None):
    return rerun(name, selectors, repeats=2, n_jobs=1, **QUICK[name])


@pytest.mark.filterwarnings("ignore:Features .* are constant", "ignore:invalid value")
@pytest.mark.parametrize("name", QUICK)
def test_every_kind_of_method_gets_a_full_column_and_moves_no_other(name):
    alone, result = quick(name), quick(name, MINE)
    assert isinstance(result, Comparison)
    mean, before = result.mean_and_spread()[0], alone.mean_and_spread()[0]
    assert mean[list(MINE)].stack().between(30, 100).all()
    assert mean[list(MINE)].notna().all(axis=None)
    assert result.table()[list(MINE)].notna().all(axis=None)
    others = before.columns.drop("Random", errors="ignore")
    assert mean[others].equals(before[others])
    assert result.summary().loc[list(MINE)].drop(columns="stability").notna().all(axis=None)
    assert set(MINE) <= set(result.rank_test().mean_ranks.index)
    assert "function" in repr(result) and "function" in result.to_latex(kind="table")


def test_methods_take_the_size_that_the_protocol_gives():
    sizes = quick("sfsdfc/table02", MINE).by_repeat("n_selected")
    assert sizes[["function", "best 3"]].eq(sizes["SFSDFC"], axis=0).all(axis=None)
    sizes = quick("frmrrp/table04", MINE).by_repeat("n_selected")
    assert sizes["function"].equals(sizes["fRMRRP"]) and (sizes["best 3"] == 3).all()


def test_printed_numbers_stand_beside_ours_and_never_among_them():
    result = quick("sfsdfc/table02", {"mine": f_classif})
    table = result.beside_paper().loc["Autos"]
    assert table.loc["paper", "SFSDFC"] == 72.97
    assert np.isnan(table.loc["paper", "mine"])
    assert table.loc["ours", "mine"] == pytest.approx(100 * result.table().loc["Autos", "mine"])
    assert "72.97" not in result.to_latex(kind="table", percent=True)


@pytest.mark.parametrize("name", ["sfsdfc/table02", "fscsh/fig13", "frmrrp/table04"])
def test_the_papers_methods_are_not_fitted_again(name, monkeypatch):
    quick(name)
    monkeypatch.setattr(Selector, "fit", lambda *_: pytest.fail("A baseline was refitted."))
    assert "mine" in quick(name, {"mine": correlation}).table()


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("sfsdfc/table01", {}, "sfsdfc/table02"),
        ("sfsdfc/table02", {"repeat": 2}, "no parameter 'repeat'.*repeats"),
        ("sfsdfc/table02", {"repeats": 0}, "repeats must be"),
        ("sfsdfc/table02", {"datasets": ["Iris"]}, "Iris"),
        ("sfsdfc/table02", {"labels": "guessed"}, "labels must be one of"),
        ("fscsh/fig11", {"selectors": {"MIFS": f_classif}}, "one of the paper's methods"),
    ],
)
def test_bad_requests_are_named(name, options, message):
    with pytest.raises(ValueError, match=message):
        rerun(name, **options)
