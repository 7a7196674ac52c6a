"""The `fsrepro` command."""

import io
import sys
from importlib import import_module

import click

_MODULES = {
    "list": "reproduce",
    "reproduce": "reproduce",
    "select": "select",
    "apply": "apply",
    "data": "data",
}


class _LazyGroup(click.Group):
    """Imports only the command that is run, so that none pays for another's libraries."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name not in _MODULES:
            return None
        return getattr(import_module(f"fsrepro.cli.{_MODULES[name]}"), f"{name}_command")


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="fsrepro")
def main() -> None:
    """Reproduce three feature-selection papers, or choose columns from your own table."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # A pipe's encoding may lack a column's letters.
        sys.stdout.reconfigure(errors="backslashreplace")
