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
from fsrepro.notebook.stored import FILES, VERDICT, gather_claims, stored_verdict
from fsrepro.papers.scorecard import by_notebook
from fsrepro.papers.verdicts import MARKS, badge

_FORMATS = {"csv": "CSV", "tex": "LaTeX", "png": "PNG"}
_PLUMBING = re.compile(r"^(import|from) |plt\.|save_figure|save_table", re.MULTILINE)


def as_page(notebook: Notebook, source: Path) -> NotebookNode:
    """The notebook as MyST-NB should render it. `source` is the root of the site's sources."""
    page = notebook.read()
    outputs = [output for cell in page.cells for output in cell.get("outputs", ())]
    saved = [output for output in outputs if FILES in output.get("data", ())]
    if notebook.name == INDEX:
        saved[0].data, saved[0].metadata = {"text/html": _tiles(notebook.path.parent)}, {}
    # Under another root, or Sphinx would take a link to the notebook for one to this page.
    copy = source / "figures" / "notebooks" / f"{notebook.name}.ipynb"
    copy.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(notebook.path, copy)
    own = {"Notebook": f"notebooks/{notebook.name}.ipynb"}

    title, _, introduction = page.cells[0].source.partition("\n")
    cells = [new_markdown_cell(title)]
    if verdict := stored_verdict(page):
        cells += _shown(new_output("display_data", {"text/html": _verdict_card(verdict)}), "")
    if verdict and saved:
        main = min(saved, key=lambda output: bool(output.data[FILES]["panel"]))
        cells += [*_shown(main, notebook.name, own), new_markdown_cell(introduction)]
    else:
        cells += [new_markdown_cell(introduction), _downloads(own)]
    for cell in page.cells[1:]:
        if cell.cell_type != "code":
            cells.append(cell)
        elif notebook.name != INDEX:  # Code can be folded, and starts so unless it teaches.
            tags = ["hide-input", *["open"] * (not _PLUMBING.search(cell.source))]
            cells.append(new_code_cell(cell.source, metadata={"tags": tags}))
        cells += [part for out in cell.get("outputs", ()) for part in _shown(out, notebook.name)]
    page.cells = cells
    page.metadata["html_theme.sidebar_secondary.remove"] = True  # Tables need the width.
    return page


def _shown(
    output: NotebookNode, name: str, links: dict[str, str] | None = None
) -> list[NotebookNode]:
    """A cell that shows only this output, and one that offers its files and the `links`."""
    output, links = deepcopy(output), dict(links or {})
    views = output.get("data", {})
    if files := views.pop(FILES, None):
        stem = name + f"-{files['panel']}" * bool(files["panel"])
        kinds = [*files["files"], *["png"] * ("image/png" in views)]
        links = {_FORMATS[kind]: f"{stem}.{kind}" for kind in kinds} | links
    views.pop(VERDICT, None)
    if "text/html" in views:
        views["text/html"] = _for_the_web(views["text/html"])
    # MyST-NB takes a picture's text from its cell, and skips a cell that has no source.
    about = output.get("metadata", {}).pop("image/png", None)
    options = {"image": {"alt": about["alt"], "width": f"{about['width']}px"}} if about else {}
    metadata = {"tags": ["remove-input"], "mystnb": options}
    cell = new_code_cell("...", outputs=[output], metadata=metadata)
    return [cell, _downloads(links)] if links else [cell]


def _downloads(links: dict[str, str]) -> NotebookNode:
    roles = (f"{{download}}`{label} </figures/{path}>`" for label, path in links.items())
    return new_markdown_cell(" ".join(roles))


def _for_the_web(html: str) -> str:
    """Point links at pages, and label the cells of claims, which a phone shows with no header."""
    soup = BeautifulSoup(re.sub(r'(href="[^":]+)\.ipynb"', r'\1.html"', html), "html.parser")
    for table in soup.select("table.claims"):
        labels = [cell.get_text().capitalize() for cell in table.select("th")]
        for row in table.select("tr"):
            for label, cell in list(zip(labels, row.select("td"), strict=False))[1:-1]:
                cell["data-label"] = label
    return str(soup)


def _verdict_card(verdict: dict) -> str:
    claim = {key: escape(text) for key, text in verdict["claims"][0].items()}
    firmness = f" · {escape(verdict['firmness'])}" * (len(verdict["readings"]) > 1)
    return (
        f'<div class="verdict" style="border-color:{MARKS[verdict["verdict"]][1]}">'
        f"<p><b>{badge(verdict['verdict'])}</b>{firmness}</p><p>{claim['claim']}.</p>"
        f"<p><i>Paper:</i> {claim['paper']}. <i>Ours:</i> {claim['ours']}.</p></div>"
    )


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
