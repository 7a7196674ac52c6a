"""The papers' printed tables."""

from typing import Any

import pandas as pd

from fsrepro.datasets.resources import resource_dir


def load_published(name: str, **options: Any) -> pd.DataFrame:
    """Return data/published/<name>.csv, such as "sfsdfc/table02", indexed by its first column.

    The values are as printed, misprints included. `options` go to `pandas.read_csv`.
    """
    path = resource_dir("data") / "published" / f"{name}.csv"
    return pd.read_csv(path, **{"index_col": 0, **options})
