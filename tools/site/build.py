"""Render each page, and point its links at the other rendered pages."""

import os
import re
import shutil
from pathlib import Path
from urllib.parse import urlsplit

import nbformat
from bs4 import BeautifulSoup
from jinja2 import Environment, PackageLoader
from nbconvert import HTMLExporter
from pygments.formatters import HtmlFormatter

from fsrepro.notebook.catalog import INDEX, find_notebooks

_MENU = {
    "Scorecard": "notebooks/index.ipynb",
    "About": "README.md",
    "Your data": "docs/your-data.md",
    "API": "docs/api.md",
    "Performance": "docs/performance.md",
}


def build_site(root: Path, out: Path) -> None:
    """Write the site. A link to a file or heading that does not exist is an error."""
    root = root.resolve()
    tour = [n.path for n in find_notebooks(root=root / "notebooks") if n.name != INDEX]
    sources = [
        *tour,
        *root.glob(f"notebooks/{INDEX}.ipynb"),
        *root.glob("*.md"),
        *root.glob("docs/**/*.md"),
    ]
    exporter = HTMLExporter(
        template_name="basic",
        exclude_input_prompt=True,
        exclude_output_prompt=True,
        exclude_anchor_links=True,
    )
    pages = {source: _render(source, exporter) for source in sources}
    titles = {source: page.select("h1")[0].get_text() for source, page in pages.items()}
    template = Environment(loader=PackageLoader("tools.site", ""), autoescape=True)
    colours = HtmlFormatter(style="friendly").get_style_defs(".highlight")

    def place(source: Path) -> Path:
        path = source.relative_to(root)
        path = path.relative_to("notebooks") if source.suffix == ".ipynb" else path
        return out / (path.with_suffix(".html") if source in pages else path)

    def link(source: Path, target: Path) -> str:
        return Path(os.path.relpath(place(target), place(source).parent)).as_posix()

    for source, page in pages.items():
        for tag in page.select("a[href], img[src]"):
            attribute = "href" if tag.name == "a" else "src"
            address = urlsplit(str(tag[attribute]))
            if address.scheme:
                continue
            target = (source.parent / address.path).resolve() if address.path else source
            if not target.is_file() or (
                address.fragment and not pages[target].find(id=address.fragment)
            ):
                raise ValueError(f"{source.relative_to(root)} has a broken link: {tag[attribute]}")
            if target not in pages:
                place(target).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(target, place(target))
            tag[attribute] = address._replace(path=link(source, target)).geturl()
        steps = {
            side: (link(source, tour[at]), titles[tour[at]])
            for side, step in (("previous", -1), ("next", 1))
            if source in tour and 0 <= (at := tour.index(source) + step) < len(tour)
        }
        html = template.get_template("page.html").render(
            title=titles[source],
            body=str(page),
            colours=colours,
            menu={name: link(source, root / path) for name, path in _MENU.items()},
            steps=steps,
            is_front=source == root / _MENU["Scorecard"],
        )
        place(source).parent.mkdir(parents=True, exist_ok=True)
        place(source).write_text(html, encoding="utf-8")


def _render(source: Path, exporter: HTMLExporter) -> BeautifulSoup:
    if source.suffix == ".md":
        cell = nbformat.v4.new_markdown_cell(source.read_text(encoding="utf-8"))
        notebook = nbformat.v4.new_notebook(cells=[cell])
    else:
        notebook = nbformat.read(source, as_version=4)
    page = BeautifulSoup(exporter.from_notebook_node(notebook)[0], "html.parser")
    for heading in page.select("h1, h2, h3"):  # GitHub's anchors, so that one link serves both.
        heading["id"] = re.sub(r"[^\w -]", "", heading.get_text().lower()).replace(" ", "-")
    return page
