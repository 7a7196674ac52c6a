"""Run many notebooks side by side, and store each one that succeeds."""

from collections.abc import Generator, Mapping, Sequence
from concurrent.futures import as_completed
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import nbformat
from joblib import cpu_count

from fsrepro.datasets.drafts import write_files
from fsrepro.notebook.catalog import INDEX, Notebook
from fsrepro.notebook.execute import NotebookError, execute, notebook_threads
from fsrepro.notebook.stored import drop_pdfs, saved_files, stored_verdict


@dataclass(frozen=True)
class Outcome:
    """How a notebook ended. The note is its verdict, or what stopped it."""

    name: str
    status: Literal["done", "skipped", "failed"]
    note: str = ""
    details: str = ""


def reproduce(
    notebooks: Sequence[Notebook],
    overrides: Mapping[str, Mapping[str, Any]],
    out: Path,
    jobs: int | None = None,
    pdf: bool = False,
) -> Generator[Outcome]:
    """Run notebooks into out/notebooks and out/figures, yielding each outcome as it comes."""
    cores = jobs or cpu_count()
    experiments = [notebook for notebook in notebooks if notebook.name != INDEX]
    at_once = max(1, min(cores, len(experiments)))

    def run(notebook: Notebook) -> Outcome:
        return _run(notebook, overrides.get(notebook.name, {}), out, cores // at_once, pdf)

    with notebook_threads(at_once) as pool:
        for future in as_completed([pool.submit(run, notebook) for notebook in experiments]):
            yield future.result()
    # The scorecard reads the others' verdicts.
    yield from (run(notebook) for notebook in notebooks if notebook.name == INDEX)


def _run(
    notebook: Notebook, parameters: Mapping[str, Any], out: Path, cores: int, pdf: bool
) -> Outcome:
    target = out / "notebooks" / f"{notebook.name}.ipynb"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        executed = execute(notebook.path, parameters, cwd=target.parent, cores=cores, pdf=pdf)
        if figures := saved_files(executed, target.stem):
            write_files(figures, (out / "figures" / notebook.name).parent)
        drop_pdfs(executed)
        write_files({target.name: (nbformat.writes(executed) + "\n").encode()}, target.parent)
    except NotebookError as error:
        if error.kind == "DatasetUnavailableError":
            return Outcome(notebook.name, "skipped", error.reason)
        return Outcome(notebook.name, "failed", str(error), error.details)
    except Exception as error:  # One notebook's trouble must not stop the others.
        return Outcome(notebook.name, "failed", f"{type(error).__name__}: {error}")
    return Outcome(notebook.name, "done", (stored_verdict(executed) or {}).get("verdict", ""))
