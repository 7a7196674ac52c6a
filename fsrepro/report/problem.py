"""From a table and a user's options to the rows and columns that take part."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fsrepro.reading import find_column
from fsrepro.reading.context import quoted
from fsrepro.report.audit import Flag, audit
from fsrepro.tabular.target import CLASSES_ONLY, Target

_FEWEST_IN_CLASS = 3  # One to hold out, one to validate on, one to learn from.


@dataclass(frozen=True)
class Problem:
    """A classification problem. `left_out` says why each other column is not in `X`."""

    table: pd.DataFrame  # as it was read, with any unlabelled rows
    X: pd.DataFrame
    y: pd.Series
    groups: pd.Series | None
    must_keep: list[str]
    left_out: dict[str, str]
    flags: list[Flag]

    @property
    def class_sizes(self) -> pd.Series:
        """Rows per class, largest first."""
        return (
            self.y.astype(str)
            .value_counts()
            .sort_index()
            .sort_values(ascending=False, kind="stable")
        )


def frame_problem(
    table: pd.DataFrame,
    target: str | int,
    *,
    ignore: Sequence[str] = (),
    keep: Sequence[str] = (),
    group: str | None = None,
) -> Problem:
    """Leave out unlabelled rows, identifiers and leaks. A column in `keep` always takes part."""
    names = table.columns.tolist()
    target, group = find_column(names, target), group and find_column(names, group)
    if group == target:
        raise ValueError(f"Column {target!r} cannot be both the target and the group.")
    left_out = {find_column(names, name): "ignored, as you asked" for name in ignore}
    left_out |= {target: "the target"} | ({group: "the group column"} if group else {})
    must_keep = list(dict.fromkeys(find_column(names, name) for name in keep))
    if clashing := [name for name in must_keep if name in left_out]:
        raise ValueError(f"Column {clashing[0]!r} cannot be kept: it is {left_out[clashing[0]]}.")

    labelled = table.dropna(subset=target)
    y = labelled[target].convert_dtypes() if labelled[target].dtype == float else labelled[target]
    labels = _class_codes(y)
    X = labelled.drop(columns=list(left_out))
    flags = audit(X, labels) if X.shape[1] else []
    for flag in flags:
        if flag.set_aside and flag.column not in must_keep:
            left_out[flag.column] = f"set aside as a likely {flag.kind}: {flag.evidence}"
    X = X.drop(columns=list(left_out), errors="ignore")
    if X.shape[1] == 0:
        reasons = "; ".join(f"{name!r} is {why}" for name, why in left_out.items())
        raise ValueError(f"No column is left to choose from: {reasons}.")
    return Problem(table, X, y, labelled[group] if group else None, must_keep, left_out, flags)


def _class_codes(y: pd.Series) -> np.ndarray:
    if y.empty:
        raise ValueError(f"The target {y.name!r} is empty in every row.")
    try:
        labels = Target.of(y, len(y), CLASSES_ONLY).codes
    except ValueError as error:
        raise ValueError(
            f"The target {y.name!r} must hold classes, such as yes and no, but it has "
            f"{y.nunique():,} different value(s) in {len(y):,} rows: {quoted(y.unique())}. Choose "
            "another column, cut it into classes first, or list it under `nominal` if they are."
        ) from error
    if np.sum(np.bincount(labels) >= _FEWEST_IN_CLASS) < 2:
        raise ValueError(
            f"The target {y.name!r} needs two classes of at least {_FEWEST_IN_CLASS} rows each, "
            "or no score can be trusted."
        )
    return labels
