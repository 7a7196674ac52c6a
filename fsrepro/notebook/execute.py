"""Execute one notebook through papermill, in this Python, leaving no trace of the run in it."""

import os
import re
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from subprocess import DEVNULL
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError


class NotebookError(RuntimeError):
    """A cell failed. `kind` and `reason` are the name and message of what it raised."""

    def __init__(self, cell: int | None, kind: str, reason: str, details: str = "") -> None:
        super().__init__(f"cell {cell}: {kind}: {reason}" if cell else f"{kind}: {reason}")
        self.cell, self.kind, self.reason, self.details = cell, kind, reason, details


def execute(
    path: Path,
    parameters: Mapping[str, Any] | None = None,
    *,
    cwd: Path | None = None,
    cores: int | None = None,
) -> nbformat.NotebookNode:
    """Return the executed notebook, without writing it. Raise NotebookError if a cell fails.

    `cores` is what `n_jobs=-1` means inside the notebook. Safe to call from several threads.
    """
    environment = dict(os.environ)
    # A backend chosen for scripts would keep figures out of the notebook.
    environment.pop("MPLBACKEND", None)
    if cores is not None:
        environment["LOKY_MAX_CPU_COUNT"] = str(cores)
    with tempfile.TemporaryDirectory() as sockets:
        try:
            notebook = papermill.execute_notebook(
                str(path).replace("{", "{{").replace("}", "}}"),  # papermill formats its paths.
                None,
                dict(parameters or {}),
                kernel_name="python3",
                progress_bar=False,
                request_save_on_cell_execute=False,
                kernel_manager_class=_kernel_manager(environment, sockets),
                resources={"metadata": {"path": str(cwd or Path.cwd())}},
                record_timing=False,
                coalesce_streams=True,
            )
        except papermill.PapermillExecutionError as error:
            trace = re.sub(r"\x1b\[[0-9;]*m", "", "\n".join(error.traceback))
            raise NotebookError(error.exec_count, error.ename, error.evalue, trace) from None
        except DeadKernelError:
            raise NotebookError(None, "DeadKernelError", "Python died; is memory short?") from None
    return _without_run_details(notebook)


def _kernel_manager(environment: dict[str, str], sockets: str) -> type[AsyncKernelManager]:
    class Manager(AsyncKernelManager):
        def __init__(self, **options: Any) -> None:
            # With no folders to search, "python3" is this interpreter and not the user's kernel.
            super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)
            if sys.platform != "win32":
                # Kernels that start together can race for a TCP port.
                self.transport, self.ip = "ipc", str(Path(sockets) / "kernel")

        def start_kernel(self, *_: Any, **options: Any) -> Any:
            # Cells' errors arrive as outputs; the kernel's own log is only noise at shutdown.
            return super().start_kernel(**{**options, "env": environment, "stderr": DEVNULL})

    return Manager


def _without_run_details(notebook: nbformat.NotebookNode) -> nbformat.NotebookNode:
    notebook.metadata = nbformat.from_dict(
        {
            "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
            "language_info": {"name": "python", "pygments_lexer": "ipython3"},
        }
    )
    notebook.nbformat_minor = 5
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
        tags = cell.metadata.get("tags")
        cell.metadata = nbformat.from_dict({"tags": tags} if tags else {})
    return notebook
