import shutil
import subprocess
import sys
import warnings

import joblib
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest, VarianceThreshold, f_classif, mutual_info_classif
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import ExtraTreeClassifier

from fsrepro import JMI, MRMR, SFSDFC, compare, load_dataset
from fsrepro.comparison import default_selectors
from fsrepro.evaluation import StableKNN

pytestmark = pytest.mark.usefixtures("cold_cache")
WINE = load_dataset("wine")


def quick(selectors, *data, **options):
    data = data or (() if "datasets" in options else WINE)
    options = {"classifiers": StableKNN(), "cv": 3, "progress": False, **options}
    return compare(selectors, *data, **options)


def test_scores_match_scikit_learn_with_a_scorer_that_names_a_label():
    X, y = load_dataset("sonar")
    options = {"cv": StratifiedKFold(3), "scoring": make_scorer(f1_score, pos_label=y[0])}
    scores = quick({"F": SelectKBest(k=4)}, X, y, classifiers=RidgeClassifier(), **options).scores
    model = make_pipeline(SelectKBest(k=4), StandardScaler(), RidgeClassifier())
    np.testing.assert_allclose(
        scores[scores.selector == "F"].score, cross_val_score(model, X, y, **options)
    )
    assert set(scores.n_selected[scores.selector == "Random"]) == {4}


def test_pure_noise_scores_at_chance():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(200, 2000)), np.arange(200) % 2
    assert abs(quick({"F": f_classif}, X, y, sizes=20).summary().score["F"] - 0.5) < 0.1
    leaked = SelectKBest(k=20).fit_transform(X, y)
    assert quick({"F": f_classif}, leaked, y, sizes=20).summary().score["F"] > 0.65


def test_the_defaults_take_a_mixed_table_with_missing_values_and_digit_labels():
    X, y = load_dataset("hepatitis")
    result = compare({"mrmr": MRMR(), "F": f_classif}, X, y.astype(str), cv=2, sizes=3)
    assert result.failures.empty
    assert (result.summary().score > 0.5)[["mrmr", "F", "All columns"]].all()
    assert len(default_selectors()) == 16


def test_a_selector_with_its_own_size_meets_a_random_subset_of_that_size():
    result = quick({"own": SFSDFC(), "F": f_classif}, sizes=[2])
    scores = result.scores.set_index(["selector", "fold", "n_selected"]).score
    gain = scores["own"] - scores["Random"].reindex(scores["own"].index)
    assert result.summary().vs_random["own"] == pytest.approx(gain.mean(skipna=False))
    assert result.summary().n_selected["Random"] == 2


def test_a_selector_that_keeps_nothing_scores_as_a_guess():
    class Nothing(VarianceThreshold):
        def get_support(self):
            return np.zeros(13, dtype=bool)

    assert quick({"none": Nothing()}).summary().score["none"] == pytest.approx(1 / 3)


