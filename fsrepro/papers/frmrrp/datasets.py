"""The paper's 21 datasets, as it used them."""

from collections.abc import Iterable
from functools import cache

import pandas as pd
from pandas.api.types import is_numeric_dtype

from fsrepro.datasets import load_dataset
from fsrepro.papers.published import load_published


def dataset_names(wanted: Iterable[str] = ("all",)) -> list[str]:
    """The `wanted` datasets in the order of the paper's Table 4; "all" stands for the 21."""
    known = load_published("frmrrp/table04").index.tolist()
    wanted = {wanted} if isinstance(wanted, str) else set(wanted)
    if not wanted or not wanted <= {*known, "all"}:
        raise ValueError(f'Choose "all" or some of {", ".join(known)}; not {sorted(wanted)}.')
    return [name for name in known if wanted & {name, "all"}]


def load(name: str) -> tuple[pd.DataFrame, pd.Series]:
    """A dataset as the paper used it: complete rows, and every column as a number."""
    X, y = _load(name)
    return X.copy(), y.copy()


@cache
def _load(name: str) -> tuple[pd.DataFrame, pd.Series]:
    X, y = load_dataset(name)
    if name == "coil2000":  # Only the customer subtype has anything like the stated 41 classes.
        X, y = X.drop(columns="MOSTYPE").assign(CARAVAN=y), X["MOSTYPE"].astype(int)
    elif name == "ionosphere":
        X = X.drop(columns="a02")  # Constant; the paper counts 33 attributes.
    complete = X.notna().all(axis=1)
    return X[complete].apply(_as_numbers), y[complete]


def _as_numbers(column: pd.Series) -> pd.Series:
    if isinstance(column.dtype, pd.CategoricalDtype) and not is_numeric_dtype(
        column.cat.categories
    ):
        return column.cat.codes.astype(float)
    return column.astype(float)
