"""Generated passages of Markdown pages, between `<!-- name -->` and `<!-- /name -->`."""

import re
from pathlib import Path

import pandas as pd


def _passage(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<=<!-- {name} -->\n).*?(?=<!-- /{name} -->)", re.DOTALL)


def read_marked(page: Path, name: str) -> str:
    """The passage called `name`."""
    if found := _passage(name).search(page.read_text(encoding="utf-8")):
        return found[0].strip()
    raise ValueError(f"{page.name} has no passage marked <!-- {name} -->.")


def replace_marked(page: Path, name: str, text: str) -> None:
    """Rewrite the passage called `name`, if it differs."""
    if read_marked(page, name) != text:
        updated = _passage(name).sub(lambda _: f"\n{text}\n\n", page.read_text(encoding="utf-8"))
        page.write_text(updated, encoding="utf-8")


def markdown_table(table: pd.DataFrame) -> str:
    """The table's cells, taken as Markdown, without its index."""
    rows = [table.columns, ["---"] * table.shape[1], *table.to_numpy()]
    cells = [[str(cell).replace("|", r"\|") for cell in row] for row in rows]
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)
