"""Time one contestant in a process of its own, which may hang or run out of memory."""

import contextlib
import io
import multiprocessing
import resource
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any

from fsrepro.tabular.options import TooLargeError

MEMORY_LIMIT = 4 * 2**30  # Of address space: a hungry peer must not take the machine down.
_ENOUGH_SECONDS, _MOST_REPEATS = 1.0, 15


@dataclass(frozen=True)
class SelfTimed:
    """An answer with its time. A contestant returns one if only part of its call is the work."""

    seconds: float
    answer: Any
    failure: str = ""

    @classmethod
    def of(cls, call: Callable[[], Any]) -> SelfTimed:
        """CPU seconds, which on one thread are wall seconds less any wait for the core."""
        start = time.process_time()
        answer = call()
        return answer if isinstance(answer, cls) else cls(time.process_time() - start, answer)


def best_time(call: Callable[[], Any], warm_up: Callable[[], Any], timeout: float) -> SelfTimed:
    """The quickest of several calls, after a warm-up that compiles and imports."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_repeat, args=(call, warm_up, sender))
    process.start()
    sender.close()
    try:
        receiver.recv()
        if not receiver.poll(timeout):
            return SelfTimed(timeout, None, "timed out")
        return receiver.recv() or receiver.recv()
    except EOFError:
        return SelfTimed(float("nan"), None, "crashed")
    finally:
        process.kill()
        process.join()


def _repeat(call: Callable[[], Any], warm_up: Callable[[], Any], sender: Connection) -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_LIMIT, MEMORY_LIMIT))
    warnings.simplefilter("ignore")
    with contextlib.redirect_stdout(io.StringIO()):
        warm_up()
        sender.send(None)
        start = time.monotonic()
        try:
            runs = [SelfTimed.of(call)]
        except (MemoryError, TooLargeError) as error:
            failure = "out of memory" if isinstance(error, MemoryError) else "refused"
            sender.send(SelfTimed(float("nan"), None, failure))
            return
        sender.send(None)
        while len(runs) < _MOST_REPEATS and time.monotonic() - start < _ENOUGH_SECONDS:
            runs.append(SelfTimed.of(call))
    sender.send(min(runs, key=lambda run: run.seconds))
