import importlib
import subprocess
import sys
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from joblib import Parallel, delayed
from joblib.externals.loky import get_reusable_executor
from sklearn.datasets import load_wine
from sklearn.feature_selection import SelectKBest, chi2, f_classif
from sklearn.metrics import get_scorer

from fsrepro.comparison import default_selectors
from fsrepro.evaluation import Preparation, StableKNN, cache, cached, default_classifier, evaluate
from fsrepro.evaluation.fingerprint import fingerprint

pytestmark = pytest.mark.usefixtures("cold_cache")
X, y = load_wine(return_X_y=True)


def run(selector, X=X, y=y, **options):
    options = {"classifiers": {"knn": StableKNN()}, "cv": 3, "sizes": [2], **options}
    return evaluate({"it": selector}, X, y, **options)


@pytest.fixture
def logged(tmp_path):
    """A score function that notes each call in a file, and stops at the second if told to."""
    log, stop = tmp_path / "calls", tmp_path / "stop"
    log.touch()

    def score(X, y):
        with log.open("a") as file:
            file.write(".")
        if stop.exists() and log.read_text() == "..":
            raise KeyboardInterrupt
        return f_classif(X, y)

    return score, lambda: len(log.read_text()), stop


def test_an_interrupted_run_resumes(logged):
    score, calls, stop = logged
    stop.touch()
    with pytest.raises(KeyboardInterrupt):
        run(score)
    resumed = run(score)
    assert calls() == 2 + 2
    pd.testing.assert_frame_equal(run(score), resumed)
    assert calls() == 4
    assert resumed.score.tolist() == run(f_classif, cache=False).score.tolist()


def test_two_runs_at_once_share_the_work(logged):
    score, calls, _ = logged
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: run(score, cv=8), range(2))
    pd.testing.assert_frame_equal(first, second)
    assert calls() == 8


@pytest.mark.parametrize(
    "change",
    [
        {"X": X[:, ::-1]},
        {"y": y[::-1]},
        {"classifiers": {"knn": StableKNN(1)}},
        {"scoring": "f1_macro"},
        {"preparation": Preparation("minmax")},
        {"categorical_features": [12], "preparation": Preparation(one_hot=True)},
        {"cv": 4},
    ],
)
def test_a_changed_request_is_not_served_the_old_result(change):
    before, after = run(f_classif), run(f_classif, **change)
    expected = run(f_classif, cache=False, **change)
    assert after.score.tolist() == expected.score.tolist()
    assert (
        after[["score", "columns"]].values.tolist() != before[["score", "columns"]].values.tolist()
    )


def test_new_code_or_libraries_start_afresh(logged, monkeypatch):
    score, calls, _ = logged
    run(score)
    monkeypatch.setattr(cache, "ENVIRONMENT", "another")
    run(score)
    assert calls() == 6


SOURCES = {
    "constant": "def it(X, y): return np.arange(13) * SIGN",
    "global": "WAY = SIGN\ndef it(X, y): return np.arange(13) * WAY",
    "default": "def it(X, y, way=SIGN): return np.arange(13) * way",
    "closure": "it = (lambda way: lambda X, y: np.arange(13) * way)(SIGN)",
    "memoised helper": "@functools.cache\ndef way(): return SIGN\n"
    "def it(X, y): return np.arange(13) * way()",
    "other module": "import my_helper\ndef it(X, y): return np.arange(13) * my_helper.way()",
    "local import": "def it(X, y):\n import my_helper\n return np.arange(13) * my_helper.way()",
    "base class": textwrap.dedent("""
        class Base(SelectorMixin, BaseEstimator):
            def fit(self, X, y): return self
            def _get_support_mask(self): return np.arange(13)[:: self.way] < 2
            @property
            def way(self): return SIGN
        class Mine(Base): pass
        it = Mine()"""),
    "class made at run time": "it = type('It', (VarianceThreshold,), "
    "{'_get_support_mask': lambda self: np.arange(13)[::SIGN] < 2})()",
    "inside a library's selector": "it = SelectKBest(lambda X, y: np.arange(13) * SIGN)",
}


