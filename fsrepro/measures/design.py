"""A table as a matrix for linear algebra, and the covariances of that matrix."""

import numpy as np

from fsrepro.tabular.table import Table
from fsrepro.threads import CACHE_CELLS, spans, thread_each, thread_map

_WIDEST_HELD = 1500  # Covariances of a wider design are computed block by block.


class Design:
    """Numeric columns scaled to [0, 1], and a 0/1 indicator for each nominal level.

    Column j of the table becomes design columns `starts[j]` to `starts[j] + widths[j]`.
    """

    def __init__(self, table: Table) -> None:
        self.table = table
        self.widths = np.maximum(table.n_levels, 1)
        self.starts = np.cumsum(self.widths) - self.widths
        self.width = int(self.widths.sum())
        self.is_indicator = np.repeat(table.nominal, self.widths)

    def rows(self, span: slice = slice(None)) -> np.ndarray:
        """A fresh block of the matrix."""
        scaled, nominal = self.table.scaled(span), self.table.nominal
        if not nominal.any():
            return scaled
        block = np.zeros((len(scaled), self.width), order="F")
        block[:, self.starts[~nominal]] = scaled[:, ~nominal]
        ones = scaled[:, nominal].astype(np.intp) + self.starts[nominal]
        np.put_along_axis(block, ones, 1.0, axis=1)
        return block

    def row_spans(self, at_least: int) -> list[slice]:
        """Blocks of rows to work on at a time."""
        return spans(self.table.n_rows, max(at_least, CACHE_CELLS // self.width))

    def matrix(self, n_jobs: int | None = None) -> np.ndarray:
        """The whole matrix, row by row in memory."""
        matrix = np.empty((self.table.n_rows, self.width))
        thread_each(lambda s: np.copyto(matrix[s], self.rows(s)), self.row_spans(16), n_jobs)
        return matrix

    def per_column(self, values: np.ndarray, axis: int = 0) -> np.ndarray:
        """Sum values per design column into values per table column."""
        if self.width == self.table.n_columns:
            return values
        return np.add.reduceat(values, self.starts, axis=axis)


class Covariance:
    """Covariances of a design's columns. A wide design's full matrix is never held."""

    def __init__(self, design: Design, n_jobs: int | None = None) -> None:
        n_rows = design.table.n_rows
        self._whole: np.ndarray | None = None
        self.multiplications: list[int] = []  # Of each matrix product so far, in any thread.
        if design.width > _WIDEST_HELD:
            matrix = design.matrix(n_jobs)
            self.mean = matrix.mean(axis=0)
            matrix -= self.mean
            matrix /= np.sqrt(n_rows)
            self._centred = matrix
            self.variance = np.einsum("ij,ij->j", matrix, matrix)
            return

        def moments(span: slice) -> tuple[np.ndarray, np.ndarray]:
            block = design.rows(span)
            return block.sum(axis=0), self._product(block, block)

        sums, products = np.zeros(design.width), np.zeros((design.width, design.width))
        for block_sums, block_products in thread_map(moments, design.row_spans(2048), n_jobs):
            sums += block_sums
            products += block_products
        self.mean = sums / n_rows
        self._whole = products / n_rows - np.outer(self.mean, self.mean)
        self.variance = self._whole.diagonal().copy()

    def block(self, rows: slice | np.ndarray, columns: slice | np.ndarray) -> np.ndarray:
        """A fresh block of the covariance matrix."""
        if self._whole is None:
            return self._product(self._centred[:, rows], self._centred[:, columns])
        return np.array(self._whole[rows][:, columns], order="C")

    def _product(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        self.multiplications.append(left.size * right.shape[1])
        return left.T @ right


class Association:
    """|r| of two numeric columns, Cramér's V of two nominal ones, else the correlation ratio.

    All three are the norm of one block of covariances, once each design column is weighted.
    A column's rare levels count as its commonest. Cramér's V weighs all levels alike, so one row
    missing in two unrelated yes/no columns would otherwise lift it from 0 to 0.71.
    """

    def __init__(self, table: Table, n_jobs: int | None = None) -> None:
        self._design = Design(_without_rare_levels(table))
        self._covariance = Covariance(self._design, n_jobs)
        self._weights = 1 / np.where(
            self._design.is_indicator, self._covariance.mean, self._covariance.variance
        )
        self._freedom = np.maximum(self._design.widths - 1, 1)

    def squared(self, rows: slice, columns: slice) -> np.ndarray:
        """Squared associations between two runs of the table's columns."""
        design = self._design
        down, across = (
            slice(design.starts[s.start], design.starts[s.stop - 1] + design.widths[s.stop - 1])
            for s in (rows, columns)
        )
        block = self._covariance.block(down, across)
        block *= block
        block *= self._weights[down, None]
        block *= self._weights[across]
        if design.width == design.table.n_columns:
            return block
        block = np.add.reduceat(block, design.starts[rows] - down.start, axis=0)
        block = np.add.reduceat(block, design.starts[columns] - across.start, axis=1)
        return block / np.minimum(self._freedom[rows, None], self._freedom[columns])


def _without_rare_levels(table: Table) -> Table:
    """Rare is under a tenth as frequent as the commonest level. The runner-up never is."""
    recoded = {}
    for column in np.flatnonzero(table.n_levels > 2).tolist():
        codes = table.values[:, column].astype(np.intp)
        counts = np.bincount(codes)
        if (rare := counts < min(np.sort(counts)[-2], counts.max() / 10)).any():
            recoded[column] = np.where(rare[codes], counts.argmax(), codes)
    return table.with_levels(recoded)
