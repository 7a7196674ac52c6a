"""Split work into pieces that do not depend on the worker count, and run them on threads."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

from joblib import cpu_count

Piece = TypeVar("Piece")
Result = TypeVar("Result")

# Floats in a piece that stays in a core's cache while several passes are made over it.
CACHE_CELLS = 65_536


def spans(total: int, size: int) -> list[slice]:
    """Consecutive slices of at most `size` (at least one) items that cover `range(total)`."""
    size = max(1, size)
    return [slice(start, min(start + size, total)) for start in range(0, total, size)]


def worker_count(n_jobs: int | None) -> int:
    """Threads meant by `n_jobs`, read as in scikit-learn: None is one and -1 is every core."""
    if n_jobs is None:
        return 1
    return n_jobs if n_jobs > 0 else max(1, cpu_count() + 1 + n_jobs)


def thread_map(
    function: Callable[[Piece], Result], pieces: Sequence[Piece], n_jobs: int | None
) -> Iterator[Result]:
    """Yield `function(piece)` in order, holding only a few results at a time.

    joblib's threads poll every 10 ms, which is longer than many of these jobs take.
    """
    workers = min(worker_count(n_jobs), len(pieces))
    if workers <= 1:
        yield from map(function, pieces)
        return
    with ThreadPoolExecutor(workers) as pool:
        running: deque[Future[Result]] = deque()
        for piece in pieces:
            running.append(pool.submit(function, piece))
            if len(running) > 4 * workers:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


@contextmanager
def thread_team(n_jobs: int | None) -> Iterator[Callable[[Callable[[Any], Any], Sequence], None]]:
    """Lend a function like `thread_each` whose threads last, for many short rounds of work."""
    if worker_count(n_jobs) == 1:
        yield lambda function, pieces: _drain(map(function, pieces))
        return
    with ThreadPoolExecutor(worker_count(n_jobs)) as pool:
        yield lambda f, pieces: _drain((pool.map if len(pieces) > 1 else map)(f, pieces))


def thread_each(
    function: Callable[[Piece], object], pieces: Sequence[Piece], n_jobs: int | None
) -> None:
    """Call `function` on each piece for its effect."""
    if len(pieces) == 1:
        function(pieces[0])
        return
    with thread_team(n_jobs) as run:
        run(function, pieces)


def _drain(results: Iterator[Any]) -> None:
    deque(results, maxlen=0)