@pytest.mark.parametrize("source", SOURCES.values(), ids=SOURCES)
def test_an_edited_selector_is_never_stale(source, tmp_path, monkeypatch, n_jobs=None):
    header = (
        "import functools, numpy as np\nfrom sklearn.base import BaseEstimator\n"
        "from sklearn.feature_selection import SelectKBest, SelectorMixin, VarianceThreshold\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    chosen = set()
    for sign in ("+1", "-1"):
        (tmp_path / "my_helper.py").write_text(f"def way(): return {sign}")
        (tmp_path / "my_selector.py").write_text(header + source.replace("SIGN", sign))
        importlib.invalidate_caches()
        chosen.add(run(importlib.import_module("my_selector").it, n_jobs=n_jobs)["columns"][0])
        for name in ("my_helper", "my_selector"):
            sys.modules.pop(name, None)
    assert chosen == {(0, 1), (11, 12)}


def test_workers_that_outlive_an_edit_do_not_run_the_old_code(tmp_path, monkeypatch):
    # A new worker takes its search path from the caller.
    get_reusable_executor().shutdown()
    test_an_edited_selector_is_never_stale(SOURCES["constant"], tmp_path, monkeypatch, n_jobs=2)


def test_our_selectors_and_a_notebooks_class_keep_their_fingerprint_in_a_worker():
    class Mine(SelectKBest):
        def fit(self, X, y):
            return super().fit(np.abs(X), y)

    things = [Mine(), default_classifier(), get_scorer("f1_macro"), *default_selectors().values()]
    here = [fingerprint(thing) for thing in things]
    assert None not in here
    assert Parallel(2)(delayed(fingerprint)(thing) for thing in things) == here


def test_what_cannot_be_hashed_is_computed_each_time(logged):
    score, calls, _ = logged
    lock = threading.Lock()

    def guarded(X, y):
        with lock:
            return score(X, y)

    run(guarded), run(guarded)
    assert calls() == 6


def test_fingerprints_follow_content_not_layout():
    assert fingerprint(X) == fingerprint(np.asfortranarray(X)) != fingerprint(X.T)
    assert fingerprint(SelectKBest(chi2)) not in (None, fingerprint(SelectKBest()))
    text, numbers = pd.DataFrame({"a": ["1", "2"]}), pd.DataFrame({"a": [1, 2]})
    frames = text, numbers, numbers.astype("category"), numbers.set_axis(["b"], axis=1)
    assert len({fingerprint(frame) for frame in frames} - {None}) == 4


def test_another_process_resumes_after_a_kill(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        textwrap.dedent("""
        import os, pathlib
        from sklearn.datasets import load_wine
        from sklearn.feature_selection import SelectKBest
        from fsrepro.evaluation import StableKNN, evaluate
        class Mine(SelectKBest):
            pass
        def score(X, y):
            print("fit", flush=True)
            if len(y) == 119 and not pathlib.Path("killed").exists():
                pathlib.Path("killed").touch()
                os._exit(9)
            return X.std(axis=0)
        evaluate({"it": Mine(score, k=2)}, *load_wine(return_X_y=True), cv=3,
                 classifiers={"knn": StableKNN()})
        """)
    )
    options = {"cwd": tmp_path, "capture_output": True, "text": True, "timeout": 120}
    runs = [subprocess.run([sys.executable, script], **options) for _ in range(2)]
    assert [(r.returncode, r.stdout.count("fit")) for r in runs] == [(9, 2), (0, 2)]


def test_a_damaged_record_is_recomputed(cold_cache):
    first = run(f_classif)
    for path in cold_cache.glob("results/*/*"):
        path.write_bytes(path.read_bytes()[:20])
    assert run(f_classif).score.tolist() == first.score.tolist()


def test_an_unwritable_cache_warns_and_goes_on(cold_cache):
    cold_cache.write_text("a file, not a folder")
    with pytest.warns(UserWarning, match="FSREPRO_CACHE"):
        assert run(f_classif).score.notna().all()


def test_cached_calls_a_function_once_per_argument(logged):
    score, calls, _ = logged
    remembered = cached(score)
    np.testing.assert_array_equal(remembered(X, y), remembered(X.copy(), y))
    remembered(X + 1, y)
    assert calls() == 2
