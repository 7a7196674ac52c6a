"""SelectorCV: let cross-validation choose the method and the number of columns."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from fsrepro.evaluation.engine import evaluate
from fsrepro.evaluation.folds import Split, fair_folds, make_folds, sample_rows
from fsrepro.evaluation.forest import default_estimator
from fsrepro.evaluation.preparation import Preparation
from fsrepro.evaluation.ranks import stability
from fsrepro.measures.ties import TOLERANCE, first_best
from fsrepro.search.reasons import first_copies, reasons_to_drop
from fsrepro.selectors.base import TableSelector
from fsrepro.selectors.mrmr import MRMR
from fsrepro.selectors.relieff import ReliefF
from fsrepro.selectors.rfs import RFS
from fsrepro.tabular.options import check_number, column_mask
from fsrepro.tabular.table import Table

FOR_FOREST = Preparation("rank", one_hot=True)
_LARGEST_SIZE = 256  # Past this, sizes double, and a greedy method ranks by relevance alone.
_NOISY_BELOW_ROWS = 2000  # Smaller tables are split twice over.


class SelectorCV(TableSelector):
    """Keep the fewest columns that score within one standard error of the best subset.

    Each candidate method ranks the columns inside every training fold, and a classifier scores
    the best 1, 2, 3, ... of them on the fold's other rows. A score short of the best counts only if
    the method's next size is within reach too. The winner then ranks the columns on all rows.

    Parameters
    ----------
    estimator : classifier, optional
        The judge. It gets filled, scaled and one-hot columns. The default is 50 extra trees.
    selectors : mapping of names to fsrepro rankers, optional
        The candidates. The default is `MRMR` (little redundancy), `ReliefF` (interactions) and,
        up to 200 columns, `RFS` (a joint linear fit).
    must_keep : names, positions or a mask, optional
        Columns that every subset holds. They count towards `max_features`.
    max_features : int, optional
        The most columns to keep.
    categorical_features : names, positions or a mask, optional
        As in every selector.
    cv : int, splitter or list of splits, optional
        The default is five stratified folds, drawn twice for a table of under 2000 rows.
    scoring : str or callable
        A scikit-learn scorer.
    max_rows : int or None
        About the most rows on each side of a fold; larger folds are sampled, sparing small
        classes. The final ranking sees ten times as many. None uses every row.
    random_state : int, RandomState or None
    n_jobs : int, optional
        Folds to work on at once. The result does not depend on it.

    Attributes
    ----------
    method_, n_features_ : the winner's name, and the number of columns kept.
    selector_ : the winner, fitted.
    ranking_ : 1 for the best column.
    cv_results_ : DataFrame of `selector`, `size`, mean `score` and its `standard_error`.
        These scores chose the winner, so they flatter it. For a fair one, cross-validate a
        pipeline that holds the `SelectorCV`.
    threshold_ : the best score less its standard error.
    frequency_ : the share of folds in which the winner kept each column.
    stability_ : Nogueira's index of those subsets.
    """

    def __init__(
        self,
        *,
        estimator: Any = None,
        selectors: Mapping[str, Any] | None = None,
        must_keep: Any = None,
        max_features: int | None = None,
        categorical_features: Any = None,
        cv: Any = None,
        scoring: Any = "balanced_accuracy",
        max_rows: int | None = 4000,
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.selectors = selectors
        self.must_keep = must_keep
        self.max_features = max_features
        self.categorical_features = categorical_features
        self.cv = cv
        self.scoring = scoring
        self.max_rows = max_rows
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Choose columns of `X` for the labels `y`. Rows of one group stay in one fold."""
        data = self._screen(X, y)
        X, labels, names = data.original, data.target.codes, data.names
        usable, aside = data.usable, data.set_aside
        forced = column_mask(self.must_keep, names, "must_keep")
        # Lower tiers come first in every ranking: required, then usable, then useless.
        tiers = np.where(forced, 0, 1 + np.isin(np.arange(len(names)), list(aside)))

        seed = self._seed()
        families = np.arange(len(names))
        positions = np.delete(families, list(aside))
        families[positions] = positions[first_copies(usable)]
        candidates = {
            name: _Tiered(selector, tiers, families)
            for name, selector in self._candidates(usable, seed).items()
        }
        own_judge = self.estimator is None
        # A user's classifier or scorer may refer to labels by name.
        plain_labels = own_judge and self.scoring in ("balanced_accuracy", "accuracy")
        scores = evaluate(
            candidates,
            X,
            labels if plain_labels else np.asarray(y),
            classifiers={
                "judge": default_estimator(random_state=seed) if own_judge else self.estimator
            },
            cv=self._folds(X, labels, groups, seed),
            sizes=self._sizes(int(forced.sum()), int(np.sum(tiers < 2))),
            preparation=FOR_FOREST if own_judge else Preparation("standard", one_hot=True),
            categorical_features=self.categorical_features,
            scoring=self.scoring,
            cache=False,
            n_jobs=self.n_jobs,
        )
        self._pick(scores)

        rows = sample_rows(
            np.arange(len(labels)), labels, self.max_rows and 10 * self.max_rows, seed
        )
        winner = candidates[self.method_].set_params(n_features_to_select=self.n_features_)
        winner.fit(X.iloc[rows] if isinstance(X, pd.DataFrame) else X[rows], labels[rows])
        self.selector_, self.ranking_ = winner.selector_, winner.ranking_
        kept = self.ranking_ <= self.n_features_
        capped = self.n_features_ == self.max_features
        self._why = reasons_to_drop(usable, labels, aside, kept, names, capped=capped)
        for j in np.flatnonzero(kept):
            chosen = f"rank {self.ranking_[j]} by {self.method_}"
            often = f"chosen in {self.frequency_[j]:.0%} of the folds"
            self._why[j] = "required" if forced[j] else f"{chosen}; {often}"
        self.support_ = kept
        return self

    def explain(self) -> pd.DataFrame:
        """A row per column: `type`, the winner's `score`, `rank`, `frequency`, `kept` and `why`."""
        check_is_fitted(self)
        return self.selector_.explain()[["type", "score"]].assign(
            rank=self.ranking_, frequency=self.frequency_, kept=self.support_, why=self._why
        )

    def _reasons(self) -> list[str]:
        return self._why

    def _seed(self) -> int:
        if isinstance(self.random_state, Integral):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31 - 1))

    def _candidates(self, usable: Table, seed: int) -> dict[str, Any]:
        given = self.selectors
        if given is None:
            given = {"MRMR": MRMR(), "ReliefF": ReliefF(n_queries=2000, random_state=seed)}
            if usable.n_columns <= 200 and np.maximum(usable.n_levels, 1).sum() <= 500:
                given["RFS"] = RFS()
        if not (isinstance(given, Mapping) and given):
            raise ValueError(f"selectors must map names to rankers, not {given!r}.")
        for name, selector in given.items():
            if not getattr(selector, "nested", False):
                raise ValueError(f"selectors[{name!r}] is not one of fsrepro's rankers, like MRMR.")
        types = {"categorical_features": self.categorical_features}
        return {name: clone(selector).set_params(**types) for name, selector in given.items()}

    def _sizes(self, n_forced: int, n_available: int) -> list[int]:
        """Every size up to six past the required columns, then steps that grow."""
        most = n_available
        if self.max_features is not None:
            check_number(self.max_features, "max_features", 1, whole=True)
            if self.max_features < n_forced:
                raise ValueError(
                    f"must_keep holds {n_forced} columns, but max_features is {self.max_features}."
                )
            most = min(most, self.max_features)
        free = most - n_forced
        steps = np.geomspace(6, np.clip(free, 6, _LARGEST_SIZE), 7).round()
        doubled = _LARGEST_SIZE * 2 ** np.arange(1, int(free // _LARGEST_SIZE).bit_length())
        sizes = n_forced + np.array([*range(6), *steps, *doubled, free], dtype=int)
        return np.unique(sizes.clip(1, most)).tolist()

    def _folds(self, X: Any, labels: np.ndarray, groups: Any, seed: int) -> list[Split]:
        if self.max_rows is not None:
            check_number(self.max_rows, "max_rows", 10, whole=True)
        if self.cv is None:
            seeds = [seed, seed ^ 1][: 1 + (len(labels) < _NOISY_BELOW_ROWS)]
            folds = [fold for each in seeds for fold in fair_folds(labels, groups, each)]
        else:
            folds = make_folds(self.cv, X, labels, groups, seed)
        return [
            (
                sample_rows(train, labels, self.max_rows, seed),
                sample_rows(test, labels, self.max_rows, seed),
            )
            for train, test in folds
        ]

    def _pick(self, scores: pd.DataFrame) -> None:
        """Apply the one-standard-error rule. Of equal scores, the earlier candidate wins."""
        by_subset = scores.groupby(["selector", "size"], sort=False)
        results = by_subset["score"].agg(score="mean", standard_error="sem").reset_index()
        if results["score"].isna().any():
            raise ValueError(f"scoring={self.scoring!r} gave NaN in every fold.")
        results = results.fillna({"standard_error": 0.0}).astype({"size": int})
        best = results.iloc[first_best(results["score"].to_numpy())]
        self.threshold_ = float(best["score"] - best["standard_error"])
        passes = results["score"] >= self.threshold_ - TOLERANCE
        # Among dozens of noisy scores some pass by luck, so the next size has to pass as well.
        holds = passes & passes.groupby(results["selector"]).shift(-1, fill_value=True)
        good = results[holds | (results["score"] >= best["score"] - TOLERANCE)]
        smallest = good[good["size"] == good["size"].min()]
        winner = smallest.iloc[first_best(smallest["score"].to_numpy())]
        self.cv_results_, self.method_ = results, winner["selector"]
        self.n_features_ = int(winner["size"])
        subsets = by_subset.get_group((self.method_, self.n_features_))["columns"].tolist()
        m = self.n_features_in_
        self.frequency_ = np.bincount(np.concatenate(subsets), minlength=m) / len(subsets)
        self.stability_ = stability(subsets, m)


class _Tiered(BaseEstimator):
    """A ranker whose order applies only within each tier, and that puts second copies last."""

    nested = True

    def __init__(
        self, selector: Any, tiers: np.ndarray, families: np.ndarray, n_features_to_select: int = 1
    ) -> None:
        self.selector = selector
        self.tiers = tiers
        self.families = families
        self.n_features_to_select = n_features_to_select

    def get_support(self) -> np.ndarray:
        return self.ranking_ <= self.n_features_to_select

    def __sklearn_tags__(self) -> Any:
        return self.selector.__sklearn_tags__()

    def fit(self, X: Any, y: np.ndarray) -> Self:
        size = min(self.n_features_to_select, _LARGEST_SIZE)
        self.selector_ = clone(self.selector).set_params(n_features_to_select=size).fit(X, y)
        order = np.lexsort((self.selector_.ranking_, self.tiers))
        is_copy = pd.Index(self.families[order]).duplicated()
        self.ranking_ = order[np.lexsort((is_copy, self.tiers[order]))].argsort() + 1
        return self
