"""The user's own table: pandas, polars or pyarrow frames, arrays and lists."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.utils.validation import column_or_1d


def is_frame(X: Any) -> bool:
    """Whether `X` is a table with named columns."""
    return isinstance(X, pd.DataFrame) or isinstance(_wrapped(X), nw.DataFrame)


def _wrapped(X: Any) -> Any:
    """narwhals' view of `X`, or else `X`. It is slow to learn that an array is no frame."""
    if isinstance(X, np.ndarray):
        return X
    return nw.from_native(X, pass_through=True, allow_series=True)


def as_table_like(X: Any) -> pd.DataFrame | np.ndarray:
    """`X` as a pandas frame or a 2-D array, with its values untouched."""
    if isinstance(X, pd.DataFrame):
        return X
    if issparse(X):
        raise TypeError("Sparse input is not supported. Convert it with X.toarray().")
    frame = _wrapped(X)
    if isinstance(frame, nw.LazyFrame):
        raise TypeError("X is a lazy frame. Collect it first.")
    if isinstance(frame, nw.DataFrame):  # `to_pandas` would need pyarrow.
        return pd.DataFrame({each.name: _from_narwhals(each) for each in frame.iter_columns()})
    array = np.asarray(X)
    if array.dtype.kind in "US" and not isinstance(X, np.ndarray):
        array = np.asarray(X, dtype=object)  # Lists mixing text and numbers keep their numbers.
    if np.ma.isMaskedArray(X):
        array = array.astype(float if array.dtype.kind in "iuf" else object)
        array[np.ma.getmaskarray(X)] = np.nan
    if array.ndim != 2:
        raise ValueError(
            f"X must be a table of rows and columns, but it has {array.ndim} dimension(s). "
            "Reshape your data, with X.reshape(-1, 1) if it is a single column."
        )
    return array


def as_column(values: Any) -> pd.Series:
    """A series, list, array or one-column table as a pandas series."""
    if isinstance(values, pd.Series):
        return values
    if isinstance(series := _wrapped(values), nw.Series):
        return _from_narwhals(series)
    if is_frame(values) and values.shape[1] == 1:
        return pd.DataFrame(as_table_like(values)).iloc[:, 0]
    if isinstance(values, pd.api.extensions.ExtensionArray):
        return pd.Series(values)
    # As objects, a NaN in a list of text stays missing and does not become "nan".
    array = np.asarray(values, dtype=object if isinstance(values, list | tuple) else None)
    column = pd.Series(array if array.ndim == 1 else column_or_1d(array, warn=True), copy=False)
    return column.infer_objects() if array.dtype == object else column


def _from_narwhals(column: Any) -> pd.Series:
    if column.dtype.is_nested() or (column.dtype.is_integer() and column.null_count()):
        return pd.Series(column.to_list(), dtype=object)  # numpy would round or reshape these.
    if column.dtype in (nw.Categorical, nw.Enum):
        return pd.Series(column.to_list(), dtype="category")
    return pd.Series(column.to_numpy())


def column_names(X: pd.DataFrame | np.ndarray) -> pd.Index:
    """The user's own name for each column: its label, or else its position."""
    return X.columns if isinstance(X, pd.DataFrame) else pd.RangeIndex(X.shape[1])


def distinct_names(names: Iterable[Any]) -> list[str]:
    """The names as text, with a repeat as `name (2)`, or the next number that is free."""
    texts = list(map(str, names))
    taken, seen, distinct = set(texts), Counter[str](), []
    for text in texts:
        seen[text] += 1
        while seen[text] > 1 and f"{text} ({seen[text]})" in taken:
            seen[text] += 1
        distinct.append(text if seen[text] == 1 else f"{text} ({seen[text]})")
    return distinct


def with_distinct_names(X: pd.DataFrame) -> pd.DataFrame:
    """`X` under names that scikit-learn accepts: distinct, and all text or none."""
    if X.columns.is_unique and X.columns.inferred_type not in ("mixed", "mixed-integer"):
        return X
    return X.set_axis(distinct_names(X.columns), axis=1)


def take_by_name(X: Any, names: pd.Index, kept: np.ndarray) -> Any:
    """The columns of the frame `X` that are called `names[kept]`, in that order."""
    frame = X if isinstance(X, pd.DataFrame) else nw.from_native(X, eager_only=True)
    given, positions = list(frame.columns), np.flatnonzero(kept).tolist()
    if not names.equals(pd.Index(given)):
        before, now = _places(names), _places(given)
        wanted = names[kept].tolist()
        if missing := [name for name in wanted if name not in now]:
            more = f" and {len(missing) - 20} more" * (len(missing) > 20)
            raise ValueError(f"X lacks the kept column {', '.join(map(repr, missing[:20]))}{more}.")
        for name in wanted:
            if len(now[name]) != len(before[name]):
                raise ValueError(
                    f"X has {len(now[name])} column(s) called {name!r}, but the table given to fit "
                    f"had {len(before[name])}, so it is unclear which to keep."
                )
        pairs = zip(wanted, positions, strict=True)
        positions = [now[name][before[name].index(position)] for name, position in pairs]
    return X.iloc[:, positions] if frame is X else frame[:, positions].to_native()


def _places(names: Iterable[Any]) -> dict[Any, list[int]]:
    places: dict[Any, list[int]] = {}
    for position, name in enumerate(names):
        places.setdefault(name, []).append(position)
    return places


def check_row_order(X: Any, other: Any, name: str) -> None:
    """Rows pair by position, so refuse pandas objects whose indexes say that they do not."""
    if not (isinstance(X, pd.DataFrame) and isinstance(other, pd.Series | pd.DataFrame)):
        return
    ours, theirs = X.index, other.index
    if len(ours) != len(theirs) or ours.equals(theirs) or ours.nlevels != theirs.nlevels:
        return
    if ours.isin(theirs).all() and theirs.isin(ours).all():
        raise ValueError(
            f"X and {name} have the same index in different orders. Pass {name}.loc[X.index] to "
            f"pair the rows by index, or {name}.to_numpy() to pair them by position."
        )
