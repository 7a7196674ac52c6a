"""Feature selection for mixed-type tables, and three papers reproduced with it."""

from fsrepro import selectors
from fsrepro.comparison import compare
from fsrepro.datasets import load_dataset
from fsrepro.reading import read_table
from fsrepro.search.all_relevant import AllRelevant
from fsrepro.search.selector_cv import SelectorCV
from fsrepro.selectors import *  # noqa: F403
from fsrepro.tabular.options import TooLargeError

__all__ = ["AllRelevant", "SelectorCV", "TooLargeError", "compare", "load_dataset", "read_table"]
__all__ += selectors.__all__
