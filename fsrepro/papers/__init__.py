"""Per paper: how its datasets are prepared, its protocol, its readings and its printed values."""

from fsrepro.papers.experiments import PAPERS, rerun

__all__ = ["PAPERS", "rerun"]
