"""Yan, Sarkar, Gebru, Nazmi and Homaifar (2021): density-based feature clustering."""

from fsrepro.papers.sfsdfc.datasets import DATASETS, INFERRED_LABELS, is_discrete, load
from fsrepro.papers.sfsdfc.printed import beside_paper, mean_ranks, misranked, readable
from fsrepro.papers.sfsdfc.protocol import (
    EXPERIMENTS,
    METHODS,
    READINGS,
    RIVALS,
    cross_validate,
    proposed,
)
