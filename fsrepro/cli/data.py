"""The command `fsrepro data`."""

from pathlib import Path

import click


@click.command("data")
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to write.",
)
def data_command(out: Path) -> None:
    """Download the datasets that are not bundled, for a machine with no network."""
    from fsrepro.datasets import export_datasets

    try:
        failures = export_datasets(out)
    except OSError as error:
        raise click.ClickException(f"Cannot write to {out}: {error.strerror}") from error
    for reason in failures.values():
        click.echo(reason, err=True)
    if failures:
        raise click.ClickException(f"Missing from {out}: {', '.join(failures)}.")
    click.echo(f"Done. Copy {out} to the other machine, and set FSREPRO_DATA to its path there.")
