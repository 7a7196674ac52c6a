"""The selectors work on a read-only install, from threads, after a fork, and on any CPU."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import fsrepro

FIT_EVERYWHERE = """
import json, multiprocessing, sys
from concurrent.futures import ThreadPoolExecutor
import numpy as np
import fsrepro as fs

assert not {"matplotlib", "IPython", "nbformat"} & set(sys.modules)
X = np.random.default_rng(0).normal(size=(300, 12)).round(1)
makers = [fs.SFSDFC, fs.FSCSH, fs.MRMR, fs.CFS, fs.ReliefF, fs.RFS, fs.FuzzyRoughEntropy,
          fs.FisherScore, fs.LaplacianScore, lambda **o: fs.FRMRRP(solver="ga", **o)]

def fit(index):
    selector = makers[index % len(makers)](n_jobs=2).fit(X, X[:, 0] > X[:, 1])
    return selector.explain().round(9).to_json()

jobs = range(2 * len(makers))
with ThreadPoolExecutor(4) as pool:
    threaded = list(pool.map(fit, jobs))
with multiprocessing.get_context("fork").Pool(2) as pool:
    assert pool.map_async(fit, jobs).get(120) == threaded == list(map(fit, jobs))
print(json.dumps([fs.__file__, threaded]))
"""


def fit_everywhere(folder, **environment):
    command = [sys.executable, "-c", FIT_EVERYWHERE]
    return json.loads(subprocess.check_output(command, cwd=folder, env=os.environ | environment))


def test_a_read_only_install_on_a_generic_cpu_gives_the_same_answers(tmp_path):
    source = Path(fsrepro.__file__).parent
    copy = tmp_path / "fsrepro"
    shutil.copytree(source, copy, ignore=shutil.ignore_patterns("__pycache__"))
    # Root ignores permissions, but nobody can make a folder where a file is.
    for folder in [copy, *copy.rglob("*/")]:
        (folder / "__pycache__").touch()
    nowhere = str(copy / "__pycache__" / "cache")
    locked = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], nowhere)

    location, answers = fit_everywhere(tmp_path, NUMBA_CPU_NAME="generic", **locked)
    assert Path(location).parent == copy
    assert not list(tmp_path.rglob("*.nbi"))
    assert answers == fit_everywhere(source.parent)[1]
