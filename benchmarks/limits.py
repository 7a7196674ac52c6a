"""Start-up, memory, growth and second-thread figures: `python -m benchmarks.limits`."""

import multiprocessing
import os
import pickle
import resource
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import click
import numpy as np
import pandas as pd
from sklearn.base import clone

import fsrepro as fs
from benchmarks.record import record_rows
from benchmarks.workloads import mixed, synthetic

SELECTORS = {
    "SFSDFC": fs.SFSDFC(),
    "FSCSH": fs.FSCSH(),
    "FSCSH (SOM)": fs.FSCSH(solver="som"),
    "CalibratedFSCSH": fs.CalibratedFSCSH(),
    "FRMRRP": fs.FRMRRP(),
    "FRMRRP (GA)": fs.FRMRRP(solver="ga"),
    "MRMR": fs.MRMR(),
    "MIFS": fs.MIFS(),
    "JMI": fs.JMI(),
    "CMIM": fs.CMIM(),
    "DISR": fs.DISR(),
    "CFS": fs.CFS(),
    "FCBF": fs.FCBF(),
    "ReliefF": fs.ReliefF(),
    "RFS": fs.RFS(),
    "FuzzyRoughEntropy": fs.FuzzyRoughEntropy(n_features_to_select=20),
    "FisherScore": fs.FisherScore(),
    "LaplacianScore": fs.LaplacianScore(),
}
SHAPES = [(100, 10_000), (50_000, 50), (100_000, 50), (1_000_000, 50)]
# Accepted, but minutes long: their growth shows in the smaller tables.
TOO_SLOW = {("FSCSH (SOM)", 100_000), ("FSCSH (SOM)", 1_000_000)}

_TWO_FITS = """
import pickle, sys, time
selector, X, y = pickle.load(sys.stdin.buffer)
for _ in range(2):
    start = time.perf_counter()
    selector.fit(X, y)
    print(time.perf_counter() - start)
"""


def start_up(selector: Any) -> dict[str, float]:
    """Seconds that a process's first fit takes over its second: newly installed, and later."""
    job = pickle.dumps((selector, *mixed(200, 21)))
    extra = {}
    with tempfile.TemporaryDirectory() as cache:
        for when in ("first ever (s)", "later process (s)"):
            environment = os.environ | {"NUMBA_CACHE_DIR": cache}
            command = [sys.executable, "-c", _TWO_FITS]
            cold, warm = subprocess.check_output(command, input=job, env=environment).split()
            extra[when] = float(cold) - float(warm)
    return extra


_table: tuple[Any, np.ndarray]  # Made before forking, so that it is not counted or copied.


def _measure(selector: Any) -> tuple[float, float, np.ndarray]:
    selector.fit(*synthetic(60, 21))
    before, start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.perf_counter()
    selector.fit(*_table)
    seconds = time.perf_counter() - start
    megabytes = (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024
    return seconds, megabytes, selector.explain().score.to_numpy()


def measure(selector: Any, n_jobs: int) -> tuple[float, float, np.ndarray]:
    """Wall seconds, peak megabytes above the data, and the scores, in a process of its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(_measure, clone(selector).set_params(n_jobs=n_jobs)).result()


def cost(selector: Any) -> str:
    try:
        seconds, megabytes, scores = measure(selector, 1)
    except fs.TooLargeError:
        return "refused"
    text = f"{seconds:{'.2g' if seconds < 10 else '.0f'}} s, {megabytes:.0f} MB"
    if seconds > 1:
        paired, _, paired_scores = measure(selector, 2)
        np.testing.assert_array_equal(scores, paired_scores)
        text += f", **{seconds / paired:.1f}×**"
    return text


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(SELECTORS)))
def main(names: tuple[str, ...]) -> None:
    """Measure the selectors in NAMES. Their rows in docs/performance.md are rewritten."""
    global _table
    chosen = {name: SELECTORS[name] for name in names or SELECTORS}
    starts = pd.DataFrame({name: start_up(selector) for name, selector in chosen.items()}).T
    click.echo(starts.round(2))
    costs = pd.DataFrame(index=list(chosen))
    for n_rows, n_columns in SHAPES:
        _table, shape = synthetic(n_rows, n_columns), f"{n_rows:,} × {n_columns:,}"
        for name, selector in chosen.items():
            costs.loc[name, shape] = "not run" if (name, n_rows) in TOO_SLOW else cost(selector)
            click.echo(f"{name:18}{shape:16}{costs.loc[name, shape]}")
    record_rows("start-up", starts.map("{:.2f}".format).rename_axis("Selector"), SELECTORS)
    record_rows("scale", costs.rename_axis("Selector"), SELECTORS)


if __name__ == "__main__":
    main()
