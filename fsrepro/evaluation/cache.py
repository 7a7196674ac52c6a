"""Results on disk, shared between notebooks, workers and runs."""

import os
import pickle
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import wraps
from hashlib import sha256
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from fsrepro.evaluation.fingerprint import ENVIRONMENT, fingerprint

_RUN: ContextVar[ExitStack | None] = ContextVar("run", default=None)


def record_path(*key: Any) -> Path | None:
    """Return the file for results about `key`, or None if they cannot be stored safely."""
    name = fingerprint(key)
    if name is None:
        return None
    root = Path(os.environ.get("FSREPRO_CACHE") or user_cache_path("fsrepro"))
    folder = root.absolute() / "results" / ENVIRONMENT
    try:
        folder.mkdir(parents=True, exist_ok=True)
        writable = os.access(folder, os.W_OK)
    except OSError:
        writable = False
    if not writable:
        warnings.warn(
            f"Cannot write to {root}, so results are not kept. "
            "Set FSREPRO_CACHE to a folder that you can write to.",
            stacklevel=2,
        )
    return folder / name if writable else None


def read_record(path: Path) -> dict[Any, Any]:
    """Return the stored dictionary, or an empty one if the file is absent or damaged."""
    with suppress(FileNotFoundError):
        stored = path.read_bytes()
        if stored[:32] == sha256(stored[32:]).digest():
            return pickle.loads(stored[32:])
    return {}


def write_record(path: Path, record: dict[Any, Any]) -> None:
    """Replace the file whole, with a checksum first. The caller holds its lock."""
    content, draft = pickle.dumps(record), path.with_suffix(".draft")
    draft.write_bytes(sha256(content).digest() + content)
    draft.replace(path)


@contextmanager
def open_record(path: Path | None, *, wait: bool = True) -> Iterator[dict[Any, Any]]:
    """Lend the stored dictionary to one process at a time, and store what that process adds.

    The system frees the lock of a killed process. With `wait=False`, a record in use raises
    `filelock.Timeout`.
    """
    if path is None:
        yield {}
        return
    path.parent.mkdir(parents=True, exist_ok=True)  # A worker may be on another machine.
    with FileLock(path.with_suffix(".lock"), timeout=-1 if wait else 0):
        record = read_record(path)
        known = len(record)
        try:
            yield record
        finally:
            if len(record) > known:
                write_record(path, record)


@contextmanager
def one_run() -> Iterator[ExitStack]:
    """Count all the evaluations inside as one run, whose progress is kept until all finish."""
    if (outer := _RUN.get()) is not None:
        yield outer
        return
    with ExitStack() as run, _RUN.set(run):
        yield run


@contextmanager
def progress_file(key: str | None) -> Iterator[Path | None]:
    """Lend a file for a run's progress, and delete it if the run finishes.

    There is none without a key, or while another run with that key is going on.
    """
    path = record_path("unfinished", key) if key else None
    with ExitStack() as held:
        try:
            if path:
                held.enter_context(FileLock(path.with_suffix(".lock"), timeout=0))
        except Timeout:
            path = None
        yield path
        if path:
            path.unlink(missing_ok=True)


def cached[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Keep the results of one of this package's pure, top-level functions on disk.

    Pass the data as an argument: what the function reads from a file is not part of the key.
    A second process that needs the same result waits for the first. A function from elsewhere,
    or a call with the user's code among its arguments, is computed every time.

    Parameters
    ----------
    function : callable
        The function to decorate.

    Returns
    -------
    callable
    """

    @wraps(function)
    def recall(*args: P.args, **kwargs: P.kwargs) -> R:
        with open_record(record_path(recall, args, sorted(kwargs.items()))) as record:
            if not record:
                record["result"] = function(*args, **kwargs)
            return record["result"]

    return recall
