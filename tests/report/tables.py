"""Small tables, and the report's steps run on them."""

import numpy as np
import pandas as pd

from fsrepro.report.findings import Findings
from fsrepro.report.holdout import hold_out
from fsrepro.report.problem import frame_problem


def noise(n, m, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(n, m))).add_prefix("x")


def customers(n=200):
    rng = np.random.default_rng(0)
    left = np.arange(n) >= 0.6 * n  # Sorted by class, so the row number predicts it.
    columns = {"spend": rng.normal(2 * left), "age": rng.normal(size=n), "shoe": rng.random(n)}
    return pd.DataFrame({**columns, "left": np.where(left, "yes", "no")})


def days(seed=0):
    """Four random walks, and a label that is random but lasts 15 days."""
    label = np.random.default_rng(seed).permutation(16).repeat(15) % 2
    return noise(240, 4, seed).cumsum().assign(date=pd.date_range("2023", periods=240), y=label)


def investigate(table, target=-1, **options):
    problem = frame_problem(table, target, **options)
    selector = problem.search()
    return Findings("t.csv", {}, options, problem, selector, hold_out(problem, selector))
