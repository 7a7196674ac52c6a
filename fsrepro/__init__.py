"""Feature selection for mixed-type tables, and three papers reproduced with it."""

from fsrepro.comparison import compare
from fsrepro.datasets import load_dataset
from fsrepro.reading import read_table
from fsrepro.search.selector_cv import SelectorCV
from fsrepro.selectors.cfs import CFS
from fsrepro.selectors.fisher import FisherScore
from fsrepro.selectors.frmrrp import FRMRRP
from fsrepro.selectors.fscsh import FSCSH, CalibratedFSCSH
from fsrepro.selectors.fuzzy_rough import FuzzyRoughEntropy
from fsrepro.selectors.laplacian import LaplacianScore
from fsrepro.selectors.mrmr import MIFS, MRMR
from fsrepro.selectors.relieff import ReliefF
from fsrepro.selectors.rfs import RFS
from fsrepro.selectors.sfsdfc import SFSDFC

__all__ = [
    "CFS",
    "FRMRRP",
    "FSCSH",
    "MIFS",
    "MRMR",
    "RFS",
    "SFSDFC",
    "CalibratedFSCSH",
    "FisherScore",
    "FuzzyRoughEntropy",
    "LaplacianScore",
    "ReliefF",
    "SelectorCV",
    "compare",
    "load_dataset",
    "read_table",
]
