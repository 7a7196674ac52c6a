"""The `fsrepro` command. Each subcommand imports its libraries only when it runs."""

import io
import sys

import click

from fsrepro.cli.apply import apply_command
from fsrepro.cli.data import data_command
from fsrepro.cli.reproduce import list_command, reproduce_command
from fsrepro.cli.select import select_command


@click.group(
    commands=[list_command, reproduce_command, select_command, apply_command, data_command],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="fsrepro")
def main() -> None:
    """Reproduce three feature-selection papers, or choose columns from your own table."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # A pipe's encoding may lack a column's letters.
        sys.stdout.reconfigure(errors="backslashreplace")
