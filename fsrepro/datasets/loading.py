"""Find a dataset: bundled, in the user's folder, or downloaded once and cached."""

import os
import warnings
from pathlib import Path

import pandas as pd
from platformdirs import user_cache_path

from fsrepro.datasets import prepared
from fsrepro.datasets.catalog import DatasetInfo, dataset_info, dataset_names
from fsrepro.datasets.resources import resource_dir

type Dataset = tuple[pd.DataFrame, pd.Series]


class DatasetUnavailableError(OSError):
    """No source has the dataset. The message names it and the remedy."""


def load_dataset(name: str) -> Dataset:
    """Load one of the papers' datasets.

    The sources, in order: the copies bundled with the package, the folder named by the
    environment variable `FSREPRO_DATA`, and a download from the owner, which is cached.
    `FSREPRO_OFFLINE=1` forbids downloads. Every source must match one checksum of the values.

    Parameters
    ----------
    name : str
        One of `fsrepro.datasets.dataset_names()`, such as "wdbc" or "german_credit".

    Returns
    -------
    X : DataFrame
        Nominal columns have the dtype `category`, the others `float64`. Missing values are NaN.
    y : Series
        The original labels.

    Raises
    ------
    DatasetUnavailableError
        If no source has the dataset.
    ValueError
        If the name is unknown, or a copy holds other values than it should.

    Examples
    --------
    >>> X, y = load_dataset("wine")
    >>> X.shape, y.nunique()
    ((178, 13), 3)
    """
    info = dataset_info(name)
    for folder in (resource_dir("data"), _user_folder(), _download_cache()):
        if folder and (path := prepared.find_file(folder, name)):
            return _read(path, info)
    return _download(info)


def export_datasets(folder: str | Path) -> dict[str, str]:
    """Write every dataset that is not bundled into a folder fit for `FSREPRO_DATA`.

    Parameters
    ----------
    folder : str or Path

    Returns
    -------
    dict
        The reason for each dataset that could not be written. The others are written anyway.
    """
    failures = {}
    for info in map(dataset_info, dataset_names()):
        if not info.built_from:
            try:
                X, y = load_dataset(info.name)
            except (DatasetUnavailableError, ValueError) as error:
                failures[info.name] = str(error)
            else:
                prepared.write_file(Path(folder), info, X, y)
    return failures


def _user_folder() -> Path | None:
    setting = os.environ.get("FSREPRO_DATA")
    return Path(setting).expanduser() if setting else None


def _download_cache() -> Path:
    return user_cache_path("fsrepro") / "datasets"


def _read(path: Path, info: DatasetInfo) -> Dataset:
    try:
        return prepared.verified(prepared.read_file(path, info), info, "the file")
    except Exception as error:  # each decoder has errors of its own
        raise ValueError(f"Cannot use {path}: {error}. Delete or replace that file.") from error


def _download(info: DatasetInfo) -> Dataset:
    if os.environ.get("FSREPRO_OFFLINE", "") not in ("", "0"):
        raise _unavailable(info, "FSREPRO_OFFLINE forbids a download")
    from fsrepro.datasets.downloads import download

    try:
        X, y = download(info)
    except OSError as error:
        raise _unavailable(info, f"the download failed ({error})") from error
    try:
        prepared.write_file(_download_cache(), info, X, y)
    except OSError as error:
        warnings.warn(f"Could not cache {info.name!r}: {error}", stacklevel=3)
    return X, y


def _unavailable(info: DatasetInfo, reason: str) -> DatasetUnavailableError:
    folder = _user_folder()
    looked = f"it is not in {folder} (FSREPRO_DATA)" if folder else "FSREPRO_DATA is not set"
    return DatasetUnavailableError(
        f"Dataset {info.name!r} is unavailable: it is not bundled, {looked}, and {reason}. "
        "Run `fsrepro data --out DIR` on a machine with a network, and set FSREPRO_DATA=DIR here."
    )
