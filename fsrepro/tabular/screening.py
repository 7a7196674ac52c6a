"""Set aside the columns that would fool any selector, and tame those with many rare levels."""

import re

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from fsrepro.tabular.table import Table

CONSTANT = "constant"
ALL_MISSING = "all missing"
IDENTIFIER = "identifier: a different value in every row"
RARE_NOISE = "many rare levels that predict the class no better than chance"
RARE_UNJUDGED = "too many rare levels to judge without labels"

MAX_LEVELS = 250
_FOLDS = 10
# In binomial standard deviations. Rows of a level predict each other, which doubles the
# variance, so this is about three true ones.
_BEYOND_CHANCE = 4.0
IDENTIFIER_NAME = re.compile(
    r"(?i:(^|[\W_])(id|key)$|^id[\W_]|^(index|idx|row([\W_]?(no|num|number))?|unnamed: \d+)$)"
    r"|[a-z]I[dD]$"
)


def most_levels(n_rows: int) -> int:
    """Levels that `n_rows` can count without memorising: 10 to 32, then one per 100 rows."""
    return int(min(max(10, min(n_rows // 5, 32), n_rows // 100), MAX_LEVELS))


def screen(
    table: Table, labels: np.ndarray | None, names: pd.Index
) -> tuple[Table, dict[int, str]]:
    """The table of usable columns, and why each other position was set aside.

    Every usable column varies, even once its gaps are filled, and has at most 251 levels.
    """
    aside: dict[int, str] = {}
    recoded: dict[int, np.ndarray] = {}
    for position in np.flatnonzero(~(table.high > table.low)).tolist():
        if np.isnan(table.low[position]):
            aside[position] = ALL_MISSING
        elif table.has_gaps[position]:  # All it says is "present or not".
            recoded[position] = np.isnan(table.values[:, position])
        else:
            aside[position] = CONSTANT
    aside.update(dict.fromkeys(_identifiers(table, names), IDENTIFIER))
    for position in np.flatnonzero(table.n_levels > most_levels(table.n_rows)).tolist():
        if position in aside:
            continue
        if labels is None:
            aside[position] = RARE_UNJUDGED
        elif (groups := group_levels(table.values[:, position].astype(int), labels)) is None:
            aside[position] = RARE_NOISE
        else:
            recoded[position] = groups
    usable = np.ones(table.n_columns, dtype=bool)
    usable[list(aside)] = False
    return table.with_levels(recoded).take(usable), aside


def _identifiers(table: Table, names: pd.Index) -> list[int]:
    if table.n_rows < 8:
        return []
    found = np.flatnonzero(table.n_levels == table.n_rows).tolist()
    # Distinct whole numbers may be real measurements, so their name has to agree.
    whole = (table.low % 1 == 0) & (table.high - table.low >= table.n_rows - 1) & ~table.nominal
    for position in np.flatnonzero(whole).tolist():
        if IDENTIFIER_NAME.search(str(names[position])):
            column = table.values[:, position]
            if not (column % 1).any() and len(pd.unique(column)) == table.n_rows:
                found.append(position)
    return found


def group_levels(levels: np.ndarray, labels: np.ndarray) -> np.ndarray | None:
    """Replace each row's level by the class that the level favours in *other* rows.

    No row sees its own label, so rare levels cannot memorise it. Rows whose level is unseen form
    a group of their own. Returns None when the groups predict the class no better than chance.
    """
    n_rows, class_sizes = len(labels), np.bincount(labels)
    shape = (levels.max() + 1, len(class_sizes))
    folds = np.random.default_rng(0).permutation(n_rows) % _FOLDS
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
