"""Goswami et al. (2015): a new measure for feature subsets, searched by a genetic algorithm."""

from fsrepro.papers.frmrrp.protocol import (
    ALL_FEATURES,
    STANDARDISED,
    SVM,
    dataset_names,
    load,
    run,
    searches,
    splits,
)
from fsrepro.papers.frmrrp.subsets import all_subsets, fitnesses
from fsrepro.papers.summaries import by_dataset

__all__ = [
    "ALL_FEATURES",
    "STANDARDISED",
    "SVM",
    "all_subsets",
    "by_dataset",
    "dataset_names",
    "fitnesses",
    "load",
    "run",
    "searches",
    "splits",
]
