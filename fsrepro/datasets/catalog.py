"""What is known about each dataset, read from `data/catalog.toml`."""

import difflib
import functools
import tomllib
from dataclasses import dataclass, field

from fsrepro.datasets.resources import resource_dir


@dataclass(frozen=True)
class DatasetInfo:
    """One entry of the catalog.

    Attributes
    ----------
    name, title : str
        The name that `load_dataset` takes, and the owner's title.
    rows, classes : int
    label : str
        What `y` means.
    credit, origin, licence : str
        Who made the data, where they published it, and on what terms.
    checksum : str
        The SHA-256 of the loaded values.
    columns, nominal : list of str
        The columns of `X`, and those that are categories.
    complete_rows_only : bool
        Whether rows with a missing value are dropped.
    built_from : str
        The package that the bundled copy comes from. Empty for a download.
    download : dict
        Where the owner keeps the files, and how to read them. Empty for a bundled dataset.
    note : str
    """

    name: str
    title: str
    rows: int
    classes: int
    label: str
    credit: str
    origin: str
    licence: str
    checksum: str
    columns: list[str] = field(repr=False)
    nominal: list[str] = field(default_factory=list, repr=False)
    complete_rows_only: bool = False
    built_from: str = ""
    download: dict = field(default_factory=dict, repr=False)
    note: str = ""


@functools.cache
def _catalog() -> dict[str, DatasetInfo]:
    entries = tomllib.loads((resource_dir("data") / "catalog.toml").read_text(encoding="utf-8"))
    for entry in entries.values():
        if "grid" in entry:
            side = range(entry.pop("grid"))
            entry["columns"] = [f"pixel_{row}_{column}" for row in side for column in side]
    return {name: DatasetInfo(name, **entry) for name, entry in entries.items()}


def dataset_names() -> list[str]:
    """Return the names that `load_dataset` accepts.

    Examples
    --------
    >>> dataset_names()[:2]
    ['arrhythmia', 'autos']
    """
    return list(_catalog())


def dataset_info(name: str) -> DatasetInfo:
    """Return a dataset's title, shape, credit and licence, without loading it.

    Parameters
    ----------
    name : str
        One of `dataset_names()`.

    Returns
    -------
    DatasetInfo

    Examples
    --------
    >>> dataset_info("wine").rows
    178
    """
    if name in _catalog():
        return _catalog()[name]
    typed = str(name).lower()
    near = [known for known, info in _catalog().items() if typed in f"{known} {info.title}".lower()]
    near += difflib.get_close_matches(typed, set(_catalog()) - set(near))
    hint = f"Did you mean {', '.join(near)}?" if near else f"Choose from {', '.join(_catalog())}."
    raise ValueError(f"There is no dataset named {name!r}. {hint}")
