"""`fsrepro list` and `fsrepro reproduce`."""

from collections import Counter
from contextlib import closing
from pathlib import Path

import click
from tqdm import tqdm

SCRATCH = Path("fsrepro-runs")


@click.command("list")
@click.argument("names", nargs=-1, metavar="[NAME]...")
def list_command(names: tuple[str, ...]) -> None:
    """List the notebooks and their verdicts. With a NAME, also their parameters."""
    from fsrepro.notebook.catalog import find_notebooks
    from fsrepro.notebook.stored import stored_verdict

    notebooks = find_notebooks(names)
    width = max((len(notebook.name) for notebook in notebooks), default=0)
    for notebook in notebooks:
        verdict = (stored_verdict(notebook.read()) or {}).get("verdict", "")
        click.echo(f"{notebook.name:{width}}  {verdict:14}  {notebook.title}")
        if names:
            for key, default in notebook.defaults.items():
                click.echo(f"    {key} = {default!r}")


@click.command("reproduce")
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option(
    "-p",
    "--parameter",
    "parameters",
    nargs=2,
    multiple=True,
    metavar="KEY VALUE",
    help="Override a parameter in the notebooks that take it. Write a list as a,b,c.",
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="Folder for notebooks/ and figures/, where each figure is saved as PDF too. By default "
    f"the checkout, or {SCRATCH}/ if there is none or a parameter is overridden.",
)
@click.option("-j", "--jobs", type=click.IntRange(min=1), help="Cores to use. By default all.")
@click.option(
    "--strict", is_flag=True, envvar="CI", help="Fail if a notebook lacks its data, as in CI."
)
def reproduce_command(
    names: tuple[str, ...],
    parameters: tuple[tuple[str, str], ...],
    out: Path | None,
    jobs: int | None,
    strict: bool,
) -> None:
    """Run notebooks, and save their figures and tables.

    NAME is a folder (fscsh) or a notebook (fscsh/fig08). With no NAME, all of them run.
    """
    from fsrepro.notebook.catalog import find_notebooks, parse_overrides
    from fsrepro.notebook.reproduce import reproduce

    notebooks = find_notebooks(names)
    overrides = parse_overrides(notebooks, dict(parameters))
    pdf, out = out is not None, _destination(out, overridden=bool(parameters))

    tally: Counter[str] = Counter()
    problems = []
    with closing(reproduce(notebooks, overrides, out, jobs, pdf)) as outcomes:
        for each in tqdm(
            outcomes, total=len(notebooks), unit="notebook", disable=None, leave=False
        ):
            tally[each.status] += 1
            tqdm.write(f"{each.status:8}{each.name}" + f": {each.note}" * bool(each.note))
            if each.status == "failed":
                problems.append(each)
    for problem in problems:
        click.echo(f"\n{problem.name} failed at {problem.note}\n{problem.details}", err=True)
    counts = ", ".join(f"{count} {status}" for status, count in sorted(tally.items()))
    click.echo(f"{counts}. Results are in {out / 'notebooks'} and {out / 'figures'}.")
    if problems or (tally["skipped"] and (strict or not tally["done"])):
        raise SystemExit(1)


def _destination(out: Path | None, *, overridden: bool) -> Path:
    from fsrepro.datasets.resources import resource_dir

    home = resource_dir("notebooks").parent
    if out is None:
        in_checkout = (home / "pyproject.toml").exists()
        return home if in_checkout and not overridden else SCRATCH.resolve()
    if overridden and out.resolve() == home:
        raise click.UsageError(
            "A run with -p would overwrite the stored notebooks: choose another --out."
        )
    return out.resolve()
