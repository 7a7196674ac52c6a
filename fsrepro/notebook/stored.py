"""Read what an executed notebook holds: the files that it saves, and its verdict."""

import base64
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import nbformat
import pandas as pd

from fsrepro.notebook.catalog import PAPERS, Notebook, find_notebooks

FILES = "application/vnd.fsrepro.files+json"
VERDICT = "application/vnd.fsrepro.verdict+json"


def _outputs(notebook: nbformat.NotebookNode, kind: str) -> Iterator[dict[str, Any]]:
    for cell in notebook.cells:
        for output in cell.get("outputs", ()):
            if kind in output.get("data", ()):
                yield output.data


def saved_files(notebook: nbformat.NotebookNode, name: str) -> dict[str, bytes]:
    """Return the files from `save_figure` and `save_table`, as name[-panel].extension."""
    files: dict[str, bytes] = {}
    for output in _outputs(notebook, FILES):
        saved = output[FILES]
        stem = f"{name}-{saved['panel']}" if saved["panel"] else name
        if f"{stem}.csv" in files:
            raise ValueError(f"Two results are saved as {stem}: give each its own panel.")
        for extension, lines in saved["files"].items():
            files[f"{stem}.{extension}"] = "".join(lines).encode()
        if "image/png" in output:
            files[f"{stem}.png"] = base64.b64decode(output["image/png"])
    return files


def stored_verdict(notebook: nbformat.NotebookNode) -> dict[str, Any] | None:
    """Return {"verdict": ..., "claims": [...]} from the notebook's `verdict` call, if any."""
    return next((output[VERDICT] for output in _outputs(notebook, VERDICT)), None)


def gather_claims(folder: Path | str = ".") -> pd.DataFrame:
    """Return a row for each claim in the papers' notebooks, with its notebook's overall verdict.

    A notebook's copy under `folder`, where a run has put one, counts before the stored one.
    """
    rows = []
    for stored in find_notebooks():
        paper = stored.name.partition("/")[0]
        if paper not in PAPERS:
            continue
        fresh = Path(folder) / f"{stored.name}.ipynb"
        notebook = Notebook(stored.name, fresh) if fresh.exists() else stored
        found = stored_verdict(notebook.read())
        if found is None:
            raise ValueError(f"{notebook.name} holds no verdict: run `fsrepro reproduce` on it.")
        about = {"notebook": notebook.name, "title": notebook.title, "overall": found["verdict"]}
        rows += [about | claim for claim in found["claims"]]
    columns = ["notebook", "title", "overall", "claim", "paper", "ours", "tolerance", "verdict"]
    return pd.DataFrame(rows, columns=columns)
