"""Measure SelectorCV on outer folds of the papers' datasets, and time it on 5,000 × 50.

    python benchmarks/selector_cv.py [--rows 1000] [--folds 3] [--jobs 2]

Writes benchmarks/selector_cv.csv. Larger datasets are sampled down to --rows rows.
"""

import time
import warnings
from pathlib import Path

import click
import numpy as np
import pandas as pd
from sklearn.datasets import make_classification
from sklearn.feature_selection import f_classif

from fsrepro import SelectorCV, load_dataset
from fsrepro.datasets import dataset_names
from fsrepro.evaluation import default_estimator, evaluate
from fsrepro.search.selector_cv import FOR_FOREST


def measure(name: str, rows: int, folds: int, jobs: int) -> dict[str, float]:
    X, y = load_dataset(name)
    sample = np.sort(np.random.default_rng(0).permutation(len(y))[:rows])
    scores = evaluate(
        # SelectKBest's default score, at SelectorCV's size in each fold.
        {"SelectorCV": SelectorCV(), "SelectKBest": f_classif, "all": None},
        X.iloc[sample],
        y.iloc[sample],
        # Another seed than the judge's, so that no lucky forest is met twice.
        classifiers={"forest": default_estimator(random_state=1)},
        cv=folds,
        sizes="SelectorCV",
        preparation=FOR_FOREST,
        scoring="balanced_accuracy",
        n_jobs=jobs,
    )
    means = scores.groupby("selector", sort=False)[["score", "n_selected"]].mean()
    shape = {"rows": len(sample), "columns": X.shape[1]}
    return {**shape, "kept": means["n_selected"]["SelectorCV"], **100 * means["score"]}


@click.command(help=__doc__)
@click.option("--rows", default=1000)
@click.option("--folds", default=3)
@click.option("--jobs", default=-1)
def main(rows: int, folds: int, jobs: int) -> None:
    warnings.filterwarnings("ignore", module="sklearn.feature_selection")  # constant columns
    X, y = make_classification(5000, 50, n_informative=8, flip_y=0.1, random_state=0)
    SelectorCV(cv=2).fit(X[:100, :3], y[:100])  # compile
    start = time.process_time()
    SelectorCV().fit(X, y)
    print(f"5,000 × 50: {time.process_time() - start:.1f} CPU seconds, on one core", flush=True)

    results = {}
    for name in dataset_names():
        results[name] = measure(name, rows, folds, jobs)
        print(name, *(f"{key} {value:.4g}" for key, value in results[name].items()), flush=True)
    table = pd.DataFrame(results).T.astype(float).rename_axis("dataset")
    table.to_csv(Path(__file__).with_suffix(".csv"), float_format="%.4g")
    loss, lead = table["all"] - table["SelectorCV"], table["SelectorCV"] - table["SelectKBest"]
    print(f"Mean loss against all columns: {loss.mean():.2f} ± {loss.sem():.2f} points")
    print(f"Median share of columns kept: {(table['kept'] / table['columns']).median():.0%}")
    print(f"Mean lead over SelectKBest: {lead.mean():.2f} ± {lead.sem():.2f} points")
    print(f"Ahead on {(lead > 0).sum()} datasets, behind on {(lead < 0).sum()}")


if __name__ == "__main__":
    main()
