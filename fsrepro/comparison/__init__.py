"""A fair comparison of selectors, yours among them."""

from fsrepro.comparison.result import Comparison
from fsrepro.comparison.run import compare, default_selectors

__all__ = ["Comparison", "compare", "default_selectors"]
