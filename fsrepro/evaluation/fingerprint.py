"""A hash of data and estimators, to key stored results on.

Pickle names a class or function without its code. That is enough for code whose version is in
`ENVIRONMENT`. What any other code will do cannot be told from outside, so it has no fingerprint.
"""

import hashlib
import inspect
import pickle
import sys
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

_VERSIONED = {"fsrepro", "numpy", "pandas", "scipy", "sklearn"}
_STANDARD = {"builtins", "copyreg", "datetime", "decimal", "functools", "math", "zoneinfo"}
_CONTAINERS = {"dateutil", "pyarrow"}  # Met only inside a frame's types.


def _environment() -> str:
    digest = hashlib.sha256(repr(sys.version_info[:2]).encode())
    for library in ("numba", "numpy", "pandas", "scikit-learn", "scipy"):
        digest.update(version(library).encode())
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


# Taken at import, so that it describes the code that runs even if a file is edited later.
ENVIRONMENT = _environment()


def fingerprint(value: Any, *, guess: bool = False) -> str | None:
    """Return a hash that changes whenever `value` could give another result, or else None.

    With `guess`, other code is described by its name and source. That misses the globals and
    helpers that it uses, so whatever is stored under such a hash must be checked before use.
    """
    digest = hashlib.sha256(ENVIRONMENT.encode())
    try:
        _Hasher(SimpleNamespace(write=digest.update), guess).dump(value)
    except Exception:  # An object may refuse pickling with any error.
        return None
    return digest.hexdigest()


class _Hasher(pickle.Pickler):
    def __init__(self, file: Any, guess: bool) -> None:
        super().__init__(file, protocol=5)
        self.fast = True  # No back-references: equal values hash alike, shared or not.
        self.guess = guess

    def persistent_id(self, value: Any) -> Any:
        if isinstance(value, np.ndarray) and not isinstance(value, np.ma.MaskedArray):
            content = value.tolist() if value.dtype.hasobject else value.tobytes()
            return str(value.dtype), value.shape, content
        if isinstance(value, pd.Index):
            return "index", value.to_numpy()
        if isinstance(value, pd.Series):
            return value.name, value.dtype, value.index, value.to_numpy()
        if isinstance(value, pd.DataFrame):
            return value.index, [(name, c.dtype, c.to_numpy()) for name, c in value.items()]
        if isinstance(value, set | frozenset):
            return "set", sorted(value, key=repr)
        if callable(value) and hasattr(value, "__qualname__"):
            # A borrowed module name does not pass: pickle then looks the object up under it.
            package = (getattr(value, "__module__", None) or "builtins").partition(".")[0]
            if package in _VERSIONED | _STANDARD | _CONTAINERS:
                return None
            if not self.guess:
                raise pickle.PicklingError(f"{value!r} is not of a known version.")
            with suppress(OSError, TypeError):
                return value.__qualname__, inspect.getsource(value)
            return value.__qualname__
        return None
