"""Find the columns that would win for the wrong reason: identifiers, and leaks of the target.

Only the target in disguise is set aside. A column that is merely too good may be real, so it is
flagged and takes part.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn.tree import DecisionTreeClassifier

from fsrepro.evaluation.folds import sample_rows
from fsrepro.measures.information import Information
from fsrepro.measures.ties import best_first
from fsrepro.tabular.identifiers import find_identifiers
from fsrepro.tabular.screening import ScreenedTable

IDENTIFIER, LEAK = "identifier", "leak"
SMALLEST_CLASS = 5  # Smaller classes can be predicted perfectly, or not at all, by luck.
_TOO_GOOD, _STRONG = 0.98, 0.9
_FEWEST_ROWS, _MOST_ROWS, _SHORTLIST = 20, 5000, 20
_BEYOND_CHANCE = 9.0  # In nats, for one column: about one in ten thousand.


@dataclass(frozen=True)
class Flag:
    """A warning about a column. Unless `set_aside`, the column still takes part."""

    column: str
    kind: str
    evidence: str
    set_aside: bool


def audit(data: ScreenedTable, units: np.ndarray | None) -> list[Flag]:
    """Return at most one flag per column. Rows with one code in `units` are one observation."""
    names, target = data.names, data.target
    identifiers = find_identifiers(data.table, data.original, likely=True)
    rows = sample_rows(np.arange(len(target.codes)), target.codes, _MOST_ROWS, seed=0)
    if not target.is_numeric:
        rows = rows[np.bincount(target.codes)[target.codes[rows]] >= SMALLEST_CLASS]
    disguised: dict[int, str] = {}
    doubtful: dict[int, str] = {}
    if len(rows) >= _FEWEST_ROWS and np.ptp(target.codes[rows]) > 0:
        sample = _Sample(data, rows, units, skipped=set(identifiers))
        alone = sample.scores_alone()
        if target.is_numeric:
            disguised, wording = sample.rescalings(alone.index), "an R² of {:.2f} by rank"
        else:
            (disguised, doubtful), wording = sample.recodings(), "{:.1%} balanced accuracy"
        for j, score in _too_good(alone.drop(list(disguised), errors="ignore")).items():
            if score >= _TOO_GOOD and not target.is_numeric and _is_date(data, j):
                disguised[j] = "the classes follow one another in time"
            else:
                doubtful[j] = f"alone, it predicts the target with {wording.format(score)}"
    # Where most columns give the target away, the classes are simply far apart.
    few = len(disguised) < data.table.n_columns - len(identifiers)
    few &= len(disguised) <= max(len(names) / 2, 1 + target.codes.max())
    flags = {j: Flag(names[j], LEAK, why, False) for j, why in doubtful.items()}
    flags |= {j: Flag(names[j], LEAK, why, bool(few)) for j, why in disguised.items()}
    flags |= {j: Flag(names[j], IDENTIFIER, f"it has {w}", True) for j, w in identifiers.items()}
    return [flags[j] for j in sorted(flags)]


def _is_date(data: ScreenedTable, j: int) -> bool:
    return data.frame.dtypes.iloc[j].kind == "M"


def _too_good(alone: pd.Series) -> pd.Series:
    """The near-perfect columns, and up to three that make under a third of any other's errors."""
    for count in range(min(3, len(alone) - 1), 0, -1):
        last, following = alone.iloc[count - 1 : count + 1]
        if last >= _STRONG and 3 * (1 - last) <= 1 - following < 1 and following < _TOO_GOOD:
            return alone.iloc[:count]
    return alone[alone >= _TOO_GOOD]


