"""Check the user's options. A bad one is always a ValueError that starts with its name."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from functools import partial
from numbers import Integral, Real
from typing import Any, dataclass_transform

import numpy as np
import pandas as pd
from pandas.api import types


class TooLargeError(ValueError):
    """The input is past a stated limit. The message names the remedy.

    Examples
    --------
    >>> from fsrepro import TooLargeError
    >>> issubclass(TooLargeError, ValueError)
    True
    """


def check_choice(value: Any, name: str, choices: Sequence[str]) -> None:
    """Refuse an option that is not one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")


def check_number(
    value: Any, name: str, low: float, high: float = np.inf, *, whole: bool = False
) -> None:
    """Refuse an option that is not a finite number from `low` to `high`."""
    is_number = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
    if not (is_number and low <= value <= high and value < np.inf):
        bounds = f"of at least {low}" if high == np.inf else f"from {low} to {high}"
        raise ValueError(f"{name} must be a {'whole ' * whole}number {bounds}, not {value!r}.")


def number(default: Any, low: float, high: float = np.inf, *, whole: bool = False) -> Any:
    """Declare an option that `check_declared` holds to `check_number`."""
    check = partial(check_number, low=low, high=high, whole=whole)
    return field(default=default, metadata={"check": check})


def choice(*choices: str) -> Any:
    """Declare an option that `check_declared` holds to `choices`. The first is the default."""
    return field(default=choices[0], metadata={"check": partial(check_choice, choices=choices)})


@dataclass_transform(kw_only_default=True, eq_default=False)
def with_options[Class](cls: type[Class]) -> type[Class]:
    """Give an estimator scikit-learn's constructor: a keyword for each field, its bases' too."""
    return dataclass(kw_only=True, eq=False, repr=False)(cls)


def check_declared(estimator: Any) -> None:
    """Refuse an option outside its `number` or `choice`. None passes where its type allows."""
    for option in fields(estimator):
        value = getattr(estimator, option.name, None)
        if option.metadata and not (value is None and isinstance(None, option.type)):  # type: ignore[arg-type]
            option.metadata["check"](value, option.name)


def size_as_count(size: Any, n_columns: int, name: str = "A size") -> int:
    """Turn a count, or a share up to 1.0, into a count from 1 to the table's width."""
    if types.is_integer(size) and size >= 1:
        return min(int(size), n_columns)
    if types.is_float(size) and 0 < size <= 1:
        return max(1, int(size * n_columns + 1e-9))
    raise ValueError(f"{name} must be a count, or a share up to 1.0, not {size!r}.")


def column_mask(declared: Any, names: pd.Index, option: str) -> np.ndarray:
    """Read an `option` that gives columns as names, positions or a mask."""
    mask = np.zeros(len(names), dtype=bool)
    if declared is None:
        return mask
    entries = list(declared) if types.is_list_like(declared) else [declared]
    if entries and all(map(types.is_bool, entries)):
        if len(entries) != len(names):
            raise ValueError(
                f"{option} is a mask of {len(entries)} entries, but X has {len(names)} columns."
            )
        return np.array(entries, dtype=bool)
    for entry in entries:
        if types.is_integer(entry):
            if not -len(names) <= entry < len(names):
                raise ValueError(
                    f"{option} holds position {entry}, but X has {len(names)} columns."
                )
            mask[entry] = True
        elif entry in names:
            mask[names.get_loc(entry)] = True
        else:
            near = get_close_matches(str(entry), list(map(str, names)))
            hint = f" Near names: {', '.join(near)}." if near else ""
            raise ValueError(f"{option} names {entry!r}, which X lacks.{hint}")
    return mask
