import importlib
import shutil
import subprocess
import sys
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from joblib import Parallel, delayed
from joblib.externals.loky import get_reusable_executor
from sklearn.datasets import load_wine
from sklearn.feature_selection import SelectKBest, chi2, f_classif
from sklearn.metrics import get_scorer

import fsrepro
from fsrepro import FSCSH, compare
from fsrepro.comparison import default_selectors
from fsrepro.evaluation import (
    Preparation,
    StableKNN,
    cached,
    default_estimator,
    evaluate,
    fold_run,
)
from fsrepro.evaluation.fingerprint import fingerprint
from fsrepro.papers.fscsh import protocol

pytestmark = pytest.mark.usefixtures("cold_cache")
X, y = load_wine(return_X_y=True)


def run(selector, X=X, y=y, **options):
    options = {"classifiers": {"knn": StableKNN()}, "cv": 3, "sizes": [2], **options}
    return evaluate({"it": selector}, X, y, **options)


@pytest.fixture
def logged(tmp_path):
    """A score function that notes each call in a file, and stops at the fourth if told to."""
    log, stop = tmp_path / "calls", tmp_path / "stop"
    log.touch()

    def score(X, y):
        with log.open("a") as file:
            file.write(".")
        if stop.exists() and log.read_text() == "....":
            raise KeyboardInterrupt
        return f_classif(X, y)

    return score, lambda: len(log.read_text()), stop


@pytest.fixture
def fits(monkeypatch):
    """A list that grows whenever a selector is fitted in this process."""
    fits, choose = [], fold_run.choose
    monkeypatch.setattr(fold_run, "choose", lambda *args: fits.append(1) or choose(*args))
    return fits


def test_an_interrupted_run_recomputes_one_stored_fold_and_goes_on(logged):
    score, calls, stop = logged
    stop.touch()
    with pytest.raises(KeyboardInterrupt):
        run(score, cv=5)
    resumed = run(score, cv=5)
    assert calls() == 4 + 1 + 2
    assert resumed.score.tolist() == run(f_classif, cv=5, cache=False).score.tolist()
    run(score, cv=5)  # A run that finished keeps nothing of the user's code.
    assert calls() == 7 + 5


def test_an_interruption_keeps_the_earlier_datasets_too(logged):
    score, calls, stop = logged
    stop.touch()
    options = {"datasets": {"a": (X, y), "b": (X[:, 1:], y)}, "cv": 3, "sizes": 2}
    with pytest.raises(KeyboardInterrupt):
        compare({"it": score}, classifiers=StableKNN(), **options)
    compare({"it": score}, classifiers=StableKNN(), **options)
    assert calls() == 4 + 1 + 3


def test_an_edit_after_an_interruption_discards_the_stored_folds(logged):
    score, _, stop = logged
    stop.touch()

    def signed(X, y):
        return sign * score(X, y)[0]

    sign = 1
    with pytest.raises(KeyboardInterrupt):
        run(signed, cv=5)
    sign = -1
    assert run(signed, cv=5)["columns"].equals(run(signed, cv=5, cache=False)["columns"])


def test_two_runs_at_once_share_the_work(fits):
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: run(SelectKBest(), cv=8), range(2))
    pd.testing.assert_frame_equal(first, second)
    assert len(fits) == 8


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


def test_an_edit_to_the_package_or_another_library_version_starts_afresh(tmp_path):
    package = shutil.copytree(Path(fsrepro.__file__).parent, tmp_path / "fsrepro")
    script = textwrap.dedent("""
        from sklearn.datasets import load_wine
        from fsrepro import FisherScore
        from fsrepro.evaluation import evaluate, StableKNN
        rows = evaluate({"it": FisherScore()}, *load_wine(return_X_y=True), sizes=[1], cv=2,
                        classifiers={"knn": StableKNN()})
        print(rows["columns"][0][0], rows.fit_time[0])
        """)

    def column_and_time():
        return subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).split()

    first = column_and_time()
    assert column_and_time() == first
    release = tmp_path / "scipy-99.dist-info"
    release.mkdir()
    (release / "METADATA").write_text("Metadata-Version: 2.1\nName: scipy\nVersion: 99\n")
    upgraded = column_and_time()
    assert upgraded[0] == first[0]
    assert upgraded[1] != first[1]
    source = package / "selectors" / "fisher.py"
    source.write_text(source.read_text().replace("return fisher_scores", "return -fisher_scores"))
    assert column_and_time()[0] != first[0]


