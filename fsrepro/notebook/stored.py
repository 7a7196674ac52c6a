"""Read what an executed notebook holds: the files that it saves, and its verdict."""

import base64
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import nbformat
import pandas as pd

from fsrepro.notebook.catalog import Notebook, find_notebooks

FILES = "application/vnd.fsrepro.files+json"
VERDICT = "application/vnd.fsrepro.verdict+json"
PDF = "application/pdf"
WANT_PDF = "FSREPRO_SAVE_PDF"  # In a kernel's environment: saved figures carry a PDF too.
CLAIM_FIELDS = ["claim", "paper", "ours", "tolerance", "verdict"]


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
        for extension, kind in ("png", "image/png"), ("pdf", PDF):
            if kind in output:
                files[f"{stem}.{extension}"] = base64.b64decode(output[kind])
    return files


def drop_pdfs(notebook: nbformat.NotebookNode) -> None:
    """Remove the figures' PDFs, which are for `saved_files` and not for the notebook's readers."""
    for output in _outputs(notebook, PDF):
        del output[PDF]


def stored_verdict(notebook: nbformat.NotebookNode) -> dict[str, Any] | None:
    """Return what the notebook's `verdict` call stored, if it has one.

    The keys are "verdict", "firmness", "cause", and lists of "claims" and of "readings".
    """
    return next((output[VERDICT] for output in _outputs(notebook, VERDICT)), None)


def gather_claims(folder: Path | str = ".") -> pd.DataFrame:
    """Return a row for each claim in the papers' notebooks, with its notebook's overall verdict.

    A notebook's copy under `folder`, where a run has put one, counts before the stored one.
    """
    rows = []
    for notebook, found in _verdicts(folder):
        about = {"notebook": notebook.name, "title": notebook.title, "overall": found["verdict"]}
        rows += [found | about | claim for claim in found["claims"]]
    return pd.DataFrame(rows)[["notebook", "title", "overall", "firmness", "cause", *CLAIM_FIELDS]]


def gather_readings(folder: Path | str = ".") -> pd.DataFrame:
    """Return a row for each of those notebooks and each reading, with the verdict under it."""
    rows = [
        {"notebook": notebook.name, **reading, "main claim": reading["claims"][0]}
        for notebook, found in _verdicts(folder)
        for reading in found["readings"]
    ]
    return pd.DataFrame(rows)[["notebook", "reading", "verdict", "changes", "main claim", "ours"]]


def _verdicts(folder: Path | str) -> Iterator[tuple[Notebook, dict[str, Any]]]:
    for stored in find_notebooks():
        if stored.is_result:
            fresh = Path(folder) / f"{stored.name}.ipynb"
            notebook = Notebook(stored.name, fresh) if fresh.exists() else stored
            found = stored_verdict(notebook.read())
            if found is None:
                raise ValueError(f"{notebook.name} has no verdict: run `fsrepro reproduce` on it.")
            yield notebook, found
