"""What `n_bins="auto"` gains over ten bins: `python -m benchmarks.bins`.

The rule was chosen on other tables than the papers', on which it is measured here.
"""

import click
import numpy as np
import pandas as pd
from sklearn.model_selection import ShuffleSplit

from benchmarks.record import record_table
from fsrepro import compare, load_dataset
from fsrepro.datasets import dataset_names
from fsrepro.selectors import SELECTORS

METHODS = ["MRMR", "MIFS", "CFS", "FCBF", "JMI", "CMIM", "DISR"]
ROWS = [60, 150, 400]


def gains(n_rows: int) -> pd.Series:
    """Points of balanced accuracy with a quarter of the columns, over the tables large enough."""
    selectors = {f"{name} {n}": SELECTORS[name](n_bins=n) for name in METHODS for n in ("auto", 10)}
    tables = []
    for name in dataset_names():
        X, y = load_dataset(name)
        n_test = min(len(X) - n_rows, 500)
        if n_test >= 50 and X.shape[1] <= 512:
            cv = ShuffleSplit(10, train_size=n_rows, test_size=n_test, random_state=0)
            result = compare(selectors, X, y, sizes=0.25, cv=cv, scoring="balanced_accuracy")
            tables.append(100 * result.table().mean())
    scores = pd.DataFrame(tables)
    gain = pd.DataFrame({name: scores[f"{name} auto"] - scores[f"{name} 10"] for name in METHODS})
    cells = gain.apply(lambda g: f"{g.mean():+.1f} ± {g.std() / np.sqrt(len(g)):.1f}")
    return pd.concat([pd.Series({"Training rows": n_rows, "Datasets": len(gain)}), cells])


@click.command()
def main() -> None:
    """Rewrite the table of gains in docs/methods/baselines.md."""
    table = pd.DataFrame([gains(n_rows) for n_rows in ROWS])
    click.echo(table.to_string())
    record_table("bins", table, "methods/baselines.md")


if __name__ == "__main__":
    main()
