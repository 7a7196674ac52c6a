"""The command `fsrepro select`."""

import tempfile
from pathlib import Path
from typing import Any

import click

from fsrepro.datasets.resources import resource_dir
from fsrepro.report import COLUMNS, MARK, NOTEBOOK, PAGE
from fsrepro.report.flags import with_option_flags

_USERS_ERRORS = {"ReadError", "ValueError", "TooLargeError", "TypeError", "PermissionError"}


def _many(name: str, help: str, metavar: str = "COLUMN") -> Any:
    return click.option(name, multiple=True, metavar=metavar, help=f"{help} May be repeated.")


@click.command("select")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--target",
    required=True,
    metavar="COLUMN",
    help="The class to predict. Any COLUMN is a name or a position: 1 is the first, -1 the last.",
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="Folder for the report. By default NAME-report, after the file.",
)
@_many("--ignore", "Leave a column out.")
@_many("--keep", "Keep a column, even if it looks like a leak or an identifier.")
@_many("--nominal", "Read a column as categories, even if it holds numbers.")
@click.option("--group", metavar="COLUMN", help="Rows that share its value stay in one fold.")
@click.option("--max-features", type=click.IntRange(min=1), help="The most columns to keep.")
@click.option("--seed", type=click.IntRange(0, 2**31 - 1), default=0, help="Seeds the folds.")
@click.option("-j", "--jobs", type=click.IntRange(min=1), help="Cores to use. By default all.")
@_many("--missing", "Text that marks a gap.", "TEXT")
@click.option("--header/--no-header", default=None, help="Whether the first row holds names.")
@click.option("--sep", help=r"The character between cells; \t for a tab.")
@click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark.")
@click.option("--dayfirst/--no-dayfirst", default=None, help="Whether 01/02/2024 is in February.")
@click.option("--encoding", help="Needed for any but UTF-8, UTF-16 and Windows-1252.")
@click.option("--sheet", help="The workbook's sheet. By default the largest.")
@click.option("--skip-rows", type=click.IntRange(min=0), help="Lines to skip at the top.")
def select_command(
    file: Path,
    target: str,
    out: Path | None,
    ignore: tuple[str, ...],
    keep: tuple[str, ...],
    group: str | None,
    max_features: int | None,
    seed: int,
    jobs: int | None,
    **reading: Any,
) -> None:
    """Choose which columns of your table to keep, and write a report that says why.

    FILE is CSV, TSV, UCI .data, ARFF, KEEL .dat (each may be gzipped), a workbook or Parquet.
    """
    out = out or Path(f"{file.name.partition('.')[0]}-report")
    _refuse_to_overwrite(file, out)
    # Left-out columns are read as they stand, so that their flaws cannot stop the run.
    reading["nominal"] = [*reading["nominal"], *ignore, *([group] if group else [])]
    reading["missing"] = list(reading["missing"])
    reading["sep"] = reading["sep"] and reading["sep"].replace(r"\t", "\t")
    parameters = {
        "file": str(file.absolute()),
        "target": target,
        "ignore": list(ignore),
        "keep": list(keep),
        "group": group,
        "max_features": max_features,
        "seed": seed,
        "reading": {
            key: value for key, value in sorted(reading.items()) if value not in (None, [])
        },
        "save": True,
    }
    click.echo(f"Choosing columns of {file.name}. This can take a minute.", err=True)
    try:
        answer = _run_notebook(parameters, out, jobs)
    except OSError as error:
        raise click.ClickException(f"Cannot write to {out}: {error.strerror}.") from error
    click.echo(with_option_flags(answer))
    click.echo(f"Report: {out / PAGE}", err=True)


def _refuse_to_overwrite(file: Path, out: Path) -> None:
    """Only an earlier report may be replaced."""
    existing = [path for name in (PAGE, NOTEBOOK, COLUMNS) if (path := out / name).exists()]
    earlier_report = (out / PAGE).is_file() and MARK.encode() in (out / PAGE).read_bytes()
    for path in existing:
        if path.samefile(file) or not earlier_report:
            raise click.UsageError(f"The report would overwrite {path}. Choose another --out.")


def _run_notebook(parameters: dict[str, Any], out: Path, jobs: int | None) -> str:
    """Run the notebook, move its files into `out` if it succeeds, and return its answer."""
    import nbformat

    from fsrepro.notebook.execute import NotebookError, execute

    # On the same disk as `out`, so that the files move whole; and a failure leaves no folder.
    nearest = next(path for path in (out, *out.absolute().parents) if path.exists())
    with tempfile.TemporaryDirectory(prefix=".fsrepro-", dir=nearest) as scratch:
        source = resource_dir("notebooks") / "your_data.ipynb"
        try:
            notebook = execute(source, parameters, cwd=Path(scratch).absolute(), cores=jobs)
        except NotebookError as error:
            message = error.reason if error.kind in _USERS_ERRORS else f"{error}\n{error.details}"
            raise click.ClickException(with_option_flags(message)) from None
        nbformat.write(notebook, Path(scratch, NOTEBOOK))
        out.mkdir(parents=True, exist_ok=True)
        for name in (PAGE, NOTEBOOK, COLUMNS):
            Path(scratch, name).replace(out / name)
    answer = notebook.cells[-1].outputs
    return "".join(output.text for output in answer if output.get("name") == "stdout")
