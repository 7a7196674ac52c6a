"""Race AllRelevant against ipss and Boruta, on problems whose relevant columns are known.

    python -m benchmarks.all_relevant

Rewrites the table of docs/all-relevant.md.
"""

import time
import warnings

import numpy as np
import pandas as pd
from bankai_boruta import BankaiBoruta
from ipss import ipss

from benchmarks.record import record_table
from fsrepro import AllRelevant

ROWS, COLUMNS, PLANTED, FDR = 500, 400, 10, 0.1
SEEDS, PEER_SEEDS = 200, 12  # The peers are slow, so they meet only the first seeds.

EFFECTS = {
    "Linear": lambda s: s @ np.linspace(0.3, 1.2, PLANTED) * 0.8,
    "Curves and steps": lambda s: (
        np.tanh(2 * s[:, :2]).sum(axis=1)
        + np.cos(2 * s[:, 2:4]).sum(axis=1)
        + np.abs(s[:, 4:6]).sum(axis=1)
        + 1.2 * (s[:, 6:8] > 0.5).sum(axis=1)
        + 0.4 * np.exp(s[:, 8:].clip(max=2)).sum(axis=1)
    ),
    "Pairs": lambda s: (
        0.6 * s[:, :4].sum(axis=1)
        + s[:, 4] * s[:, 5]
        + np.sign(s[:, 6] * s[:, 7])
        + 1.5 * s[:, 8] * (s[:, 9] > 0)
    ),
}
CONTESTANTS = {
    "AllRelevant": lambda X, y: AllRelevant(fdr=FDR).fit(X, y).get_support(indices=True),
    "ipss": lambda X, y: ipss(X, y, target_fdr=FDR)["selected_features"],
    "Boruta": lambda X, y: BankaiBoruta(random_state=0).fit(X, y).get_support(indices=True),
}


def problem(effect: str, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Two classes, and which columns made them. The rest come in blocks of ten, with r = 0.6."""
    rng = np.random.default_rng([seed, 2027])
    X = rng.normal(size=(ROWS, COLUMNS))
    shared = np.repeat(rng.normal(size=(ROWS, (COLUMNS - PLANTED) // 10)), 10, axis=1)
    X[:, PLANTED:] = np.sqrt(0.4) * X[:, PLANTED:] + np.sqrt(0.6) * shared
    signal = EFFECTS[effect](X[:, :PLANTED])
    y = (signal - np.median(signal) > rng.logistic(size=ROWS)).astype(int)
    order = rng.permutation(COLUMNS)
    return X[:, order], y, order < PLANTED


def measure(method: str, effect: str, seeds: int) -> list[str]:
    runs = []
    for seed in range(seeds):
        X, y, planted = problem(effect, seed)
        start = time.process_time()
        right = planted[np.array(CONTESTANTS[method](X, y), dtype=int)]
        false = (~right).sum() / max(len(right), 1)
        runs.append((100 * right.sum() / PLANTED, 100 * false, time.process_time() - start))
    means, errors = pd.DataFrame(runs).mean(), pd.DataFrame(runs).sem()
    shares = [f"{means[k]:.0f} ± {errors[k]:.0f}" for k in (0, 1)]
    return [effect, method, str(seeds), *shares, f"{means[2]:.2g}"]


def main() -> None:
    warnings.simplefilter("ignore")
    AllRelevant().fit(*problem("Linear", 0)[:2])  # Compile.
    rows = []
    for effect in EFFECTS:
        rows += [measure(method, effect, PEER_SEEDS) for method in CONTESTANTS]
        rows.append(measure("AllRelevant", effect, SEEDS))
    any_found = []
    for seed in range(SEEDS):
        X, y, _ = problem("Linear", seed)
        shuffled = np.random.default_rng(seed).permutation(y)
        any_found.append(AllRelevant(fdr=FDR).fit(X, shuffled).support_.any())
    names = ["Effects", "Method", "Seeds", "Found (%)", "False among its picks (%)", "CPU seconds"]
    record_table("planted", pd.DataFrame(rows, columns=names), "all-relevant.md")
    shuffled = pd.DataFrame(
        {"Shuffled labels": [SEEDS], "Runs that find anything": [sum(any_found)]}
    )
    record_table("shuffled", shuffled, "all-relevant.md")


if __name__ == "__main__":
    main()
