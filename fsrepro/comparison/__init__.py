"""A fair comparison of selectors, yours among them."""

from fsrepro.comparison.result import Comparison
from fsrepro.comparison.run import compare, default_selectors
