"""Turn a stored notebook into a page: the answer first, the code folded, the files to download."""

import re
import shutil
from copy import deepcopy
from html import escape
from pathlib import Path

from bs4 import BeautifulSoup
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from fsrepro.notebook.catalog import INDEX, Notebook
from fsrepro.notebook.stored import FILES, gather_claims, saved_files, stored_verdict
from fsrepro.papers.scorecard import by_notebook
from fsrepro.papers.verdicts import MARKS, badge

_FORMATS = {".csv": "CSV", ".tex": "LaTeX", ".png": "PNG"}
_PLUMBING = re.compile(r"^(import|from) |plt\.|save_figure|save_table|scorecard", re.MULTILINE)


def as_page(notebook: Notebook, source: Path) -> NotebookNode:
    """The notebook as MyST-NB should render it. `source` is the root of the site's sources."""
    page = notebook.read()
    files = list(saved_files(page, notebook.name))
    outputs = [output for cell in page.cells for output in cell.get("outputs", ())]
    saved = [output for output in outputs if FILES in output.get("data", ())]
    main = min(saved, key=lambda output: bool(output.data[FILES]["panel"]), default=None)
    verdict = stored_verdict(page)
    if notebook.name == INDEX:
        tiles = next(output for output in outputs if "image/png" in output.get("data", ()))
        tiles.data, tiles.metadata = _html(_tiles(notebook.path.parent)).data, {}
    for output in outputs:
        if "text/html" in output.get("data", ()):
            output.data["text/html"] = _for_the_web(output.data["text/html"])

    title, _, introduction = page.cells[0].source.partition("\n")
    top = [new_markdown_cell(title)]
    if verdict:
        top.append(_shown(_html(_verdict_card(verdict))))
    if verdict and main:
        top.append(_shown(deepcopy(main)))
    top += [new_markdown_cell(_downloads(notebook, files, source)), new_markdown_cell(introduction)]
    page.cells = top + [part for cell in page.cells[1:] for part in _rendered(cell)]
    page.metadata["html_theme.sidebar_secondary.remove"] = True  # Tables need the width.
    return page


def _rendered(cell: NotebookNode) -> list[NotebookNode]:
    """Code can be folded, and starts so unless it teaches. Each output gets a cell of its own."""
    if cell.cell_type != "code":
        return [cell]
    tags = ["hide-input", *["open"] * (not _PLUMBING.search(cell.source))]
    return [new_code_cell(cell.source, metadata={"tags": tags}), *map(_shown, cell.outputs)]


def _shown(output: NotebookNode) -> NotebookNode:
    """A cell that shows only this output. MyST-NB takes a picture's text from its cell."""
    about = output.get("metadata", {}).pop("image/png", None)
    options = (
        {"image": {"alt": about.get("alt", ""), "width": f"{about['width']}px"}} if about else {}
    )
    if "data" in output:
        output.data = {kind: view for kind, view in output.data.items() if "fsrepro" not in kind}
    return new_code_cell(outputs=[output], metadata={"tags": ["remove-input"], "mystnb": options})


def _for_the_web(html: str) -> str:
    """Point links at pages, and label the cells of claims, which a phone shows with no header."""
    soup = BeautifulSoup(re.sub(r'(href="[^":]+)\.ipynb"', r'\1.html"', html), "html.parser")
    for table in soup.select("table.claims"):
        labels = [cell.get_text().capitalize() for cell in table.select("th")]
        for row in table.select("tr"):
            for label, cell in list(zip(labels, row.select("td"), strict=False))[1:-1]:
                cell["data-label"] = label
    return str(soup)


def _html(text: str) -> NotebookNode:
    return new_output("display_data", {"text/html": text})


def _verdict_card(verdict: dict) -> str:
    claim = {key: escape(text) for key, text in verdict["claims"][0].items()}
    firmness = f" · {escape(verdict['firmness'])}" * (len(verdict["readings"]) > 1)
    return (
        f'<div class="verdict" style="border-color:{MARKS[verdict["verdict"]][1]}">'
        f"<p><b>{badge(verdict['verdict'])}</b>{firmness}</p><p>{claim['claim']}.</p>"
        f"<p><i>Paper:</i> {claim['paper']}. <i>Ours:</i> {claim['ours']}.</p></div>"
    )


def _downloads(notebook: Notebook, files: list[str], source: Path) -> str:
    # Under another root, or Sphinx would take the link for one to this page.
    copy = source / "figures" / "notebooks" / f"{notebook.name}.ipynb"
    copy.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(notebook.path, copy)
    links = [f"{{download}}`Notebook </{copy.relative_to(source).as_posix()}>`"]
    for path in sorted(map(Path, files), key=lambda path: (path.stem, path.suffix)):
        panel = path.stem.partition("-")[2]
        label = _FORMATS[path.suffix] + f" ({panel})" * bool(panel)
        links.append(f"{{download}}`{label} </figures/{path.as_posix()}>`")
    return " ".join(links)


def _tiles(folder: Path) -> str:
    """The scorecard's picture, as links."""
    rows = []
    for paper, items in by_notebook(gather_claims(folder)).groupby("paper", sort=False):
        links = "".join(
            f'<a href="{item.Index}.ipynb" style="background:{MARKS[item.verdict][1]}" '
            f'aria-label="{item.item}: {item.verdict}" title="{item.verdict}, {item.firmness}">'
            f"{item.item}<b>{MARKS[item.verdict][0]}{'*' * ('depends' in item.firmness)}</b></a>"
            for item in items.itertuples()
        )
        rows.append(f'<p><b>{paper}</b></p><div class="tiles">{links}</div>')
    return (
        "".join(rows) + f"<p>{' &ensp; '.join(map(badge, MARKS))} &ensp; * depends on a reading</p>"
    )
