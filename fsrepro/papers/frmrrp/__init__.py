"""Goswami et al. (2015): a new measure for feature subsets, searched by a genetic algorithm."""

from fsrepro.papers.frmrrp.datasets import dataset_names, load
from fsrepro.papers.frmrrp.protocol import (
    EXPERIMENTS,
    READINGS,
    STANDARDISED,
    SVM,
    run,
    searches,
    splits,
)
from fsrepro.papers.frmrrp.subsets import all_subsets, fitnesses
