"""Find a dataset in one of its sources."""

import os
from pathlib import Path

import pandas as pd

from fsrepro.datasets import prepared
from fsrepro.datasets.catalog import dataset_info


class DatasetUnavailableError(OSError):
    """No source has the dataset."""


def load_dataset(name: str) -> tuple[pd.DataFrame, pd.Series]:
    """Return a dataset's columns and labels."""
    info = dataset_info(name)
    folder = os.environ.get("FSREPRO_DATA")
    if not folder or not (path := prepared.find_file(Path(folder), name)):
        raise DatasetUnavailableError(f"Dataset {name!r} is unavailable. Set FSREPRO_DATA.")
    return prepared.typed(prepared.read_file(path, info), info)
