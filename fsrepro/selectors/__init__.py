"""The selection methods. One listed here is exported, compared and held to the shared tests."""

from fsrepro.selectors.cfs import CFS
from fsrepro.selectors.fcbf import FCBF
from fsrepro.selectors.fisher import FisherScore
from fsrepro.selectors.frmrrp import FRMRRP
from fsrepro.selectors.fscsh import FSCSH, CalibratedFSCSH
from fsrepro.selectors.fuzzy_rough import FuzzyRoughEntropy
from fsrepro.selectors.jmi import CMIM, DISR, JMI
from fsrepro.selectors.laplacian import LaplacianScore
from fsrepro.selectors.mrmr import MIFS, MRMR
from fsrepro.selectors.relieff import ReliefF
from fsrepro.selectors.rfs import RFS
from fsrepro.selectors.sfsdfc import SFSDFC

__all__ = [  # noqa: RUF022 (the papers' methods come first)
    "SFSDFC",
    "FSCSH",
    "CalibratedFSCSH",
    "FRMRRP",
    "MRMR",
    "MIFS",
    "JMI",
    "CMIM",
    "DISR",
    "CFS",
    "FCBF",
    "ReliefF",
    "RFS",
    "FuzzyRoughEntropy",
    "FisherScore",
    "LaplacianScore",
]
SELECTORS = {name: globals()[name] for name in __all__}
