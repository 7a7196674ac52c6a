"""Find the columns that would win for the wrong reason: identifiers, and leaks of the target."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.metrics import recall_score
from sklearn.tree import DecisionTreeClassifier

from fsrepro.evaluation.folds import fair_folds, sample_rows
from fsrepro.measures.information import Information
from fsrepro.measures.ties import best_first
from fsrepro.tabular.identifiers import find_identifiers
from fsrepro.tabular.screening import ScreenedTable
from fsrepro.tabular.table import Table

LEAK = 0.98  # The balanced accuracy from which one column is too good to be true.
_SUSPECT = 0.9
SMALLEST_CLASS = 5  # Smaller classes can be predicted perfectly, or not at all, by luck.
_SHORTLIST = 50


@dataclass(frozen=True)
class Flag:
    """A doubt about a column. Unless `set_aside`, the column still takes part."""

    column: str
    kind: str
    evidence: str
    set_aside: bool


def audit(X: pd.DataFrame, labels: np.ndarray) -> list[Flag]:
    """Return at most one flag per column. `labels` are codes 0, 1, ..."""
    data = ScreenedTable.of(X, labels, task="classification")
    usable, names = data.usable, X.columns[data.positions]
    flags = {
        X.columns[j]: Flag(X.columns[j], "identifier", f"it has {evidence}", set_aside=True)
        for j, evidence in find_identifiers(data.table, X, likely=True).items()
    }
    judged = ~names.isin(flags)
    if judged.any() and np.sum(np.bincount(labels) >= SMALLEST_CLASS) >= 2:
        alone = _scores_alone(usable.take(judged), names[judged], labels)
        leaks = _gap_leaks(X[names[judged]], labels) | {
            name: f"alone, it predicts the target with {score:.0%} balanced accuracy"
            for name, score in alone[alone >= LEAK].items()
        }
        # Where most columns give the class away, the classes are simply far apart.
        few = len(leaks) <= judged.sum() / 2
        flags |= {name: Flag(name, "leak", text, set_aside=few) for name, text in leaks.items()}
        flags |= {flag.column: flag for flag in _far_ahead(alone.drop(leaks, errors="ignore"))}
    return list(flags.values())


def _scores_alone(table: Table, names: pd.Index, labels: np.ndarray) -> pd.Series:
    """The held-out balanced accuracy of a tree on each promising column, best first."""
    sizeable = np.flatnonzero(np.bincount(labels) >= SMALLEST_CLASS)
    rows = sample_rows(np.flatnonzero(np.isin(labels, sizeable)), labels, 5000, seed=0)
    y = labels[rows]
    folds, scores = fair_folds(y, None, seed=0), {}
    for j in best_first(Information(table, labels).relevance)[:_SHORTLIST]:
        column = pd.Series(table.values[rows, j]).rank(method="dense").to_numpy()[:, None]
        leaves = None if table.nominal[j] else 2 * len(sizeable)
        tree = DecisionTreeClassifier(
            max_leaf_nodes=leaves, class_weight="balanced", random_state=0
        )
        guesses = np.empty_like(y)
        for train, test in folds:
            guesses[test] = tree.fit(column[train], y[train]).predict(column[test])
        scores[names[j]] = round(recall_score(y, guesses, average="macro"), 9)
    return pd.Series(scores).sort_values(ascending=False, kind="stable")


def _gap_leaks(X: pd.DataFrame, labels: np.ndarray) -> dict[str, str]:
    """Columns that are filled in for just one class, or for all but one."""
    gaps = X.isna().groupby(labels).sum()
    sizes = np.bincount(labels)[:, None]
    contrast = (gaps / sizes - (gaps.sum() - gaps) / (len(labels) - sizes)).abs()
    telling = (contrast[sizes[:, 0] >= SMALLEST_CLASS] >= LEAK).any()
    return dict.fromkeys(telling.index[telling], "whether it is filled in gives one class away")


def _far_ahead(alone: pd.Series) -> list[Flag]:
    """Up to three strong columns that make under a third of the errors of any other."""
    for count in range(min(3, len(alone) - 1), 0, -1):
        last, following = alone.iloc[count - 1 : count + 1]
        if last >= _SUSPECT and 3 * (1 - last) <= 1 - following:
            text = "alone, it scores {:.0%} balanced accuracy, where the rest reach {:.0%}".format
            ahead = alone.iloc[:count].items()
            return [Flag(name, "leak", text(score, following), False) for name, score in ahead]
    return []
