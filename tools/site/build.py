"""Lay out the site's sources as the checkout is laid out, so that its links hold, and build it."""

import pkgutil
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

import nbformat

import fsrepro
from fsrepro.notebook.catalog import INDEX, OVERVIEW, find_notebooks
from fsrepro.papers import PAPERS
from tools.site.pages import as_page

_COPIED = [
    "docs",
    "figures",
    "benchmarks",
    "data/catalog.toml",
    "LICENSE",
    "CITATION.cff",
    "CHANGELOG.md",
]
_GUIDES = {
    "Choose columns": [
        "your-data",
        "calibration",
        "reading",
        "selection-json",
        "selector-cv",
        "all-relevant",
    ],
    "Compare selectors": ["compare", "methods/baselines"],
}
_MORE_API = [
    "comparison.Comparison",
    "papers.rerun",
    "evaluation.evaluate",
    "selectors.genetic.GeneticSelector",
    "notebook.Claim",
]


def build_site(root: Path, out: Path) -> None:
    """Write the site. A link to a file or heading that does not exist is an error."""
    with tempfile.TemporaryDirectory() as scratch:
        _stage(root, Path(scratch, "source"))
        sphinx = [sys.executable, "-m", "sphinx", "--quiet", "--fail-on-warning", "--write-all"]
        options = ["--conf-dir", str(Path(__file__).parent), "--doctree-dir", f"{scratch}/trees"]
        subprocess.run([*sphinx, *options, f"{scratch}/source", str(out)], check=True)


def _stage(root: Path, source: Path) -> None:
    for name in _COPIED:
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        (shutil.copytree if (root / name).is_dir() else shutil.copyfile)(root / name, source / name)

    notebooks = find_notebooks(root=root / "notebooks")
    names = [notebook.name for notebook in notebooks]
    for notebook in notebooks:
        folder, _, stem = notebook.name.partition("/")
        page = as_page(notebook, source)
        if stem == OVERVIEW:
            results = [n for n in notebooks if n.is_result and n.name.startswith(f"{folder}/")]
            chapter = [f"{n.title.partition(', ')[2]} </notebooks/{n.name}>" for n in results]
            chapter.append(f"Our reading of the paper </docs/methods/{folder}>")
            page.cells.append(nbformat.v4.new_markdown_cell(_contents(chapter)))
        target = source / "notebooks" / f"{notebook.name}.ipynb"
        target.parent.mkdir(parents=True, exist_ok=True)
        nbformat.write(page, target)

    beyond = [f"/notebooks/{name}" for name in names if name.startswith("beyond/")]
    _write(source / "beyond.md", "# Beyond the papers", _contents(beyond, hidden=False))
    _write_api(source)
    guides = {caption: [f"docs/{page}" for page in pages] for caption, pages in _GUIDES.items()}
    guides["Choose columns"].append("notebooks/your_data")
    placed = {"docs/reproducing", *sum(guides.values(), [])}  # noqa: RUF017
    rest = sorted({f"docs/{page.stem}" for page in root.glob("docs/*.md")} - placed)
    chapters = [f"{name} <notebooks/{folder}/{OVERVIEW}>" for folder, name in PAPERS.items()]
    parts = {
        "The reproduction": [
            f"Scorecard <notebooks/{INDEX}>",
            *chapters,
            "beyond",
            "docs/reproducing",
        ],
        **guides,
        "Reference": ["api/index", *rest, "CHANGELOG"],
    }
    menus = (_contents(entries, caption) for caption, entries in parts.items())
    _write(source / "index.md", (root / "README.md").read_text(encoding="utf-8"), *menus)


def _write_api(source: Path) -> None:
    """A page for each public class and function, from its docstring."""
    paths = [f"fsrepro.{name}" for name in (*fsrepro.__all__, *_MORE_API)]
    for path in paths:
        thing, name = pkgutil.resolve_name(path), path.rpartition(".")[2]
        directive = f".. autofunction:: {path}"
        if isinstance(thing, type):
            shown = "fit, transform, explain, get_feature_names_out" * hasattr(thing, "explain")
            directive = f".. autoclass:: {path}\n   :members: {shown}"
        _write(source / "api" / f"{name}.rst", f"{name}\n{'=' * len(name)}", directive)
    names = sorted((path.rpartition(".")[2] for path in paths), key=str.lower)
    _write(source / "api/index.md", "# Classes and functions", _contents(names, hidden=False))


def _contents(entries: Iterable[str], caption: str = "", *, hidden: bool = True) -> str:
    options = [":maxdepth: 1", *[":hidden:"] * hidden, *[f":caption: {caption}"] * bool(caption)]
    return "\n".join(["```{toctree}", *options, "", *entries, "```"])


def _write(path: Path, *blocks: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n\n".join(blocks) + "\n", encoding="utf-8")
