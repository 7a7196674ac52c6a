"""Does the report's 95% interval cover the true score, and does it call noise predictive?

    python -m benchmarks.calibration [--tables 100] [--first-seed 1000] [--jobs 1]

The true score is that of the reported columns, with a forest fitted on the whole table, on
thousands of new rows from the same source. Seeds under 1000 were used to develop the interval.
"""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.signal import lfilter
from sklearn.metrics import get_scorer

from fsrepro.evaluation import default_estimator
from fsrepro.report.holdout import KEPT, hold_out
from fsrepro.report.problem import frame_problem

KINDS = ["plain", "grouped", "duplicated", "drifting", "imbalanced", "wide", "numeric"]
NEW_ROWS = 4000
Rows = tuple[np.ndarray, np.ndarray]  # the columns, and what else moves the target


def simulate(kind: str, seed: int, noise: bool) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A table, and new rows from its source. With `noise`, no column bears on the target."""
    rng = np.random.default_rng([KINDS.index(kind), seed, noise])
    n, m = int(rng.choice([60, 120, 240, 480])), int(rng.integers(5, 16))
    if kind == "wide":
        n, m = int(rng.choice([40, 60, 100])), int(rng.choice([200, 500]))
    if kind in ("drifting", "imbalanced"):
        n = int(rng.choice([240, 480]))
    strength = 0 if noise else rng.uniform(0.5, 3)
    weights = rng.normal(size=4)
    weights *= strength / np.linalg.norm(weights)

    def independent(count: int) -> Rows:
        return rng.normal(size=(count, m)), rng.normal(size=count)

    extra: dict[str, np.ndarray] = {}
    if kind == "grouped":
        n_groups = int(rng.choice([3, 5, 10, 30]))
        extra["group"] = np.arange(n) % n_groups
        seen = _grouped(independent, extra["group"])
        new = _grouped(independent, np.arange(NEW_ROWS) % 1000)
    elif kind == "drifting":
        extra["date"] = pd.date_range("2020", periods=n).to_numpy()
        seen, new = _drifting(independent, n, memory=rng.choice([0.9, 0.97]))
    else:
        seen, new = independent(n), independent(NEW_ROWS)

    signals = [
        X[:, :3] @ weights[:3] + X[:, 2] * X[:, 3] * weights[3] + rest for X, rest in (seen, new)
    ]
    if kind == "numeric":
        skew = rng.choice([0, 0.5]) / signals[1].std()
        targets = [np.exp(skew * signal) if skew else signal for signal in signals]
    else:
        shares = [1 - rng.uniform(0.04, 0.12)] if kind == "imbalanced" else [0.5]
        shares = [1 / 3, 2 / 3] if kind == "plain" and rng.random() < 0.5 else shares
        cuts = np.quantile(signals[0], shares)
        targets = [np.digitize(signal, cuts) for signal in signals]
    table, later = (
        pd.DataFrame(X).add_prefix("x").assign(y=y)
        for (X, _), y in zip((seen, new), targets, strict=True)
    )
    if kind == "duplicated":
        table = table.loc[table.index.repeat(rng.integers(1, 5, n))].sample(frac=1, random_state=0)
    if kind == "drifting":
        later["date"] = extra["date"][-1] + np.timedelta64(1, "D")
    return table.reset_index(drop=True).assign(**extra), later


def _grouped(draw: Callable[[int], Rows], groups: np.ndarray) -> Rows:
    """Half of each column's variance, and of the target's noise, is the group's."""
    (X, rest), (shared_X, shared) = draw(len(groups)), draw(groups.max() + 1)
    return (X + shared_X[groups]) / 2**0.5, (rest + shared[groups]) / 2**0.5


def _drifting(draw: Callable[[int], Rows], n: int, memory: float) -> tuple[Rows, Rows]:
    """Columns and noise that wander. The new rows are many futures, each as long as a test fold."""

    def wander(start: np.ndarray, count: int) -> np.ndarray:
        steps = np.column_stack(draw(count)) * np.sqrt(1 - memory**2)
        return lfilter([1], [1, -memory], steps, axis=0, zi=memory * start[None])[0]

    past, horizon = wander(np.column_stack(draw(1))[0], n), 2 * n // 15
    futures = np.vstack([wander(past[-1], horizon) for _ in range(NEW_ROWS // horizon)])
    return (past[:, :-1], past[:, -1]), (futures[:, :-1], futures[:, -1])


def trial(kind: str, seed: int, noise: bool = False) -> dict[str, object]:
    """Run the report's steps on one table, with no option but the name of its group column."""
    table, later = simulate(kind, seed, noise)
    problem = frame_problem(table, "y", group="group" if kind == "grouped" else None)
    selector = problem.search()
    held_out, kept = hold_out(problem, selector), selector.get_feature_names_out()

    def numbers(rows: pd.DataFrame) -> np.ndarray:
        return rows[kept].apply(pd.to_numeric).to_numpy(float)

    forest = default_estimator(problem.target.task).fit(numbers(table), table["y"])
    truth = get_scorer(problem.measure.name)(forest, numbers(later), later["y"])
    score, low, high = held_out.scores.loc[KEPT, ["score", "low", "high"]]
    return {
        **{"kind": kind, "seed": seed, "noise": noise, "rows": len(table), "truth": truth},
        **{"score": score, "low": low, "high": high, "covered": low <= truth <= high},
        **{"predictive": held_out.beats_guessing, "forward": problem.times is not None},
    }


def summary(trials: pd.DataFrame) -> pd.DataFrame:
    """The figures of docs/calibration.md, by kind."""
    real = trials[~trials["noise"]].eval("width = high - low\nbias = score - truth").groupby("kind")
    noise = trials[trials["noise"]].groupby("kind")
    figures = {
        "tables": real.size(),
        "covered": real["covered"].mean(),
        "median width": real["width"].median(),
        "mean bias": real["bias"].mean(),
        "called predictive": real["predictive"].mean(),
        "noise tables": noise.size(),
        "noise called predictive": noise["predictive"].sum(),
    }
    return pd.DataFrame(figures).reindex(trials["kind"].unique())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--tables", type=int, default=100, help="per kind, and two fifths as many of noise"
    )
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--out", type=Path, default=Path(__file__).with_suffix(".csv"))
    options = parser.parse_args()
    trials = Parallel(options.jobs)(
        delayed(trial)(kind, options.first_seed + number, noise)
        for number in range(options.tables)
        for kind in KINDS
        for noise in [False, True][: 1 + (number % 5 < 2)]
    )
    pd.DataFrame(trials).to_csv(options.out, index=False, float_format="%.4f")
    print(summary(pd.DataFrame(trials)).round(3).to_string())


if __name__ == "__main__":
    main()
