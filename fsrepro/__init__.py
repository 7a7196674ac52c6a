"""Feature selection for mixed-type tables, and three papers reproduced with it."""

from fsrepro.datasets import load_dataset
from fsrepro.selectors.fscsh import FSCSH, CalibratedFSCSH

__all__ = [
    "FSCSH",
    "CalibratedFSCSH",
    "load_dataset",
]
