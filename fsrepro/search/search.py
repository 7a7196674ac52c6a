"""One run of SelectorCV's search, on the usable columns."""

from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import get_scorer

from fsrepro.evaluation.folds import Split, fair_folds, make_folds, sample_rows
from fsrepro.evaluation.forest import default_estimator
from fsrepro.evaluation.preparation import Fold, Preparation
from fsrepro.evaluation.scoring import resolve_scorer, usual_scoring
from fsrepro.measures.outliers import clip_target
from fsrepro.measures.ties import first_best
from fsrepro.search.candidates import Metadata, Subsets, score_with, subsets_by
from fsrepro.search.elimination import ForestSearch, size_steps
from fsrepro.search.links import find_links
from fsrepro.search.pruning import SURE, prune
from fsrepro.search.score_tests import PAIR
from fsrepro.search.size import charge, choose_size
from fsrepro.tabular.screening import ScreenedTable
from fsrepro.threads import thread_map

ELIMINATION = "Forest elimination"
_NOISY_BELOW_ROWS = 300  # Smaller tables are split twice over.
_ENOUGH_TEST_ROWS = 3000


@dataclass(frozen=True)
class Found:
    """The winning method, its order of the columns, and how many of them to keep."""

    method: str
    order: np.ndarray
    size: int
    costs: np.ndarray
    results: pd.DataFrame
    fold_subsets: list[np.ndarray]


