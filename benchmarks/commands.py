"""Time the commands from a cold result cache: `python -m benchmarks.commands`."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
import pandas as pd
from sklearn.datasets import make_classification

from benchmarks.record import record_rows

PAPERS = ["sfsdfc", "fscsh", "frmrrp"]
SHAPES = [(900, 12), (200_000, 50), (100, 20_000)]


def seconds(folder: Path, cache: str, *arguments: str) -> float:
    """The wall time of one command, which writes only under `folder`."""
    command = [sys.executable, "-m", "fsrepro", *arguments, "--out", tempfile.mkdtemp(dir=folder)]
    environment = os.environ | {"FSREPRO_CACHE": str(folder / cache)}
    start = time.perf_counter()
    subprocess.run(command, env=environment, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


@click.command()
def main() -> None:
    """Run the notebooks and the report, and rewrite their table in docs/performance.md."""
    times = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        first = ["reproduce", *PAPERS, "-p", "other_readings", "false"]
        times["The 45 figures and tables, under their first readings"] = seconds(
            folder, "all", *first
        )
        times["Then all their other readings"] = seconds(folder, "all", "reproduce", *PAPERS)
        times["Then `fsrepro reproduce beyond`"] = seconds(folder, "all", "reproduce", "beyond")
        alone = seconds(folder, "one", "reproduce", "fscsh/fig08")
        times["`fsrepro reproduce fscsh/fig08` alone"] = alone
        for n, m in SHAPES:
            X, y = make_classification(n, m, n_informative=8, random_state=0)
            pd.DataFrame(X).add_prefix("x").assign(y=y).to_csv(folder / "table.csv", index=False)
            request = ["select", str(folder / "table.csv"), "--target", "y"]
            if (n, m) == SHAPES[0]:
                seconds(folder, "first", *request)  # Compiles.
            times[f"`fsrepro select` on {n:,} × {m:,}"] = seconds(folder, "select", *request)
    table = pd.Series(times, name="Time").map("{:.0f} s".format).rename_axis("Run").to_frame()
    click.echo(table)
    record_rows("commands", table, table.index)


if __name__ == "__main__":
    main()
