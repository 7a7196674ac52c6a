"""`python -m tools.tally` copies the scorecard's tally into the README."""

from fsrepro.datasets.resources import resource_dir
from fsrepro.notebook.stored import gather_claims
from fsrepro.papers.scorecard import tally
from tools.marked import markdown_table, replace_marked


def tally_as_markdown() -> str:
    """The stored notebooks' tally, as the README shows it."""
    return markdown_table(tally(gather_claims()).reset_index().rename(columns=str.capitalize))


if __name__ == "__main__":
    replace_marked(resource_dir("notebooks").parent / "README.md", "tally", tally_as_markdown())