class Search:
    """Compares methods and sizes on folds. `options` is the `SelectorCV` that asks."""

    def __init__(
        self,
        options: Any,
        data: ScreenedTable,
        groups: Any,
        required: np.ndarray,
        seed: int,
        metadata: Metadata,
    ) -> None:
        self.options, self.data, self.required = options, data, required[data.positions]
        self.links = find_links(data.usable, data.target, data.row_groups(), options.n_jobs)
        self.splits = self._splits(groups, data.row_groups(), seed)
        rows, most = np.arange(data.table.n_rows), options.max_rows
        self.all_rows = sample_rows(rows, data.target.codes, most and 10 * most, seed)
        self.n_tested = len(np.unique(np.concatenate([test for _, test in self.splits])))
        tree_rows = max(most // 2, 10) if most else len(rows)
        self.forest = ForestSearch(data, self.splits, tree_rows, seed, options.n_jobs)
        self._set_scorer(seed, metadata)
        self._set_sizes(n_useless=int(required.sum() - self.required.sum()))
        self._orders: dict[int, np.ndarray] = {}

    def _set_scorer(self, seed: int, metadata: Metadata) -> None:
        """The forest scores its own steps, unless the user brings a model or a scorer."""
        options, target = self.options, self.data.target
        usual, model = usual_scoring(target.task), options.estimator
        scoring = usual if options.scoring == "auto" else options.scoring
        self.in_points = scoring == usual
        self._by_forest = model is None and self.in_points and not any(metadata)
        if target.is_numeric and options.scoring == "auto":
            target = clip_target(target)
        how = Preparation("rank" if model is None else "standard", one_hot=True)
        splits = [*self.splits, (self.all_rows, self.all_rows[:0])]
        self.folds = [Fold(self.data, target, split, how) for split in splits]
        if model is None:
            model = default_estimator(target.task, seed, scoring or "accuracy")
        scorer = get_scorer(scoring) if metadata[1] else resolve_scorer(scoring)
        self._score_with_model = partial(score_with, model, scorer, metadata)

    def _score(self, fold: int, columns: np.ndarray) -> tuple[float, float]:
        """A fold's score, and its smoother form if there is one."""
        if self._by_forest:
            return self.forest.score(fold, columns)
        score = self._score_with_model(self.folds[fold], self.data.positions[columns])
        return score, score

    def _set_sizes(self, n_useless: int) -> None:
        """`n_useless` required columns take no part, but count towards the cap."""
        options, n_rows = self.options, self.data.table.n_rows
        # Required columns are dropped last, and later copies of a column first.
        by_need = np.argsort(~self.required, kind="stable")
        self.tiers = np.ones(len(by_need), dtype=np.intp)
        self.tiers[by_need[pd.Index(self.forest.checksums[by_need]).duplicated()]] = 2
        self.tiers[self.required] = 0
        # A list longer than the rows could only have been fitted to their noise.
        most_kept = max(100, min(n_rows, 256), n_rows // 4, self.required.sum())
        self.cap = int(options.max_features - n_useless if options.max_features else most_kept)
        least = min(max(1, int(self.required.sum())), self.cap)
        steps = {*size_steps(int(np.sum(self.tiers < 2))), least}
        steps |= {self.cap} if options.max_features and self.cap < max(steps) else set()
        self.sizes = sorted((size for size in steps if size >= least), reverse=True)

    def run(self) -> Found:
        methods = self.options.selectors or {ELIMINATION: None}
        subsets = {
            name: self._each_fold(partial(self._subsets, method, self.sizes))
            for name, method in methods.items()
        }
        results = {name: self._results(subsets[name]) for name in methods}
        scale = self._scale(pd.concat(results))
        name, size = self._choose(results, scale)
        order, size = self._rank_on_all_rows(methods[name], size)
        kept, costs = self._prune(order[:size], scale)
        order = pd.unique(np.append(kept[np.argsort(-costs[kept].round(9), kind="stable")], order))

        at_size = subsets[name]
        if None in at_size[0]:
            results[name].index = pd.Index([len(kept)], name="size")
        elif len(kept) not in at_size[0]:
            at_size = self._each_fold(partial(self._subsets, methods[name], [len(kept)]))
            results[name] = pd.concat([results[name], self._results(at_size)]).sort_index()
        table = pd.concat(results, names=["selector"]).drop(columns="smooth").reset_index()
        fold_subsets = [fold[None if None in fold else len(kept)] for fold in at_size]
        return Found(name, order, len(kept), costs, table, fold_subsets)

    def _rank_on_all_rows(self, method: Any, size: int) -> tuple[np.ndarray, int]:
        """All the columns, the method's subset first, and the size of that subset."""
        subsets = self._subsets(method, self.sizes, len(self.splits))
        chosen = subsets[None if None in subsets else size]
        # A column ranks by the smallest subset that holds it.
        listed = np.concatenate(
            [*reversed(subsets.values()), np.argsort(self.tiers, kind="stable")]
        )
        order = pd.unique(listed.astype(np.intp))
        return order[np.argsort(~np.isin(order, chosen), kind="stable")], len(chosen)

    def _prune(self, columns: np.ndarray, scale: float) -> tuple[np.ndarray, np.ndarray]:
        """The columns that earn their place, and what dropping one costs: NaN where unknown."""
        tested = np.cumsum([len(test) for _, test in self.splits])
        n_folds = int(np.searchsorted(tested, _ENOUGH_TEST_ROWS // 3)) + 1

        @cache
        def score(subset: tuple[int, ...]) -> float:
            chosen = np.array(subset, dtype=np.intp)
            scores = self._each_fold(lambda k: self._score(k, chosen)[1], n_folds)
            return float(pd.Series(scores).mean()) / scale

        costs = np.full(len(self.tiers), np.nan)
        kept, own = prune(
            columns,
            score,
            self.forest,
            self.all_rows,
            n_tested=self.n_tested,
            linked=self.links.q_values <= SURE,
            required=self.required,
        )
        costs[kept] = own * scale
        return kept, costs

    def _splits(self, groups: Any, joined: np.ndarray | None, seed: int) -> list[Split]:
        cv, target, most = self.options.cv, self.data.target, self.options.max_rows
        n_rows = len(target.codes)
        if cv is None:
            seeds = [seed, seed ^ 1][: 1 + (n_rows < _NOISY_BELOW_ROWS)]
            splits = [split for each in seeds for split in fair_folds(target.codes, joined, each)]
            if most and n_rows * 3 // 5 >= _ENOUGH_TEST_ROWS:
                splits = splits[:3]
        else:
            groups = joined if isinstance(cv, int) else groups
            splits = make_folds(cv, self.data.original, target.strata, groups, seed)
        sample = partial(sample_rows, labels=target.codes, seed=seed)
        return [
            (sample(train, most=most), sample(test, most=most and max(most // 4, 10)))
            for train, test in splits
        ]

    def _each_fold(self, function: Any, most: int | None = None) -> list[Any]:
        return list(thread_map(function, range(len(self.splits))[:most], self.options.n_jobs))

    def _subsets(self, method: Any, sizes: list[int], fold: int) -> Subsets:
        """A method's columns at each size. The fold after the last stands for all rows."""
        if method is not None:
            return subsets_by(method, self.data, self.folds[fold], sizes, self.required)
        if fold not in self._orders:
            paired = (self.links.kinds == PAIR) & (self.links.q_values <= SURE)
            paired[self.links.partners[paired]] = True
            final = fold == len(self.splits)
            rows = self.all_rows if final else self.splits[fold][0]
            self._orders[fold] = self.forest.rank(
                None if final else fold, rows, self.sizes, self.tiers, paired
            )
        return {size: self._orders[fold][:size] for size in sizes}

    def _results(self, subsets: list[Subsets]) -> pd.DataFrame:
        """A method's mean scores by size. Its own size counts as the mean over the folds."""
        sizes = list(reversed(subsets[0]))
        scores = np.array(
            self._each_fold(lambda k: [self._score(k, subsets[k][size]) for size in sizes])
        )
        plain, smooth = pd.DataFrame(scores[..., 0]), pd.DataFrame(scores[..., 1])
        if plain.mean().isna().any():
            raise ValueError(f"scoring={self.options.scoring!r} gave NaN in every fold.")
        own = round(np.mean([len(fold.get(None, ())) for fold in subsets]))
        means = {
            "score": plain.mean(),
            "standard_error": plain.sem().fillna(0),
            "smooth": smooth.mean(),
        }
        index = pd.Index([own if size is None else size for size in sizes], name="size")
        return pd.DataFrame(means).set_axis(index)

    def _scale(self, results: pd.DataFrame) -> float:
        """What a hundred points are on the scorer's scale: twice the best lead over guessing."""
        if self.in_points:
            return 1.0
        guess = np.nanmean(self._each_fold(lambda k: self._score(k, self.tiers[:0])[0]))
        return max(2 * (results["score"].max() - guess), 5 * results["standard_error"].min()) or 1.0

    def _choose(self, results: dict[str, pd.DataFrame], scale: float) -> tuple[str, int]:
        """Each method's size, and then the method. Of equal scores, the earlier method wins."""
        finalists, wide = {}, self.data.usable.n_columns > self.data.usable.n_rows
        for name, table in results.items():
            curve = table["smooth"].loc[: self.cap] / scale
            if len(curve):
                size = choose_size(curve.index.to_numpy(), curve.to_numpy(), self.n_tested, wide)
                finalists[name, size] = curve[size] - charge(size)
        if not finalists:
            raise ValueError(f"Every selector keeps over {self.cap} columns: raise max_features.")
        return list(finalists)[first_best(np.array(list(finalists.values())))]
