"""Yan, Sarkar, Gebru, Nazmi and Homaifar (2021): density-based feature clustering."""

from fsrepro.papers.sfsdfc.datasets import DATASETS, INFERRED_LABELS, is_discrete, load
from fsrepro.papers.sfsdfc.printed import (
    METHODS,
    accuracy_claims,
    beside_paper,
    misranked,
    readable,
)
from fsrepro.papers.sfsdfc.protocol import ALL_FEATURES, cross_validate
from fsrepro.papers.summaries import by_dataset

__all__ = [
    "ALL_FEATURES",
    "DATASETS",
    "INFERRED_LABELS",
    "METHODS",
    "accuracy_claims",
    "beside_paper",
    "by_dataset",
    "cross_validate",
    "is_discrete",
    "load",
    "misranked",
    "readable",
]
