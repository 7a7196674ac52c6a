"""Hold BLAS and OpenMP to one thread, so that `n_jobs` alone says how many cores work.

Their own threads would fight ours for the cores, and would change the order of sums.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_lock, _blas_limit, _holders = threading.Lock(), ExitStack(), 0
if hasattr(os, "register_at_fork"):  # A child must not inherit the lock from another thread.
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
    )


@cache
def _pools(api: str) -> ThreadpoolController:
    return ThreadpoolController().select(user_api=api)


@contextmanager
def one_native_thread() -> Iterator[None]:
    """OpenMP's limit is the calling thread's. BLAS's is the process's: the last out lifts it."""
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
