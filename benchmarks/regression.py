"""A fit on a numeric target against one on classes: `python -m benchmarks.regression`."""

from functools import partial
from typing import Any

import click
import numpy as np
import pandas as pd

from benchmarks.record import record_rows
from benchmarks.stopwatch import SelfTimed
from benchmarks.workloads import as_numbers, mixed, synthetic
from fsrepro import AllRelevant, SelectorCV
from fsrepro.selectors import SELECTORS

TARGET = 1.5
TABLES = {
    **{
        f"{n:,} × {m:,}": partial(synthetic, n, m)
        for n, m in [(569, 30), (2000, 500), (20_000, 50)]
    },
    "100 × 2,000": partial(synthetic, 100, 2000),
    "mixed": partial(mixed, 4000, 60),
}


def targets(X: Any, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A noisy sum of the ten most telling columns, and its two halves as classes."""
    numbers = as_numbers(X)
    numbers = (numbers - numbers.mean(axis=0)) / numbers.std(axis=0)
    signal = numbers[:, np.argsort(-np.abs((y - y.mean()) @ numbers))[:10]].sum(axis=1)
    quantity = signal + signal.std() * np.random.default_rng(0).standard_normal(len(y)) / 2
    return quantity, quantity > np.median(quantity)


def ratio(selector: Any, X: Any, y: np.ndarray) -> str:
    """The two fits take turns, so that a busy spell of the machine slows both."""
    fits = [partial(selector.fit, X, labels) for labels in targets(X, y)]
    rounds: list[list[float]] = []
    while len(rounds) < 3 or (len(rounds) < 100 and np.sum(rounds[1:]) < 1):
        rounds.append([SelfTimed.of(fit).seconds for fit in fits])
    numeric, classes = np.min(rounds, axis=0)
    text = f"{numeric / classes:.2f}"
    return f"**{text}** ✗" if numeric > TARGET * classes else text


@click.command()
def main() -> None:
    """Time every selector that takes both, and rewrite that table in docs/performance.md."""
    ratios = pd.DataFrame(columns=list(TABLES)).rename_axis("Selector")
    for name, method in (
        SELECTORS | {"SelectorCV": SelectorCV, "AllRelevant": AllRelevant}
    ).items():
        if hasattr(selector := method(), "task"):
            if hasattr(selector, "n_features_to_select"):
                selector.set_params(n_features_to_select=20)
            ratios.loc[name] = [ratio(selector, *make()) for make in TABLES.values()]
            click.echo(f"{name:18}{'  '.join(ratios.loc[name])}")
    record_rows("regression", ratios, ratios.index)


if __name__ == "__main__":
    main()
