"""Run work on threads, in pieces that do not depend on the worker count."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

from joblib import cpu_count
from threadpoolctl import ThreadpoolController

type Team = Callable[[Callable[[Any], Any], Sequence[Any]], Iterator[Any]]

# Floats in a piece that stays in a core's cache while several passes are made over it.
CACHE_CELLS = 65_536

_lock, _blas_limit, _holders = threading.Lock(), ExitStack(), 0
if hasattr(os, "register_at_fork"):  # A child must not inherit the lock from another thread.
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
    )


def spans(total: int, size: int) -> list[slice]:
    """Consecutive slices of at most `size` (at least one) items that cover `range(total)`."""
    size = max(1, size)
    return [slice(start, min(start + size, total)) for start in range(0, total, size)]


def worker_count(n_jobs: int | None) -> int:
    """Threads meant by `n_jobs`, read as in scikit-learn: None is one and -1 is every core."""
    if n_jobs is None:
        return 1
    return n_jobs if n_jobs > 0 else max(1, cpu_count() + 1 + n_jobs)


@contextmanager
def thread_team(n_jobs: int | None) -> Iterator[Team]:
    """Lend a `map` whose threads last for many rounds of work, and that holds few results at once.

    joblib's threads poll every 10 ms, which is longer than many of these jobs take.
    """
    workers = worker_count(n_jobs)
    if workers == 1:
        yield map
        return

    def team_map(function: Callable[[Any], Any], pieces: Sequence[Any]) -> Iterator[Any]:
        if len(pieces) == 1:
            return map(function, pieces)
        return pool.map(function, pieces, buffersize=4 * workers)

    with ThreadPoolExecutor(workers) as pool:
        yield team_map


def thread_map[Piece, Result](
    function: Callable[[Piece], Result], pieces: Sequence[Piece], n_jobs: int | None
) -> Iterator[Result]:
    """Yield `function(piece)` in order."""
    if n_jobs is None or len(pieces) == 1:
        yield from map(function, pieces)
        return
    with thread_team(n_jobs) as team:
        yield from team(function, pieces)


def thread_each[Piece](
    function: Callable[[Piece], object], pieces: Sequence[Piece], n_jobs: int | None
) -> None:
    """Call `function` on each piece for its effect."""
    list(thread_map(function, pieces, n_jobs))


@cache
def _pools(api: str) -> ThreadpoolController:
    return ThreadpoolController().select(user_api=api)


@contextmanager
def one_native_thread() -> Iterator[None]:
    """Hold BLAS and OpenMP to one thread, so that `n_jobs` alone says how many cores work.

    Their own threads would fight ours for the cores, and would change the order of sums.
    OpenMP's limit is the calling thread's. BLAS's is the process's: the last out lifts it.
    """
    global _holders
    with _lock:
        if _holders == 0:
            _blas_limit.enter_context(_pools("blas").limit(limits=1))
        _holders += 1
    try:
        with _pools("openmp").limit(limits=1):
            yield
    finally:
        with _lock:
            _holders -= 1
            if _holders == 0:
                _blas_limit.close()