class _Tally(NamedTuple):
    """The pairs of a value and a class that occur in a column, by rising value."""

    labels: np.ndarray
    counts: np.ndarray
    purity: float  # the share of the rows that are in their value's commonest class
    repeats: bool  # whether the values recur as codes do

    @classmethod
    def of(cls, column: np.ndarray, labels: np.ndarray) -> _Tally:
        known, n_classes = ~np.isnan(column), labels.max() + 1
        distinct, levels = np.unique(column[known], return_inverse=True)
        pairs, counts = np.unique(levels * n_classes + labels[known], return_counts=True)
        most = np.zeros(len(distinct))
        np.maximum.at(most, pairs // n_classes, counts)
        purity = most.sum() / max(len(levels), 1)
        return cls(pairs % n_classes, counts, purity, len(levels) >= 2 * len(distinct))


class _Sample:
    """Some rows of the table, with NaN for a missing value in any type of column."""

    def __init__(
        self, data: ScreenedTable, rows: np.ndarray, units: np.ndarray | None, skipped: set[int]
    ) -> None:
        self.data, self.skipped = data, skipped
        self.values, self.nominal = data.table.values[rows], data.table.nominal
        for j in np.flatnonzero(self.nominal):
            self.values[data.frame.iloc[rows, j].isna().to_numpy(), j] = np.nan
        self.y, self.labels = data.target.values[rows], pd.factorize(data.target.codes[rows])[0]
        # A copied row, or a patient's next visit with the same class, is no new evidence.
        owners = rows if units is None else units[rows]
        self.is_new = ~pd.MultiIndex.from_arrays([owners, self.labels]).duplicated()

    def scores_alone(self) -> pd.Series:
        """How well each promising column predicts the target by itself, best first."""
        data = self.data
        relevance = Information(data.usable, data.target.codes).relevance
        shortlist = data.positions[best_first(relevance)[:_SHORTLIST]].tolist()
        score = self._rank_r2
        if not data.target.is_numeric:  # Numeric codes hide from bins.
            score, shortlist = self._balanced_accuracy, shortlist + self._nearly_pure[:_SHORTLIST]
        scores = {j: round(score(j), 9) for j in shortlist if j not in self.skipped}
        return pd.Series(scores, dtype=float).sort_values(ascending=False, kind="stable")

    @cached_property
    def _tallies(self) -> dict[int, _Tally]:
        """For each column with repeats, the rows that have each value and class."""
        values, labels = self.values[self.is_new], self.labels[self.is_new]
        ordered = np.sort(np.nan_to_num(values, nan=np.inf), axis=0)
        repeating = np.flatnonzero((ordered[1:] == ordered[:-1]).any(axis=0))
        return {
            j: _Tally.of(values[:, j], labels) for j in repeating.tolist() if j not in self.skipped
        }

    @property
    def _nearly_pure(self) -> list[int]:
        coded = {j: t.purity for j, t in self._tallies.items() if t.repeats and t.purity >= _STRONG}
        return sorted(coded, key=lambda j: -coded[j])

    def _balanced_accuracy(self, j: int) -> float:
        column, labels = self.values[:, j], self.labels
        sizes, known = np.bincount(labels), ~np.isnan(column)
        best = self._by_lookup(column, np.ones(len(column), dtype=bool))
        if known.mean() > 0.25 and not known.all() and len(set(labels[known])) == len(sizes):
            best = max(best, self._by_lookup(column, known))
        if self.nominal[j]:
            return best
        # One range per class is too few to memorise anything.
        ranks = np.nan_to_num(rankdata(column, nan_policy="omit"))[:, None]
        tree = DecisionTreeClassifier(max_leaf_nodes=len(sizes), random_state=0)
        right = tree.fit(ranks, labels, 1 / sizes[labels]).predict(ranks) == labels
        return max(best, float(np.mean(np.bincount(labels, right) / sizes)))

    def _by_lookup(self, column: np.ndarray, rows: np.ndarray) -> float:
        """Predict each of some rows by the others that have its value."""
        rows = rows & self.is_new
        levels, labels = pd.factorize(column[rows], use_na_sentinel=False)[0], self.labels[rows]
        sizes = np.bincount(labels, minlength=self.labels.max() + 1).clip(1)
        counts = np.zeros((levels.max() + 1, len(sizes)), dtype=np.float32)
        np.add.at(counts, (levels, labels), 1)
        votes = counts[levels]
        votes[np.arange(len(labels)), labels] -= 1
        right = ((votes / sizes).argmax(axis=1) == labels) & votes.any(axis=1)
        return float(np.mean(np.bincount(labels, right, len(sizes)) / sizes))

    def _rank_r2(self, j: int) -> float:
        known = ~np.isnan(self.values[:, j])
        column, ranks = self.values[known, j], rankdata(self.y[known])
        if len(column) < _FEWEST_ROWS or np.ptp(column) == 0 or np.ptp(ranks) == 0:
            return 0.0
        if not self.nominal[j]:
            return float(np.corrcoef(rankdata(column), ranks)[0, 1] ** 2)
        within = ranks - pd.Series(ranks).groupby(column).transform("mean")
        freedom = len(ranks) - len(np.unique(column))
        return float(1 - (within**2).sum() / freedom / ranks.var(ddof=1)) if freedom > 10 else 0.0

    def rescalings(self, candidates: pd.Index) -> dict[int, str]:
        """Columns that are a numeric target on another scale, or cut into bands."""
        found = {}
        for j in candidates:
            rows = ~np.isnan(self.values[:, j]) & self.is_new
            column = self.values[rows, j][np.argsort(self.y[rows], kind="stable")]
            steps, n_values = np.diff(column), len(np.unique(column))
            if self.nominal[j]:
                in_order = np.count_nonzero(steps) == n_values - 1 <= len(column) / 5
            else:
                in_order = (steps >= 0).all() or (steps <= 0).all()
            enough = n_values > 2 and len(column) >= _FEWEST_ROWS
            if in_order and enough and not _is_date(self.data, j):
                found[j] = "it is the target on another scale, or cut into bands"
        return found

    def recodings(self) -> tuple[dict[int, str], dict[int, str]]:
        """Columns that are the classes under other names, and those that mark a single class."""
        values, labels = self.values[self.is_new], self.labels[self.is_new]
        surprise = -np.log(np.bincount(labels) / len(labels))
        enough = _BEYOND_CHANCE + np.log(values.shape[1])
        disguised, marking = {}, {}
        for j, tally in self._tallies.items():
            # Measurements that part the classes in ranges are good predictors, and no codes.
            in_ranges = not self.nominal[j] and (
                np.count_nonzero(np.diff(tally.labels)) < len(surprise) < len(tally.labels)
            )
            coded = tally.purity == 1 and tally.repeats and len(set(tally.labels)) > 1
            if coded and not in_ranges and (tally.counts - 1) @ surprise[tally.labels] > enough:
                if not _is_date(self.data, j):
                    disguised[j] = "each of its values belongs to one class"
                continue
            known, levels = ~np.isnan(values[:, j]), pd.factorize(values[:, j])[0] + 1
            commonest = levels == np.bincount(levels).argmax()
            for mask, how in (known, "whether it is filled in"), (commonest, "one of its values"):
                mark = _marked_class(mask, labels)
                if mark is not None and np.sum(labels == mark) * surprise[mark] > enough:
                    marking[j] = mark, how, len(np.unique(levels)) == 2
                    break
        doubtful = {j: f"{how} gives one class away" for j, (_, how, _) in marking.items()}
        dummies = {j: mark for j, (mark, _, two_valued) in marking.items() if two_valued}
        if len(surprise) == 2:
            disguised |= doubtful
        elif len(set(dummies.values())) >= len(surprise) - 1:
            disguised |= dict.fromkeys(dummies, "it is one of a set that spells out the classes")
        return disguised, doubtful


def _marked_class(mask: np.ndarray, labels: np.ndarray) -> int | None:
    """The class whose rows are exactly those in the mask, or exactly those outside it."""
    for inside in sorted([mask, ~mask], key=np.count_nonzero):
        if inside.any() and np.array_equal(inside, labels == labels[inside.argmax()]):
            return int(labels[inside.argmax()])
    return None
