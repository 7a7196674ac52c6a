"""What `fsrepro select` and `fsrepro apply` share: the reading options, and how they fail."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from fsrepro.report.flags import with_option_flags

TABLE_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def many(name: str, help: str, metavar: str = "COLUMN") -> Any:
    """An option that may be repeated, and gives a list."""
    help += " May be repeated."
    return click.option(name, multiple=True, metavar=metavar, help=help, callback=_as_list)


def _as_list(context: click.Context, option: click.Parameter, values: tuple) -> list:
    return list(values)


def _switch(name: str, help: str) -> Any:
    return click.option(f"--{name}/--no-{name}", default=None, help=help)


_READING = [
    many("--missing", "Text that marks a missing value.", "TEXT"),
    _switch("header", "Whether the first row holds names."),
    click.option("--header-rows", type=click.IntRange(min=1), help="Rows that the header takes."),
    _switch("transpose", "Whether the file has a line per variable."),
    click.option("--sep", help=r"The character between cells; \t for a tab."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
    _switch("dayfirst", "Whether 01/02/2024 is in February."),
    _switch("yearfirst", "Whether 24-01-31 is in 2024."),
    click.option("--first-year", type=int, help="The earliest year that two digits can mean."),
    click.option("--encoding", help="Needed for any but UTF-8, UTF-16 and Windows-1252."),
    click.option("--sheet", help="The workbook's sheet. By default the largest visible one."),
    click.option("--skip-rows", type=click.IntRange(min=0), help="Lines to skip at the top."),
]


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command a flag for each option of `read_table`."""
    for option in reversed(_READING):
        command = option(command)
    return command


def given(reading: dict[str, Any]) -> dict[str, Any]:
    """The reading options that were set, as `read_table` takes them."""
    reading = reading | {"sep": reading["sep"] and reading["sep"].replace(r"\t", "\t")}
    return {name: value for name, value in sorted(reading.items()) if value not in (None, [])}


@contextmanager
def plain_errors() -> Iterator[None]:
    """Turn what the user can mend into one message, in the command's own words."""
    try:
        yield
    except ValueError as error:
        raise click.ClickException(with_option_flags(str(error))) from None
    except OSError as error:
        raise click.ClickException(f"Cannot use {error.filename}: {error.strerror}.") from None
    except MemoryError:
        raise click.ClickException("The table does not fit in memory. Try a sample.") from None
