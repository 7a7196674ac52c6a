"""The `fsrepro` command."""

import click

from fsrepro.datasets.command import data
from fsrepro.report.command import select
from fsrepro.runner.commands import list_command, reproduce_command


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="fsrepro")
def main() -> None:
    """Reproduce three feature-selection papers, or choose columns from your own table."""


main.add_command(list_command)
main.add_command(reproduce_command)
main.add_command(select)
main.add_command(data)
