"""Feature selection for mixed-type tables, and three papers reproduced with it."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fsrepro.comparison import compare as compare
    from fsrepro.datasets import load_dataset as load_dataset
    from fsrepro.reading import read_table as read_table
    from fsrepro.search.all_relevant import AllRelevant as AllRelevant
    from fsrepro.search.selector_cv import SelectorCV as SelectorCV
    from fsrepro.selectors import *  # noqa: F403
    from fsrepro.tabular.options import TooLargeError as TooLargeError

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
