"""SelectorCV's own search: a forest that drops its weakest columns, and scores each step."""

from itertools import pairwise
from math import isqrt
from zlib import adler32, crc32

import numpy as np

from fsrepro.evaluation.folds import Split
from fsrepro.evaluation.forest import Forest
from fsrepro.measures.binning import bin_columns
from fsrepro.measures.information import Information
from fsrepro.measures.ties import best_first, first_best
from fsrepro.tabular.screening import ScreenedTable

_WIDE = 128  # Past this a forest meets each column too seldom, so its own information counts too.
_COMPARED = 256  # The most columns whose overlap is measured.
_MOST_ODDS = 20  # Between the largest class and any other.


def size_steps(most: int) -> list[int]:
    """Falling sizes: a shortlist, then halves, then ever smaller steps down to one."""
    sizes = [most]
    while (size := sizes[-1]) > 1:
        share = 0.5 if size > _WIDE else 0.72 if size > 24 else 0.85
        sizes.append(512 if size > 1024 else min(size - 1, round(size * share)))
    return sizes


class ForestSearch:
    """Ranks and scores the usable columns of one table, on given folds.

    Columns are always handled in an order that follows from their values, so the answer does not
    depend on where they stand in the table.
    """

    def __init__(
        self, data: ScreenedTable, folds: list[Split], tree_rows: int, seed: int, n_jobs: int | None
    ) -> None:
        self.data, self.folds, self.seed, self.tree_rows = data, folds, seed, tree_rows
        self.codes = bin_columns(data.usable, 64, "quantile", n_jobs)[0]
        # Levels that recur this seldom help no usual model, so they are scored as they are.
        n_levels = data.table.n_levels[data.positions]
        self.has_rare_levels = data.recoded & (5 * n_levels > data.table.n_rows)
        for column in np.flatnonzero(self.has_rare_levels):
            levels = data.table.values[:, data.positions[column]].astype(np.intp)
            by_count = np.argsort(-np.bincount(levels), kind="stable").argsort()
            self.codes[column] = np.minimum(by_count[levels], 255)
        self.checksums = np.array(
            [crc32(column) << 32 | adler32(column) for column in self.codes], np.uint64
        )
        target = data.target
        self.y = target.normal_scores if target.is_numeric else target.codes
        tested = np.bincount(target.codes[np.concatenate([test for _, test in folds])])
        self._class_weights = len(folds) / (np.maximum(tested, 1) * np.count_nonzero(tested))
        sizes = np.bincount(target.codes)
        self._priors = np.maximum(sizes / sizes.max(), 1 / _MOST_ODDS)
        self._scores: dict[tuple[int, bytes], tuple[float, float]] = {}

    def rank(
        self,
        fold: int | None,
        rows: np.ndarray,
        sizes: list[int],
        tiers: np.ndarray,
        paired: np.ndarray,
    ) -> np.ndarray:
        """The columns, best first, by dropping down through `sizes`. Lower `tiers` go last to drop.

        The `paired` columns matter only together, which a forest sees only among a few others.
        """
        order, relevance = np.lexsort((self.checksums, tiers)), None
        for size, next_size in pairwise(sizes):
            columns = self._in_order(order[:size])
            forest = self._grow(fold, rows, columns)
            worth = forest.fitted.gains / (forest.fitted.gains.sum() or 1)
            if size > _WIDE:
                if relevance is None:
                    sample = self.data.usable.subset(rows[:: 1 + len(rows) // 4000], slice(None))
                    labels = self.data.target.codes[rows[:: 1 + len(rows) // 4000]]
                    relevance = Information(sample, labels, 4).relevance ** 2
                worth += relevance[columns] / (relevance[columns].sum() or 1)
            if next_size >= max(12, 2 * int(paired.sum())):
                worth[paired[columns]] += 1
            worth[tiers[columns] == 0] = 1e6
            if size <= _COMPARED:
                sample_codes = self.codes[columns][:, rows[:: 1 + len(rows) // 1000]]
                places = _by_worth_and_novelty(sample_codes, worth + 1e-9, next_size)
            else:
                places = best_first(worth)
            order[:size] = columns[places[np.argsort(tiers[columns[places]], kind="stable")]]
        return order

    def score(self, fold: int, columns: np.ndarray) -> tuple[float, float]:
        """A fold's balanced accuracy or R², and a smooth form of it that is less noisy."""
        if not len(columns):
            n_outputs = () if self.data.target.is_numeric else (len(self._priors),)
            guess = np.full((len(self.folds[fold][1]), *n_outputs), float(bool(n_outputs)))
            return self._measure(guess, self.y[self.folds[fold][1]])
        columns = self._in_order(columns)
        if (fold, columns.tobytes()) not in self._scores:
            self._grow(fold, self.folds[fold][0], columns)
        return self._scores[fold, columns.tobytes()]

    def _in_order(self, columns: np.ndarray) -> np.ndarray:
        return columns[np.argsort(self.checksums[columns], kind="stable")]

    def _grow(self, fold: int | None, rows: np.ndarray, columns: np.ndarray) -> Forest:
        """Fit a forest, and note its score if the rows are a fold's. The last ranking gets more."""
        codes, count, n = self.codes[columns], len(columns), len(self.y)
        n_trees = np.clip(48_000 // n, 24, 200) if fold is None else np.clip(16_000 // n, 12, 64)
        forest = Forest.grow(
            codes.take(rows, axis=1),
            self.data.usable.nominal[columns],
            self.y[rows],
            self.seed + (0 if fold is None else 1 + fold),
            n_trees=int(n_trees),
            # More tries make sharper trees, so a share of the columns would favour long lists.
            n_tried=isqrt(9 * count) // 2 + 1,
            tree_rows=self.tree_rows,
            leaf_rows=5 if self.data.target.is_numeric else 2,
        )
        if fold is not None:
            test = self.folds[fold][1]
            predicted = forest.predict(codes.take(test, axis=1))
            self._scores[fold, columns.tobytes()] = self._measure(predicted, self.y[test])
        return forest

    def _measure(self, predicted: np.ndarray, y: np.ndarray) -> tuple[float, float]:
        if self.data.target.is_numeric:
            explained = float(1 - np.mean((predicted - y) ** 2) / self.y.var())
            return explained, explained
        sizes = np.bincount(y)
        recalls = np.bincount(y, predicted.argmax(axis=1) == y)[sizes > 0] / sizes[sizes > 0]
        # The chance that a model with no class weights, which most users fit, gets a row right.
        votes = (predicted * self._priors[: predicted.shape[1]]) ** 2
        known = np.flatnonzero(y < votes.shape[1])
        right = votes[known, y[known]] / votes[known].sum(axis=1)
        return float(recalls.mean()), float(np.sum(right * self._class_weights[y[known]]))


def _by_worth_and_novelty(codes: np.ndarray, worth: np.ndarray, n_picks: int) -> np.ndarray:
    """Order columns by worth times the share of their spread that earlier picks do not explain.

    Two columns that say the same split their gains, and would otherwise both outlast a third.
    """
    values = codes.astype(float)
    sums = values.sum(axis=1)
    products = codes.shape[1] * (values @ values.T) - np.outer(sums, sums)  # Exact, with any BLAS.
    spreads = np.sqrt(np.maximum(products.diagonal(), 1))
    correlations = products / np.outer(spreads, spreads)
    unexplained, factors = np.ones(len(codes)), np.empty((n_picks, len(codes)))
    waiting, picks = worth.copy(), []
    for step in range(n_picks):  # A Cholesky factorisation, with a small ridge.
        picks.append(pick := first_best(waiting * np.sqrt(unexplained)))
        overlap = correlations[pick] - factors[:step, pick] @ factors[:step]
        factors[step] = overlap / np.sqrt(unexplained[pick] + 0.05)
        unexplained = np.maximum(unexplained - factors[step] ** 2, 1e-6)
        waiting[pick] = -1
    rest = best_first(waiting * np.sqrt(unexplained))[: len(codes) - n_picks]
    return np.array([*picks, *rest], dtype=np.intp)
