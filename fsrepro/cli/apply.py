"""The command `fsrepro apply`."""

from pathlib import Path
from typing import Any

import click

from fsrepro.cli.options import TABLE_FILE, given, plain_errors, reading_options
from fsrepro.report.flags import with_option_flags


@click.command("apply")
@click.argument("selection", type=TABLE_FILE)
@click.argument("file", type=TABLE_FILE)
@click.option(
    "--out",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file to write: .csv, .csv.gz or .parquet.",
)
@reading_options
def apply_command(selection: Path, file: Path, out: Path, **reading: Any) -> None:
    """Write the columns that SELECTION chose, and the target if it is there, from another FILE.

    SELECTION is the selection.json of `fsrepro select`. FILE is read as the first file was, unless
    an option says otherwise.
    """
    from fsrepro.report.selection import Selection

    if out.exists() and any(map(out.samefile, [file, selection])):
        raise click.UsageError(f"That would overwrite the input {out}. Choose another --out.")
    with plain_errors():
        table, warnings = Selection.load(selection).apply(file, out, **given(reading))
    for warning in warnings:
        click.echo(f"Check: {with_option_flags(warning)}", err=True)
    click.echo(f"Wrote {len(table):,} row(s) of {table.shape[1]:,} column(s) to {out}.")
