"""Feature selection for mixed-type tables, and three papers reproduced with it."""

from fsrepro.datasets import load_dataset

__all__ = [
    "load_dataset",
]
