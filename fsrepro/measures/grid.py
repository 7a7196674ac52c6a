"""A table in whole numbers, so that sums of differences are exact in any order, on any machine."""

import numpy as np

from fsrepro.tabular.table import Table
from fsrepro.threads import CACHE_CELLS, spans, thread_each

FINEST_UNIT = 2**23  # Leaves room in 32 bits for a nominal column's codes.


def on_grid(table: Table, unit: int, lanes: int, n_jobs: int | None = None) -> np.ndarray:
    """(rows, columns) int32, where `unit` is a numeric column's range and a step between levels.

    Zero columns pad the width to a multiple of `lanes`, so that vector loops have no tail.
    """
    grid = np.zeros((table.n_rows, -(-table.n_columns // lanes) * lanes), dtype=np.int32)

    def fill(span: slice) -> None:
        block = table.scaled(span)
        block *= unit
        block += 0.5
        grid[span, : table.n_columns] = block

    thread_each(fill, spans(table.n_rows, max(16, CACHE_CELLS // table.n_columns)), n_jobs)
    return grid
