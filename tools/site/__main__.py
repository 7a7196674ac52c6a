"""`python -m tools.site [OUT]`, in a checkout."""

from pathlib import Path
from subprocess import CalledProcessError

import click

from tools.site.build import build_site


@click.command()
@click.argument("out", default="build/site", type=click.Path(file_okay=False, path_type=Path))
def main(out: Path) -> None:
    """Render the notebooks and the docs into the folder OUT. Any warning is an error."""
    try:
        build_site(Path(__file__).parents[2], out)
    except CalledProcessError:
        raise click.ClickException("Sphinx found the problems above.") from None
    click.echo(f"Open {out / 'index.html'}")


main()
