"""Execute one notebook through papermill, in this Python, leaving no trace of the run in it."""

import logging
import os
import re
import signal
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from subprocess import DEVNULL
from typing import Any
from weakref import WeakSet

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError

from fsrepro.notebook.stored import WANT_PDF

_LONGEST_SOCKET = 100  # Bytes in the path of a Unix socket; macOS allows 104.
_kernels: WeakSet[AsyncKernelManager] = WeakSet()

# A failure reaches the caller as an error. Without a handler, it would be printed as well.
logging.getLogger("papermill").addHandler(logging.NullHandler())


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
    pdf: bool = False,
) -> nbformat.NotebookNode:
    """Return the executed notebook, without writing it. Raise NotebookError if a cell fails.

    `cores` is what `n_jobs=-1` means inside the notebook. With `pdf`, saved figures carry a PDF.
    Safe to call from several threads. Ctrl-C or a signal to end stops the kernel and its workers.
    """
    environment = dict(os.environ)
    # A backend chosen for scripts would keep figures out of the notebook.
    environment.pop("MPLBACKEND", None)
    environment[WANT_PDF] = "1" * pdf
    if cores is not None:
        environment["LOKY_MAX_CPU_COUNT"] = str(cores)
    with tempfile.TemporaryDirectory() as sockets, notebook_threads(1) as thread:
        try:
            # In the main thread, nbclient would take over the signals and leave the workers.
            notebook = thread.submit(
                papermill.execute_notebook,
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
            ).result()
        except papermill.PapermillExecutionError as error:
            trace = re.sub(r"\x1b\[[0-9;]*m", "", "\n".join(error.traceback))
            raise NotebookError(error.exec_count, error.ename, error.evalue, trace) from None
        except DeadKernelError:
            raise NotebookError(None, "DeadKernelError", "Python died; is memory short?") from None
    return _without_run_details(notebook)


@contextmanager
def notebook_threads(count: int) -> Iterator[ThreadPoolExecutor]:
    """Lend threads to run notebooks in. If the program is told to end, so are their kernels."""
    with _signals_as_exit(), ThreadPoolExecutor(count) as pool:
        try:
            yield pool
        except KeyboardInterrupt, SystemExit, GeneratorExit:
            waiting = threading.Thread(target=pool.shutdown, kwargs={"cancel_futures": True})
            waiting.start()
            while waiting.is_alive():  # A kernel may be only just starting.
                for kernel in list(_kernels):
                    _terminate(kernel)
                waiting.join(0.1)
            raise


@contextmanager
def _signals_as_exit() -> Iterator[None]:
    """By default these signals end Python at once, with no `finally` and no folder removed."""
    names = ["SIGTERM", "SIGHUP"] if threading.current_thread() is threading.main_thread() else []
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    numbers = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)


def _terminate(kernel: AsyncKernelManager) -> None:
    """A kernel leads a process group, with its workers. SIGTERM lets joblib remove its files."""
    process = getattr(kernel.provisioner, "process", None)
    if process is not None:
        with suppress(OSError):
            if sys.platform == "win32":
                process.terminate()
            else:
                os.killpg(process.pid, signal.SIGTERM)


def _kernel_manager(environment: dict[str, str], sockets: str) -> type[AsyncKernelManager]:
    class Manager(AsyncKernelManager):
        def __init__(self, **options: Any) -> None:
            # With no folders to search, "python3" is this interpreter and not the user's kernel.
            super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)
            # Kernels that start together can race for a TCP port, so sockets are better.
            path = str(Path(sockets) / "kernel")
            if sys.platform != "win32" and len(os.fsencode(path)) < _LONGEST_SOCKET:
                self.transport, self.ip = "ipc", path
            _kernels.add(self)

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
        if cell.cell_type == "code":  # A library's warnings are no result, and name local paths.
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
    return notebook
