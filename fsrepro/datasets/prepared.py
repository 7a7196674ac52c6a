"""The prepared form of a dataset: its files, its types and the checksum of its values."""

import hashlib
import json
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from fsrepro.datasets.catalog import DatasetInfo
from fsrepro.datasets.drafts import drafts_for

LABEL = "target"
_SUFFIXES = (".csv", ".csv.gz", ".npz")


def find_file(folder: Path, name: str) -> Path | None:
    """Return the folder's copy of a dataset, if it has one."""
    return next((path for end in _SUFFIXES if (path := folder / (name + end)).is_file()), None)


def read_file(path: Path, info: DatasetInfo) -> pd.DataFrame:
    """Read a CSV file with the label last, or an archive of `images` and `glasses`."""
    if path.suffix == ".npz":
        with np.load(path) as arrays:
            return image_table(arrays["images"], arrays["glasses"], info)
    return read_text(path)


def read_text(source: Path | BinaryIO, **options: Any) -> pd.DataFrame:
    """Read delimited text with `?` for missing values, and every number as a float."""
    table = pd.read_csv(source, keep_default_na=False, na_values=["", "?"], **options)
    return table.astype(dict.fromkeys(table.select_dtypes("integer"), float))


def write_file(folder: Path, info: DatasetInfo, X: pd.DataFrame, y: pd.Series) -> Path:
    """Write a dataset so that the file is either whole or absent, and the same on every run."""
    name = f"{info.name}.csv.gz"
    with drafts_for(folder) as drafts:
        pd.concat([X, y], axis=1).to_csv(
            drafts / name,
            index=False,
            float_format=lambda value: repr(float(value)).removesuffix(".0"),
            lineterminator="\n",
            compression={"method": "gzip", "mtime": 0, "compresslevel": 6},
        )
    return folder / name


def image_table(images: np.ndarray, labels: np.ndarray, info: DatasetInfo) -> pd.DataFrame:
    """Flatten images to a row each, with the label last."""
    cells = np.column_stack([images.reshape(len(images), -1), labels])
    return pd.DataFrame(cells, columns=[*info.columns, LABEL])


def verified(
    table: pd.DataFrame, info: DatasetInfo, source: object
) -> tuple[pd.DataFrame, pd.Series]:
    """Return X and y, or raise ValueError if they are not the table that the catalog describes."""
    if table.columns.tolist() != [*info.columns, LABEL]:
        raise ValueError(f"the columns in {source} are not those of {info.name!r}")
    X, y = typed(table, info)
    if checksum(X, y) != info.checksum:
        raise ValueError(f"the values in {source} do not match the checksum of {info.name!r}")
    return X, y


def typed(table: pd.DataFrame, info: DatasetInfo) -> tuple[pd.DataFrame, pd.Series]:
    """Split a table with the label last into X and y, typed alike whatever its source."""
    if info.complete_rows_only:
        table = table.dropna().reset_index(drop=True)
    numeric = table[info.columns].drop(columns=info.nominal).astype("float64").copy()
    nominal = pd.DataFrame({name: _nominal(table[name]) for name in info.nominal}, table.index)
    y = pd.Series(np.asarray(_nominal(table[LABEL])).tolist(), name=LABEL)
    return pd.concat([numeric, nominal], axis=1)[info.columns], y


def _nominal(column: pd.Series) -> pd.Categorical:
    """Sorted levels; codes stay integers even where a NaN made the column float."""
    codes, found = pd.factorize(column, sort=True)
    levels = found.tolist()
    if all(isinstance(level, float) and level.is_integer() for level in levels):
        levels = [int(level) for level in levels]
    return pd.Categorical.from_codes(codes, levels)


def checksum(X: pd.DataFrame, y: pd.Series) -> str:
    """Return the SHA-256 of the names, levels, values and labels, however they were stored."""
    nominal = X.select_dtypes("category")
    levels = {
        name: [c.cat.categories.tolist(), c.cat.codes.tolist()] for name, c in nominal.items()
    }
    digest = hashlib.sha256(json.dumps([X.columns.tolist(), levels, y.tolist()]).encode())
    numbers = X.drop(columns=nominal.columns).to_numpy("float64")
    # NaN and zero each have several bit patterns: adding 0.0 turns -0.0 into 0.0.
    digest.update(np.where(np.isnan(numbers), np.inf, numbers + 0.0).astype("<f8").tobytes())
    return digest.hexdigest()
