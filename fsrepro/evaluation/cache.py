"""Results on disk, shared between notebooks, workers and runs."""

import os
import pickle
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from filelock import FileLock
from platformdirs import user_cache_path

from fsrepro.evaluation.fingerprint import ENVIRONMENT, fingerprint

P = ParamSpec("P")
R = TypeVar("R")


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


@contextmanager
def open_record(path: Path | None, *, wait: bool = True) -> Iterator[dict[Any, Any]]:
    """Lend the stored dictionary to one process at a time, and store what that process adds.

    The system frees the lock of a killed process, and the file is replaced whole. With
    `wait=False`, a record in use raises `filelock.Timeout`.
    """
    if path is None:
        yield {}
        return
    path.parent.mkdir(parents=True, exist_ok=True)  # A worker may be on another machine.
    with FileLock(path.with_suffix(".lock"), timeout=-1 if wait else 0):
        try:
            record = pickle.loads(path.read_bytes())
        except (FileNotFoundError, EOFError, pickle.UnpicklingError):
            record = {}
        known = len(record)
        try:
            yield record
        finally:
            if len(record) > known:
                draft = path.with_suffix(".draft")
                draft.write_bytes(pickle.dumps(record))
                draft.replace(path)


def cached(function: Callable[P, R]) -> Callable[P, R]:
    """Keep a pure function's results on disk, keyed on its code and arguments.

    Pass the data as an argument: what the function reads from a file is not part of the key.
    A second process that needs the same result waits for the first.
    """

    @wraps(function)
    def recall(*args: P.args, **kwargs: P.kwargs) -> R:
        with open_record(record_path(function, args, sorted(kwargs.items()))) as record:
            if not record:
                record["result"] = function(*args, **kwargs)
            return record["result"]

    return recall
