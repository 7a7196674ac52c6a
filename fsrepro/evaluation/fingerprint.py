"""A hash of values and of the code behind them, to key stored results on.

Pickle names a function or class without its code, so it cannot see an edit. Here installed code
is named with its version, and the user's own code is followed through everything it refers to.
"""

import dis
import hashlib
import inspect
import pickle
import site
import sys
import sysconfig
from collections.abc import Iterator
from functools import cache, cached_property
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from types import (
    BuiltinFunctionType,
    CodeType,
    FunctionType,
    MappingProxyType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any

import numpy as np
import pandas as pd

_PACKAGE = Path(__file__).resolve().parents[1]
_INSTALLED: tuple[Path | str, ...] = (
    _PACKAGE,
    sysconfig.get_path("stdlib"),
    site.getusersitepackages(),
    *site.getsitepackages(),
)
_HEAP_TYPE = 1 << 9  # In a type's flags: it was made while the program ran.
# Python fills these in for itself, some of them only on first use.
_BOOKKEEPING = {
    "__annotations__",
    "__builtins__",
    "__dataclass_fields__",
    "__dict__",
    "__doc__",
    "__firstlineno__",
    "__loader__",
    "__module__",
    "__slotnames__",
    "__spec__",
    "__warningregistry__",
    "__weakref__",
    "_abc_impl",
}


def fingerprint(value: Any) -> str | None:
    """Return a hash that changes with the value or its code; None if that cannot be ensured."""
    digest = hashlib.sha256()
    try:
        _Describer(SimpleNamespace(write=digest.update)).dump(value)
    except Exception:  # An object may refuse pickling with any error.
        return None
    return digest.hexdigest()


def _environment() -> str:
    digest = hashlib.sha256(repr(sys.version_info[:2]).encode())
    for library in ("numba", "numpy", "pandas", "scikit-learn", "scipy"):
        digest.update(version(library).encode())
    for path in sorted(_PACKAGE.rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


# Taken at import, so that it describes the code that runs even if a file is edited later.
ENVIRONMENT = _environment()


@cache
def _installed_file(file: str) -> bool:
    return any(Path(file).resolve().is_relative_to(Path(root).resolve()) for root in _INSTALLED)


@cache
def _file_hash(file: str) -> bytes:
    return hashlib.sha256(Path(file).read_bytes()).digest()


def _release(module_name: str | None) -> tuple | None:
    """Identify the installed release that a module belongs to; None for the user's own module."""
    name = module_name or "builtins"
    package = name.partition(".")[0]
    file = getattr(sys.modules.get(name), "__file__", None)
    if file is None:
        return (package,) if package in sys.stdlib_module_names else None
    if name == "__main__" or not _installed_file(file):
        return None
    if package == _PACKAGE.name:
        return (ENVIRONMENT,)
    return str(getattr(sys.modules[package], "__version__", "")), _file_hash(file)


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _globals_used(function: FunctionType) -> dict[str, Any]:
    used = {}
    for step in _instructions(function.__code__):
        if step.opname == "IMPORT_NAME":
            spec = find_spec(step.argval.partition(".")[0])
            origin = spec.origin if spec else None
            if not origin or not (origin in ("built-in", "frozen") or _installed_file(origin)):
                raise pickle.PicklingError("cannot follow an import inside a function")
            if step.argval not in sys.modules:
                __import__(step.argval)
            used[f"import {step.argval}"] = sys.modules[step.argval]
        elif step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and step.argval in function.__globals__:
            used[step.argval] = function.__globals__[step.argval]
    return used


def _members(owner: type | ModuleType) -> dict[str, Any]:
    return {name: vars(owner)[name] for name in sorted(vars(owner).keys() - _BOOKKEEPING)}


def _describe_code(value: Any) -> tuple:
    """Describe a module, class or function: by its release if installed, else by its content."""
    if isinstance(value, ModuleType):
        return value.__name__, _release(value.__name__) or _members(value)
    if isinstance(value, type):
        # A class made at run time can carry a library's module name and the user's methods.
        listed = getattr(sys.modules.get(value.__module__), value.__name__, None) is value
        release = _release(value.__module__) if listed or not value.__flags__ & _HEAP_TYPE else None
        return value.__name__, release or (value.__bases__, _members(value))
    closure = [cell.cell_contents for cell in value.__closure__ or ()]
    release = _release(value.__globals__.get("__name__"))
    if release is None:
        return (
            value.__code__,
            value.__defaults__,
            value.__kwdefaults__,
            closure,
            vars(value),
            (_globals_used(value)),
        )
    # A library's decorator or factory may hold the user's code or settings.
    made = (
        (value.__code__, value.__defaults__, closure) if "<" in value.__code__.co_qualname else ()
    )
    return value.__module__, value.__qualname__, release, made


class _Describer(pickle.Pickler):
    def __init__(self, file: Any) -> None:
        super().__init__(file, protocol=5)
        self.fast = True  # No back-references: equal values hash alike, shared or not.
        self._seen: dict[int, tuple[int, Any]] = {}

    def persistent_id(self, value: Any) -> Any:
        if isinstance(value, ModuleType | type | FunctionType):
            if id(value) in self._seen:
                return "seen", self._seen[id(value)][0]
            self._seen[id(value)] = len(self._seen), value
            return _describe_code(value)
        if isinstance(value, CodeType):
            return value.co_code, value.co_consts, value.co_names, value.co_varnames
        if isinstance(value, np.ndarray) and not isinstance(value, np.ma.MaskedArray):
            content = value.tolist() if value.dtype.hasobject else value.tobytes()
            return str(value.dtype), value.shape, content
        if isinstance(value, pd.DataFrame):
            return (
                list(value.columns),
                value.index.to_numpy(),
                [(column.dtype, column.to_numpy()) for _, column in value.items()],
            )
        if isinstance(value, pd.Series):
            return "series", value.to_frame()
        if isinstance(value, set | frozenset):
            return "set", sorted(value, key=repr)
        if isinstance(value, MappingProxyType):
            return "mapping", dict(value)
        if isinstance(value, property):
            return "property", value.fget, value.fset
        if isinstance(value, cached_property):
            return "cached property", value.func
        if inspect.ismethod(value):
            return "method", value.__self__, value.__func__
        if isinstance(value, BuiltinFunctionType) and _release(value.__module__) is None:
            raise pickle.PicklingError("cannot see into the user's compiled code")
        if callable(value) and hasattr(value, "__wrapped__"):
            return type(value), value.__wrapped__
        return None
