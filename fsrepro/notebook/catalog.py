"""The notebooks that `fsrepro reproduce` knows, and the parameters that they take."""

import ast
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Any

import nbformat
from click import UsageError

from fsrepro.datasets.resources import resource_dir
from fsrepro.papers import PAPERS

INDEX, OVERVIEW = "index", "overview"


@dataclass(frozen=True)
class Notebook:
    """A stored notebook. Its name is its path under notebooks/, without the extension."""

    name: str
    path: Path

    def read(self) -> nbformat.NotebookNode:
        return nbformat.read(self.path, as_version=4)

    @property
    def title(self) -> str:
        return self.read().cells[0].source.splitlines()[0].lstrip("# ")

    @property
    def is_result(self) -> bool:
        """Whether it stands for one of a paper's figures or tables, and so has a verdict."""
        folder, _, stem = self.name.partition("/")
        return folder in PAPERS and stem != OVERVIEW

    @cached_property
    def defaults(self) -> dict[str, Any]:
        """The literals in the cell tagged `parameters`."""
        return {
            ast.unparse(line.targets[0]): ast.literal_eval(line.value)
            for cell in self.read().cells
            if "parameters" in cell.metadata.get("tags", ())
            for line in ast.parse(cell.source).body
            if isinstance(line, ast.Assign)
        }


def find_notebooks(names: Iterable[str] = (), root: Path | None = None) -> list[Notebook]:
    """Return the notebooks named ("fscsh", "fscsh/fig08"), or all, with the scorecard last."""
    root = root or resource_dir("notebooks")
    paths = [p for p in root.glob("*/*.ipynb") if not p.parent.name.startswith(".")]
    order = {paper: place for place, paper in enumerate(PAPERS)}
    paths.sort(key=lambda path: (path.parent, path.stem != OVERVIEW, path))
    paths.sort(key=lambda path: order.get(path.parent.name, len(order)))
    paths += sorted(root.glob("[!.]*.ipynb"), key=lambda path: (path.stem == INDEX, path))
    known = [Notebook(p.relative_to(root).with_suffix("").as_posix(), p) for p in paths]
    wanted = set()
    for name in names:
        plain = name.removeprefix("notebooks/").removesuffix(".ipynb").rstrip("/")
        matches = [notebook for notebook in known if plain in _spellings(notebook.name)]
        if not matches:
            choices = {spelling for notebook in known for spelling in _spellings(notebook.name)}
            raise UsageError(
                f"No notebook is called {name!r}.{_hint(plain, choices)} `fsrepro list` shows all."
            )
        wanted.update(matches)
    return [notebook for notebook in known if notebook in wanted or not wanted]


def _spellings(name: str) -> set[str]:
    return {name, name.partition("/")[0], re.sub(r"(?<=\d)_.*", "", name)}


def _hint(word: str, choices: Iterable[str]) -> str:
    near = get_close_matches(word, sorted(choices))
    return f" Did you mean {' or '.join(near)}?" if near else ""


def parse_overrides(
    notebooks: Sequence[Notebook], given: Mapping[str, str]
) -> dict[str, dict[str, Any]]:
    """Return each notebook's overrides, typed like its defaults.

    A parameter goes to the notebooks that take it. One that none takes is refused.
    """
    known = {key for notebook in notebooks for key in notebook.defaults}
    for key in given.keys() - known:
        raise UsageError(
            f"Unknown parameter {key!r}.{_hint(key, known)} "
            f"These notebooks take: {', '.join(sorted(known)) or 'nothing'}."
        )
    overrides: dict[str, dict[str, Any]] = {notebook.name: {} for notebook in notebooks}
    for notebook in notebooks:
        for key, default in notebook.defaults.items():
            if key in given:
                try:
                    overrides[notebook.name][key] = _parse(given[key], default)
                except TypeError:
                    raise UsageError(
                        f"{notebook.name}: {key} must be a {type(default).__name__} "
                        f"like {default!r}, not {given[key]!r}."
                    ) from None
    return overrides


def _parse(text: str, default: Any) -> Any:
    if isinstance(default, str):
        return text
    if isinstance(default, list | tuple) and default and not text.startswith(("[", "(")):
        return [_parse(item.strip(), default[0]) for item in text.split(",")]
    try:
        value = ast.literal_eval({"true": "True", "false": "False"}.get(text, text))
    except ValueError, SyntaxError:
        value = text
    return _conform(value, default)


def _conform(value: Any, default: Any) -> Any:
    if isinstance(default, list | tuple) and isinstance(value, list | tuple):
        return [_conform(item, default[0] if default else None) for item in value]
    if isinstance(default, float) and type(value) is int:
        return float(value)
    if default is None or type(value) is type(default):
        return value
    raise TypeError
