"""SFSDFC's two distances between columns. Both run from 0 (copies) to 1 (unrelated).

Called with rows and columns, each gives a fresh block of the distance matrix. Its `work` lists the
values multiplied or counted for each block so far.
"""

import numpy as np

from fsrepro.jit import kernel
from fsrepro.measures.design import Covariance, Design
from fsrepro.measures.information import Information
from fsrepro.tabular.table import Table

type Columns = slice | np.ndarray
_ROUNDING = 1e-11  # Copies come out this close, and roots of the distance would magnify it.


class CompressionDistance:
    """MICI / (Var j + Var k) of min-max scaled numeric columns (SFSDFC, Eq. 1)."""

    def __init__(self, table: Table, n_jobs: int | None = None) -> None:
        self.n_columns = table.n_columns
        self._covariance = Covariance(Design(table), n_jobs)
        self.work = self._covariance.multiplications

    def __call__(self, rows: Columns, columns: Columns) -> np.ndarray:
        block, variance = self._covariance.block(rows, columns), self._covariance.variance
        _compress(block, variance[rows], variance[columns])
        return block


@kernel
def _compress(block: np.ndarray, down: np.ndarray, across: np.ndarray) -> None:
    for j in range(len(down)):
        row, own = block[j], down[j]
        for k in range(len(across)):
            excess = own - across[k]
            distance = 1 - np.sqrt(excess * excess + 4 * row[k] * row[k]) / (own + across[k])
            row[k] = distance if distance > _ROUNDING else 0.0


class UncertaintyDistance:
    """1 - symmetric uncertainty of discrete columns (SFSDFC, Eq. 2)."""

    def __init__(self, information: Information, n_rows: int) -> None:
        self.n_columns, self._n_rows, self._information = information.n_columns, n_rows, information
        self.work: list[int] = []

    def __call__(self, rows: Columns, columns: Columns) -> np.ndarray:
        every = np.arange(self.n_columns)
        block = 1 - self._information.uncertainty(every[rows], every[columns])
        self.work.append(block.size * self._n_rows)
        return np.where(block > _ROUNDING, block, 0.0)


type ColumnDistance = CompressionDistance | UncertaintyDistance