def test_groups_stay_together():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(60, 6)).repeat(4, axis=0), (np.arange(60) % 2).repeat(4)
    options = {"classifiers": StableKNN(1), "sizes": 6}
    apart = quick({"F": f_classif}, X, y, **options)
    together = quick({"F": f_classif}, X, y, groups=np.arange(240) // 4, **options)
    assert apart.summary().score["F"] > 0.9 > 0.7 > together.summary().score["F"]


def test_one_failure_spoils_only_its_own_summary():
    def picky(X, y):
        if X.shape[1] == 13:
            raise RuntimeError("unlucky")
        return np.arange(X.shape[1])

    with pytest.warns(UserWarning, match="'picky' failed on 'wine'.*unlucky"):
        result = quick({"picky": picky, "F": f_classif}, datasets=["wine", "pima"], sizes=[0.5])
    assert result.failures.fold.tolist() == [0, 1, 2]
    assert result.summary().score.isna().to_dict() == dict.fromkeys(
        ["F", "Random", "All columns"], False
    ) | {"picky": True}
    assert result.table(size=0.5).index.tolist() == ["wine", "pima"]
    with pytest.warns(UserWarning, match="picky"):
        assert "picky" not in result.rank_test(controls=True).mean_ranks


def test_followers_of_a_failed_leader_do_not_pick_a_size_of_their_own():
    with pytest.warns(UserWarning):
        result = quick({"leader": lambda X, y: 1 / 0, "F": f_classif}, sizes="leader")
    assert result.summary().score.dropna().index.tolist() == ["All columns"]


def test_one_seed_gives_one_result_with_unseeded_parts_and_on_dask():
    from distributed import Client

    def scores(**options):
        selectors = {"mi": mutual_info_classif, "mrmr": MRMR()}
        result = quick(selectors, classifiers=ExtraTreeClassifier(), sizes=3, **options)
        return result.scores.drop(columns="fit_time")

    serial = scores(cache=False)
    cluster = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with Client(host="127.0.0.1", **cluster), joblib.parallel_config(backend="dask"):
        pd.testing.assert_frame_equal(scores(n_jobs=-1), serial)
    assert not scores(random_state=1).equals(serial)


def test_names_stay_text_in_exports_and_plots(tmp_path):
    result = quick({"=1+1": f_classif, "_<b>$x^$": MRMR()}, sizes=[2, 3])
    result.to_csv(tmp_path / "scores.csv")
    saved = pd.read_csv(tmp_path / "scores.csv")
    assert "'=1+1" in set(saved.selector)
    np.testing.assert_allclose(saved.score, result.scores.score)
    assert r"\_\textless{}b\textgreater{}\$x\textasciicircum{}\$" in result.to_latex()
    assert "<b>" not in result._repr_html_()
    for figure in (result.plot_curves(), result.plot_critical_difference()):
        figure.draw_without_rendering()
        assert any(r"_<b>\$x^\$" in text.get_text() for text in figure.findobj(plt.Text))
        plt.close(figure)


@pytest.mark.parametrize(
    ("selectors", "options", "message"),
    [
        ({"pca": PCA()}, {}, "not a selector"),
        ({"mixed": make_pipeline(PCA(), SelectKBest())}, {}, "mix or reorder"),
        ({"class": MRMR}, {}, "pass an instance"),
        ({"Random": f_classif}, {}, "name of a control"),
        ({"ranked": [1, 2]}, {}, "to fit in each fold"),
        ({"F": f_classif}, {"sizes": [1.5]}, "A size must be"),
        ({"F": f_classif}, {"scoring": "acuracy"}, "acuracy"),
        ({"F": f_classif}, {"classifiers": StableKNN(999)}, "not even all columns.*n_neighbors"),
    ],
)
def test_bad_requests_name_their_cause(selectors, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        quick(selectors, **options)


def test_comparing_loads_neither_matplotlib_nor_jupyter():
    code = (
        "import sys; from fsrepro import compare; print({'matplotlib', 'IPython'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_numeric_target_gets_r2_its_own_units_and_a_guess():
    X, y = load_diabetes(return_X_y=True)
    summary = compare(X=X, y=y, sizes=3, cv=3, progress=False).summary()
    assert "FisherScore" not in summary.index
    assert summary.score.notna().all()
    assert summary.score["MRMR"] > 0.35
    assert summary.score["Guess the mean"] == pytest.approx(0, abs=0.01)
    assert summary.mae["Guess the mean"] == pytest.approx(np.abs(y - y.mean()).mean(), rel=0.01)


def test_the_scorer_says_how_to_take_grades():
    X, y = WINE[0], WINE[0].Proline.floordiv(300)
    assert "mae" in quick({"M": MRMR()}, X, y, classifiers=None, scoring="r2", sizes=2).scores
    assert "mae" not in quick({"M": MRMR()}, X, y, classifiers=None, sizes=2).scores
    with pytest.raises(ValueError, match="'b' has a numeric target"):
        compare(datasets={"a": (X, y), "b": (X, X.Ash)})


@pytest.mark.parametrize("scoring", [None, "neg_log_loss", "roc_auc", "neg_brier_score"])
@pytest.mark.parametrize("classifier", [None, LogisticRegression()])
@pytest.mark.filterwarnings("ignore:Only one class", "ignore:The score is undefined in 2 fold")
def test_a_class_smaller_than_the_fold_count(scoring, classifier):
    y = np.arange(178) < 3
    result = quick(
        {"M": MRMR()}, WINE[0], y, classifiers=classifier, scoring=scoring, cv=5, sizes=2
    )
    assert np.isfinite(result.summary().score).all()


def test_controls_stay_out_of_tests_unless_asked_for():
    same = {name: MRMR() for name in "abc"}
    result = quick(same, datasets=["wine", "pima", "glass", "seeds", "sonar", "wdbc"], sizes=2)
    assert result.rank_test().p_value == result.rank_test().iman_davenport_p_value == 1
    assert result.pairwise()[["ties", "p_holm"]].values.tolist() == [[6, 1]] * 3
    assert result.rank_test(controls=True).p_value < 0.05


def test_tests_never_mix_sizes_unannounced():
    class Named(SelectKBest):
        def __init__(self, n_features=12):
            self.n_features, self.score_func = n_features, f_classif

        k = property(lambda self: self.n_features)

    class Deaf(Named):
        k = 12

    selectors = {"named": Named(), "deaf": Deaf(), "own": VarianceThreshold(), "F": f_classif}
    result = quick({**selectors, "M": MRMR()}, sizes=[2, 4])
    with pytest.warns(UserWarning, match=r"'deaf', 'own'.*left out"):
        assert list(result.rank_test().mean_ranks.index) == ["named", "F", "M"]
    assert len(result.pairwise(mixed_sizes=True)) == 10
    with pytest.warns(UserWarning, match="left out"):
        assert "own$^\\dagger$" in result.to_latex(kind="table")
    with pytest.warns(UserWarning, match="mixes sizes"):
        quick({"own": SFSDFC(), "F": f_classif}, sizes=2).pairwise()
    with warnings.catch_warnings(action="error"):
        assert len(quick({"own": SFSDFC(), "F": f_classif}, sizes="own").pairwise()) == 1


def test_one_dataset_gets_the_corrected_t_test():
    result = quick({"F": f_classif, "M": MRMR()}, sizes=2, cv=4)
    gains = result.table().eval("F - M")
    expected = gains.mean() / np.sqrt((1 / 4 + 1 / 3) * gains.var())
    assert result.pairwise().statistic[0] == pytest.approx(expected)
    assert result.rank_test().test == "corrected resampled t"


def test_the_results_table_is_ready_to_print(tmp_path):
    result = quick({"a&b": JMI(), "F": f_classif}, datasets=["wine", "heart_statlog"], sizes=2)
    text = result.to_latex(tmp_path / "table.tex", kind="table", percent=True)
    folds = 100 * result.table(dataset="wine")[["a&b", "F"]]
    cells = {name: f"{s.mean():.1f} $\\pm$ {s.std():.1f}" for name, s in folds.items()}
    cells[folds.mean().idxmax()] = f"\\textbf{{{cells[folds.mean().idxmax()]}}}"
    assert " & ".join(["wine", *cells.values()]) in text
    assert f"{result.rank_test().mean_ranks['F']:.2f}" in text.partition("Mean rank")[2]
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")
    result.to_latex(tmp_path / "summary.tex")
    page = r"\documentclass{article}\begin{document}\input{table}\par\input{summary}\end{document}"
    (tmp_path / "page.tex").write_text(page)
    subprocess.run(["pdflatex", "-halt-on-error", "page"], cwd=tmp_path, check=True, timeout=60)


def test_plots_take_axes_have_no_title_and_embed_no_type_3_font(tmp_path):
    result = quick({"F": f_classif, "M": MRMR()}, sizes=[2, 3])
    with plt.rc_context({"pdf.fonttype": 3}):
        for plot in (result.plot_curves, result.plot_critical_difference):
            for ax in (None, plt.subplots()[1]):
                figure = plot(ax=ax)
                assert ax is None or figure.axes == [ax]
                assert not any(figure.axes[0].get_title(side) for side in ("left", "center"))
                figure.savefig(tmp_path / "plot.pdf")
                assert b"Type3" not in (tmp_path / "plot.pdf").read_bytes()
            assert plot(title="Mine").axes[0].get_title("left") == "Mine"
    plt.close("all")


def test_one_wild_target_value_does_not_decide_the_comparison():
    X, y = load_diabetes(return_X_y=True)
    options = {"classifiers": None, "sizes": 3}
    clean = quick({"M": MRMR()}, X, y, **options).summary().score
    y[y.argmax()] = 1e7
    with pytest.warns(UserWarning, match="1 value.*1e\\+07"):
        np.testing.assert_allclose(
            quick({"M": MRMR()}, X, y, **options).summary().score, clean, atol=0.02
        )
    assert quick({"M": MRMR()}, X, y, scoring="r2", **options).summary().score["M"] < 0
