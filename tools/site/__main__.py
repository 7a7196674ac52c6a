"""`python -m tools.site [OUT]`, in a checkout."""

from pathlib import Path

import click

from fsrepro.datasets.resources import resource_dir
from tools.site.build import build_site


@click.command()
@click.argument("out", default="build/site", type=click.Path(file_okay=False, path_type=Path))
def main(out: Path) -> None:
    """Render the notebooks and the docs into the folder OUT."""
    build_site(resource_dir("notebooks").parent, out)
    click.echo(f"Open {out / 'index.html'}")


main()