SOURCES = {
    "constant": "def it(X, y): return np.arange(13) * SIGN",
    "global": "WAY = SIGN\ndef it(X, y): return np.arange(13) * WAY",
    "default": "def it(X, y, way=SIGN): return np.arange(13) * way",
    "closure": "it = (lambda way: lambda X, y: np.arange(13) * way)(SIGN)",
    "wrapped partial": "def f(X, y, k): return np.arange(13) * k\n"
    "it = functools.update_wrapper(functools.partial(f, k=SIGN), f)",
    "borrowed name": "it = functools.wraps(f_classif)(lambda X, y: np.arange(13) * SIGN)",
    "decorator class": textwrap.dedent("""
        class Times:
            def __init__(self, f): functools.update_wrapper(self, f)
            def __call__(self, X, y): return np.arange(13) * SIGN
        it = Times(f_classif)"""),
    "global in a query": "import pandas as pd\nWAY = SIGN\ndef it(X, y):\n"
    " return np.isin(range(13), pd.DataFrame({'j': range(-6, 7)}).query('j * @WAY > 4').index)",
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
        "from sklearn.feature_selection import *\n"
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


def test_our_estimators_and_scikit_learns_keep_their_fingerprint_in_a_worker():
    things = [SelectKBest(), default_estimator(), get_scorer("f1"), *default_selectors().values()]
    here = [fingerprint(thing) for thing in things]
    assert None not in here
    assert Parallel(2)(delayed(fingerprint)(thing) for thing in things) == here


def test_what_cannot_be_hashed_is_computed_each_time(logged):
    score, calls, _ = logged
    guarded = partial(lambda X, y, _: score(X, y), _=threading.Lock())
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
        import itertools, os, pathlib
        from sklearn.datasets import load_wine
        from sklearn.feature_selection import SelectKBest
        from fsrepro.evaluation import StableKNN, evaluate
        class Mine(SelectKBest):
            pass
        calls = itertools.count()
        def score(X, y):
            print("fit", flush=True)
            if next(calls) == 3 and not pathlib.Path("killed").exists():
                pathlib.Path("killed").touch()
                os._exit(9)
            return X.std(axis=0)
        evaluate({"it": Mine(score, k=2)}, *load_wine(return_X_y=True), cv=5,
                 classifiers={"knn": StableKNN()})
        """)
    )
    options = {"cwd": tmp_path, "capture_output": True, "text": True, "timeout": 120}
    runs = [subprocess.run([sys.executable, script], **options) for _ in range(2)]
    assert [(r.returncode, r.stdout.count("fit")) for r in runs] == [(9, 4), (0, 3)]


@pytest.mark.parametrize("seed", range(8))
def test_a_record_with_a_flipped_bit_or_no_end_is_recomputed(cold_cache, fits, seed):
    first, rng = run(f_classif), np.random.default_rng(seed)
    for path in cold_cache.glob("results/*/*"):
        if content := bytearray(path.read_bytes()):
            content[rng.integers(len(content))] ^= 1 << seed
            path.write_bytes(content if seed else content[:20])
    assert run(f_classif).score.tolist() == first.score.tolist()
    assert len(fits) == 6


def test_an_unwritable_cache_warns_and_goes_on(cold_cache):
    cold_cache.write_text("a file, not a folder")
    with pytest.warns(UserWarning, match="FSREPRO_CACHE"):
        assert run(f_classif).score.notna().all()


def test_cached_keeps_the_packages_functions_and_not_the_users(logged, cold_cache):
    score, calls, _ = logged
    cached(score)(X, y), cached(score)(X, y)
    assert calls() == 2
    frame, criterion = pd.DataFrame(X), partial(protocol._criterion, FSCSH())
    first = criterion(frame, y)
    assert criterion(frame.copy(), y).equals(first)
    assert not criterion(-frame, y).equals(first)
    assert len([path for path in cold_cache.glob("results/*/*") if not path.suffix]) == 2
