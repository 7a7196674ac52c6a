"""Feature selection for mixed-type tables, and three papers reproduced with it."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

# Names are imported when first used, so that the command starts at once. The rest are selectors.
_HOMES = {
    "AllRelevant": "search.all_relevant",
    "SelectorCV": "search.selector_cv",
    "TooLargeError": "tabular.options",
    "compare": "comparison",
    "load_dataset": "datasets",
    "read_table": "reading",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"fsrepro.{_HOMES[name]}"), name)
    if name == "__all__":
        return [*_HOMES, *import_module("fsrepro.selectors").SELECTORS]
    if name.isidentifier() and not name.startswith("_"):
        if name.islower() and find_spec(f"fsrepro.{name}"):
            return import_module(f"fsrepro.{name}")
        if name in (selectors := import_module("fsrepro.selectors").SELECTORS):
            return selectors[name]
    raise AttributeError(f"module 'fsrepro' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__getattr__("__all__"))
