"""The one way this package compiles a hot loop."""

from collections.abc import Callable
from typing import Any

from numba import njit


def kernel(function: Callable[..., Any]) -> Any:
    """Compile `function` to serial machine code that releases the GIL.

    Serial kernels under Python threads survive a fork, which numba's own thread pools do not.
    Kernels that call each other must share a file: the disk cache watches only that file.
    """
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    try:
        return njit(cache=True, **options)(function)
    except RuntimeError:  # Nowhere to write the cache: compile in each process.
        return njit(**options)(function)
