"""Set aside the columns that would fool any selector, and tame those with many rare levels."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from fsrepro.tabular.copies import row_groups
from fsrepro.tabular.encoding import EncodedTable, encode_table
from fsrepro.tabular.frames import as_table_like, check_row_order, column_names
from fsrepro.tabular.identifiers import find_identifiers
from fsrepro.tabular.table import Table
from fsrepro.tabular.target import Target

CONSTANT = "constant"
ALL_MISSING = "all missing"
RARE_NOISE = "many rare levels that predict the target no better than chance"
RARE_UNLABELLED = "too many rare levels to judge without labels"

MAX_LEVELS = 250
_FOLDS = 10
# In binomial standard deviations. Rows of a level predict each other, which doubles the
# variance, so this is about three true ones.
_BEYOND_CHANCE = 4.0


@dataclass(frozen=True)
class ScreenedTable(EncodedTable):
    """A user's table and target, encoded and screened once.

    Every usable column varies, even once its missing values are filled, and has at most 251 levels.
    """

    target: Target
    usable: Table
    positions: np.ndarray  # Where each usable column stands among the user's.
    set_aside: dict[int, str]  # Why each other position is not usable.
    row_groups: Callable[[], np.ndarray | None]  # Found once, if anyone asks.

    @classmethod
    def of(
        cls,
        X: Any,
        y: Any,
        categorical_features: Any = None,
        task: str = "auto",
        groups: Any = None,
    ) -> ScreenedTable:
        """`X` may be screened already, and `y` a `Target`. `task` is as in `Target.of`."""
        if isinstance(X, ScreenedTable):
            return X
        X = as_table_like(X)
        table = encode_table(X, categorical_features)
        if table.n_rows == 1:
            raise ValueError("X has 1 sample: columns cannot be judged on a single row.")
        check_row_order(X, y, "y")
        target = y if isinstance(y, Target) else Target.of(y, table.n_rows, task)
        joined = cache(partial(row_groups, table, X, groups))
        set_aside, recoded = _screen(table, target.codes, X, joined)
        usable = np.ones(table.n_columns, dtype=bool)
        usable[list(set_aside)] = False
        screened = table.with_levels(recoded).take(usable)
        return cls(X, table, target, screened, usable.nonzero()[0], set_aside, joined)

    @property
    def recoded(self) -> np.ndarray:
        """Which usable columns had so many levels that they now hold a favoured class instead."""
        return self.table.n_levels[self.positions] > most_levels(self.table.n_rows)

    @property
    def names(self) -> pd.Index:
        """The user's name for every column."""
        return column_names(self.original)


def most_levels(n_rows: int) -> int:
    """Levels that `n_rows` can count without memorising: 10 to 32, then one per 100 rows."""
    return int(min(max(10, min(n_rows // 5, 32), n_rows // 100), MAX_LEVELS))


def _screen(table: Table, labels: np.ndarray, X: Any, groups: Callable) -> tuple[dict, dict]:
    """Why some columns are set aside, and the levels that stand for some others."""
    aside: dict[int, str] = {}
    recoded: dict[int, np.ndarray] = {}
    for position in np.flatnonzero(~(table.high > table.low)).tolist():
        if np.isnan(table.low[position]):
            aside[position] = ALL_MISSING
        elif table.has_missing[position]:  # All it says is "present or not".
            recoded[position] = np.isnan(table.values[:, position])
        else:
            aside[position] = CONSTANT
    aside |= {j: f"identifier: {why}" for j, why in find_identifiers(table, X).items()}
    for position in np.flatnonzero(table.n_levels > most_levels(table.n_rows)).tolist():
        if position in aside or len(labels) == 0:
            aside.setdefault(position, RARE_UNLABELLED)
            continue
        favoured = group_levels(table.values[:, position].astype(int), labels, groups())
        if favoured is None:
            aside[position] = RARE_NOISE
        else:
            recoded[position] = favoured
    return aside, recoded


def group_levels(
    levels: np.ndarray, labels: np.ndarray, groups: np.ndarray | None = None
) -> np.ndarray | None:
    """Replace each row's level by the class that the level favours in *other* rows.

    No row sees its own label, or its group's, so rare levels cannot memorise it. Unseen levels get
    a code of their own. Returns None when the result predicts the class no better than chance.
    """
    n_rows, class_sizes = len(labels), np.bincount(labels)
    shape = (levels.max() + 1, len(class_sizes))
    folds = np.random.default_rng(0).permutation(n_rows) % _FOLDS
    folds = folds if groups is None else folds[groups]
    guesses = np.empty(n_rows, dtype=np.intp)
    for fold in range(_FOLDS):
        held = folds == fold
        lift = csr_array((1 / class_sizes[labels[~held]], (levels[~held], labels[~held])), shape)
        lift.data = lift.data.round(12)
        favoured = np.where(np.diff(lift.indptr) > 0, lift.argmax(axis=1), -1)
        guesses[held] = favoured[levels[held]]
    chance = class_sizes[guesses[guesses >= 0]] / n_rows
    hits = labels[guesses >= 0] == guesses[guesses >= 0]
    if (hits - chance).sum() <= _BEYOND_CHANCE * np.sqrt((chance * (1 - chance)).sum()):
        return None
    return np.minimum(guesses, MAX_LEVELS - 1)
