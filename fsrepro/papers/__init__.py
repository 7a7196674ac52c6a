"""Per paper: how its datasets are prepared, its protocol, its readings and its printed values."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fsrepro.papers.experiments import rerun

PAPERS = {"sfsdfc": "SFSDFC", "fscsh": "FS-CSH", "frmrrp": "fRMRRP"}  # By folder.


def __getattr__(name: str) -> Any:
    """Import `rerun` on first use: listing the notebooks should not wait for scikit-learn."""
    if name != "rerun":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from fsrepro.papers.experiments import rerun

    return rerun
