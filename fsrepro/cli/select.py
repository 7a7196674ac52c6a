"""The command `fsrepro select`."""

import multiprocessing
import os
import signal
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from fsrepro.cli.in_process import run_notebook
from fsrepro.cli.options import TABLE_FILE, given, many, plain_errors, reading_options
from fsrepro.report import FILES, MARK, NOTEBOOK, PAGE, SELECTION

# Parameters of the notebook. The other options are the reader's.
_PASSED_ON = "target", "task", "scoring", "ignore", "keep", "group", "time", "max_features", "seed"


@click.command("select")
@click.argument("file", type=TABLE_FILE)
@click.option(
    "--target",
    required=True,
    metavar="COLUMN",
    help="What to predict. Any COLUMN is a name or a position: 1 is the first, -1 the last.",
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="Folder for the report. By default NAME-report, after the file.",
)
@click.option(
    "--task",
    type=click.Choice(["auto", "classification", "regression"]),
    default="auto",
    help="Whether the target holds classes or quantities. By default its values tell.",
)
@click.option(
    "--scoring",
    metavar="NAME",
    help="A scikit-learn scorer, such as roc_auc. By default balanced_accuracy or r2.",
)
@many("--ignore", "Leave a column out.")
@many("--keep", "Keep a column, even if it looks like a leak or an identifier.")
@click.option("--group", metavar="COLUMN", help="Rows that share its value stay in one fold.")
@click.option("--time", metavar="COLUMN", help="Train on its past, and score on its future.")
@click.option("--max-features", type=click.IntRange(min=1), help="The most columns to keep.")
@click.option("--seed", type=click.IntRange(0, 2**31 - 1), default=0, help="Seeds the folds.")
@click.option("-j", "--jobs", type=click.IntRange(min=1), help="Cores to use. By default all.")
@many("--nominal", "Read a column as categories, even if it holds numbers.")
@reading_options
def select_command(file: Path, out: Path | None, jobs: int | None, **options: Any) -> None:
    """Choose which columns of your table to keep, and write a report that says why.

    FILE is CSV, TSV, UCI .data, ARFF, KEEL .dat (each may be gzipped), a workbook or Parquet.
    """
    out = out or Path(f"{file.name.partition('.')[0]}-report")
    _refuse_to_overwrite(file, out)
    parameters = {"file": str(file.absolute())} | {name: options.pop(name) for name in _PASSED_ON}
    parameters |= {"reading": given(options), "n_jobs": jobs or -1}
    with plain_errors():
        with _on_signals(_stop):
            files, answer = _run(parameters)
        from fsrepro.datasets.drafts import write_files

        with _on_signals(signal.SIG_IGN):  # for a moment, so that no report is half old
            write_files(files, out)
    click.echo(answer)
    click.echo(f"Report: {out / PAGE}", err=True)


def _run(parameters: dict[str, Any]) -> tuple[dict[str, bytes], str]:
    """Return the report's files and the answer. The imports take long enough to be interrupted."""
    from fsrepro.datasets.resources import resource_dir
    from fsrepro.reading import ReadWarning
    from fsrepro.report.page import report_files

    # No process is started, but joblib's threads and tqdm take locks from multiprocessing. Under
    # any other start method, a tracker would report those as leaked after a signal.
    if "fork" in multiprocessing.get_all_start_methods():
        multiprocessing.set_start_method("fork", force=True)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ReadWarning)  # The report repeats them.
        # The folds silence this too, but one thread can undo another's filter.
        warnings.filterwarnings("ignore", "The least populated class")
        notebook, names = run_notebook(resource_dir("notebooks") / "your_data.ipynb", parameters)
    return report_files(names["findings"]) | {NOTEBOOK: notebook}, names["findings"].summary()


def _refuse_to_overwrite(file: Path, out: Path) -> None:
    """Only an earlier report may be replaced."""
    existing = [path for name in FILES if (path := out / name).exists()]
    earlier_report = (out / PAGE).is_file() and MARK.encode() in (out / PAGE).read_bytes()
    for path in existing:
        foreign = path.name == SELECTION and b'"held_out"' not in path.read_bytes()
        if path.samefile(file) or foreign or not earlier_report:
            raise click.UsageError(f"The report would overwrite {path}. Choose another --out.")
    nearest = next(path for path in (out, *out.absolute().parents) if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise click.UsageError(f"Cannot write to {out}. Choose another --out.")


@contextmanager
def _on_signals(handler: Any) -> Iterator[None]:
    before = {number: signal.signal(number, handler) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, earlier in before.items():
            signal.signal(number, earlier)


def _stop(number: int, _: Any) -> None:
    """Nothing is on disk yet and the workers are threads, so there is nothing to wait for."""
    os.write(2, b"\n" * sys.stderr.isatty() + b"Stopped. Nothing was written.\n")
    os._exit(128 + number)
