"""The paper's three scores for any subset, and all the subsets of a small table."""

from math import sqrt

import numpy as np
import pandas as pd

from fsrepro.measures.design import Association
from fsrepro.measures.information import Information
from fsrepro.measures.subset_fitness import FRMRRPFitness, PairwiseFitness
from fsrepro.tabular.encoding import encode_table
from fsrepro.tabular.target import Target

MAX_ENUMERATED = 20


def fitnesses(
    X: pd.DataFrame, y: pd.Series | np.ndarray, n_bins: int = 10, c: float = 0.8
) -> tuple[PairwiseFitness, PairwiseFitness, FRMRRPFitness]:
    """CFS, mRMR and fRMRRP at the paper's settings. Each scores rows of a boolean array."""
    table, target = encode_table(X, []), Target.of(y, len(X), "classification")
    information = Information(table, target.codes, n_bins, "uniform")
    proposed = FRMRRPFitness(information, Association(table, None), 0.75, 0.25, c, sqrt)
    return PairwiseFitness(information, "cfs"), PairwiseFitness(information, "mrmr"), proposed


def all_subsets(n_columns: int) -> np.ndarray:
    """Every non-empty subset, as a row of a boolean array."""
    if n_columns > MAX_ENUMERATED:
        raise ValueError(
            f"{n_columns} columns have too many subsets; the limit is {MAX_ENUMERATED}."
        )
    return (np.arange(1, 2**n_columns)[:, None] >> np.arange(n_columns) & 1).astype(bool)
