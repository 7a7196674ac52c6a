"""SelectorCV: let cross-validation choose the columns, and how many."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn import get_config
from sklearn.metrics import get_scorer
from sklearn.utils import check_random_state
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping, process_routing

from fsrepro.evaluation.methods import check_method
from fsrepro.evaluation.ranks import stability
from fsrepro.evaluation.scoring import read_target
from fsrepro.search.candidates import Metadata
from fsrepro.search.reasons import reasons_to_drop
from fsrepro.search.search import Search
from fsrepro.selectors.base import Ranker, TableSelector
from fsrepro.tabular.frames import as_table_like
from fsrepro.tabular.options import column_mask, number, with_options
from fsrepro.tabular.table import Table
from fsrepro.threads import one_native_thread


@with_options
class SelectorCV(TableSelector):
    """Keep a small subset of the columns that predicts about as well as any.

    In each training fold a forest drops its weakest columns, step by step, and is scored on the
    fold's other rows. The size with the best score, after a small charge for each column, wins.
    The columns are then ranked on all rows, and any that does not earn its place is dropped.

    Parameters
    ----------
    estimator : classifier or regressor, optional
        The model that scores the subsets. It gets filled, scaled and one-hot columns. The default
        is a forest of extra trees.
    selectors : mapping, optional
        Names mapped to methods to try in place of the forest's elimination: any selector or score
        function that `compare` takes.
    must_keep : names, positions or a mask, optional
        Columns that every subset holds. They count towards `max_features`.
    max_features : int, optional
        The most columns to keep.
    task : {"auto", "classification", "regression"}, default="auto"
        Whether the target holds classes or quantities.
    categorical_features : names, positions or a mask, optional
        The nominal columns. By default, those of text, booleans and categories.
    cv : int, splitter or list of splits, optional
        The default is five stratified folds that keep groups and copied rows together. They are
        drawn twice for under 300 rows, and a long table needs only three.
    scoring : str, callable or None, default="auto"
        A scikit-learn scorer. "auto" is balanced accuracy, or R². The default forest's R² is that
        of the target's normal scores, so that no skew or wild value decides the choice.
    max_rows : int or None, default=4000
        About the most training rows in a fold; larger folds are sampled, sparing small classes.
        The final ranking sees ten times as many. None uses every row.
    random_state : int, RandomState or None, default=0
        Seeds the folds and the forest.
    n_jobs : int, optional
        Folds to work on at once. The result does not depend on it.

    Attributes
    ----------
    support_ : ndarray of shape (columns,)
        The mask of kept columns.
    n_features_ : int
        How many are kept.
    ranking_ : ndarray of shape (columns,)
        1 for the best column. The kept columns are in order of `costs_`, where those are known.
    costs_ : ndarray of shape (columns,)
        The score lost by refitting without each kept column. NaN for other columns, and where it
        cannot be measured: with over 24 kept columns, or under 25 rows for each.
    q_values_ : ndarray of shape (columns,)
        The evidence of a link with the target, as in `AllRelevant`.
    trade_off_ : pandas.DataFrame
        By `size`, from the smallest subset that is nearly as good to the one that scores best: the
        `score`, its `standard_error`, the `columns`, and which is the `choice`.
    cv_results_ : pandas.DataFrame
        The mean `score` and `standard_error` of each `selector` and `size`. These scores chose the
        winner, so they flatter it. For a fair one, cross-validate a pipeline that holds this.
    threshold_ : float
        The best score less its standard error.
    frequency_ : ndarray of shape (columns,)
        The share of the folds that kept each column, at this size.
    stability_ : float
        Nogueira's index of those subsets.
    method_ : str
        The name of the winning method.
    selector_ : selector
        Its ranking, as a fitted selector.
    task_ : str
        The task that was used.

    References
    ----------
    I. Guyon, J. Weston, S. Barnhill and V. Vapnik. Gene selection for cancer classification using
    support vector machines. Machine Learning 46, 2002.

    Examples
    --------
    >>> import numpy as np
    >>> from fsrepro import SelectorCV
    >>> X = np.random.default_rng(0).normal(size=(500, 30))
    >>> SelectorCV().fit(X, X[:, 4] * X[:, 9] > 0).get_support(indices=True).tolist()
    [4, 9]
    """

    __metadata_request__fit: ClassVar[dict[str, Any]] = {"groups": True}

    estimator: Any = None
    selectors: Mapping[str, Any] | None = None
    must_keep: Any = None
    max_features: int | None = number(None, 1, whole=True)
    task: str = "auto"
    cv: Any = None
    scoring: Any = "auto"
    max_rows: int | None = number(4000, 10, whole=True)
    random_state: int | np.random.RandomState | None = 0

    def fit(self, X: Any, y: Any = None, groups: Any = None, **params: Any) -> Self:
        """Choose the columns.

        Parameters
        ----------
        X : frame or array of shape (rows, columns)
            Numbers, text, dates and missing values, as they are.
        y : array of shape (rows,)
            The target.
        groups : array of shape (rows,), optional
            Rows of one group stay in one fold.
        **params
            With metadata routing enabled, what the `estimator`'s fit and the scorer ask for.

        Returns
        -------
        self
        """
        self.__dict__.pop("support_", None)
        X = as_table_like(X)
        if min(X.shape[1] + 1, len(X)) > 1:  # A table too small is refused for that.
            y = read_target(X, y, self.task, [self.estimator], self.scoring)
        data = self._screen(X, y, groups)
        required = column_mask(self.must_keep, data.names, "must_keep")
        if (count := required.sum()) > (most := self.max_features or np.inf):
            raise ValueError(f"must_keep holds {count} columns, but max_features is {most}.")
        with one_native_thread():
            search = Search(self, data, groups, required, self._seed(), self._routed(params))
            self._record(search, required)
        return self

    def get_metadata_routing(self) -> MetadataRouter:
        """Return where metadata goes: `groups` to the folds, the rest to the estimator and scorer.

        Returns
        -------
        sklearn.utils.metadata_routing.MetadataRouter
        """
        scorer = None if self.scoring in ("auto", None) else get_scorer(self.scoring)
        fit, score = (MethodMapping().add(caller="fit", callee=name) for name in ("fit", "score"))
        router = MetadataRouter(owner=self).add_self_request(self)
        router.add(estimator=self.estimator, method_mapping=fit)
        return router.add(scorer=scorer, method_mapping=score)

    def _routed(self, params: dict[str, Any]) -> Metadata:
        if not params:
            return {}, {}
        if not get_config()["enable_metadata_routing"]:
            raise ValueError(
                f"fit takes {', '.join(params)} only with "
                "sklearn.set_config(enable_metadata_routing=True)."
            )
        routed = process_routing(self, "fit", **params)
        return routed.estimator.fit, routed.scorer.score

    def _check_options(self) -> None:
        super()._check_options()
        if not isinstance(self.selectors, Mapping | None) or self.selectors == {}:
            raise ValueError(f"selectors must map names to selectors, not {self.selectors!r}.")
        for name, selector in (self.selectors or {}).items():
            check_method(name, selector)

    def _seed(self) -> int:
        if isinstance(self.random_state, Integral):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31 - 1))

    def _record(self, search: Search, required: np.ndarray) -> None:
        """Run the search, and put what it finds in terms of all the user's columns."""
        found = search.run()
        useless = np.delete(np.arange(len(required)), self._usable)
        held, rest = useless[required[useless]], useless[~required[useless]]
        ranked = self._usable[found.order]
        order = np.concatenate([ranked[: found.size], held, ranked[found.size :], rest])
        self.ranking_, self.n_features_ = order.argsort() + 1, found.size + len(held)
        self.method_, kept = found.method, self.ranking_ <= self.n_features_
        self.cv_results_ = results = found.results.assign(size=found.results["size"] + len(held))
        best = results.iloc[int(results["score"].round(10).argmax())]
        self.threshold_ = float(best["score"] - best["standard_error"])
        self.trade_off_ = self._trade_off(results[results["selector"] == self.method_], order)
        subsets = [[*self._usable[subset], *held] for subset in found.fold_subsets]
        self.frequency_ = np.bincount(np.concatenate(subsets), minlength=len(kept)) / len(subsets)
        self.stability_ = stability(subsets, len(kept))
        self.costs_ = self._spread(found.costs, np.nan)
        self.q_values_ = self._spread(search.links.q_values, 1.0)
        self.selector_ = _Ranking(ranking=self.ranking_, n_features_to_select=self.n_features_)
        self.selector_.fit(search.data)
        self._usable_scores = self.selector_.scores_[self._usable]
        capped = self.n_features_ == self.max_features
        self._why = reasons_to_drop(
            search.data, search.links, kept[self._usable], self._name, capped=capped
        )
        for column in found.order[: found.size]:
            self._why[column] = self._why_kept(self._usable[column], search.in_points)
        for column in np.flatnonzero(required[self._usable]):
            self._why[column] = "required"
        self._aside = self._aside | dict.fromkeys(held.tolist(), "required")
        self.support_ = kept

    def _why_kept(self, position: int, in_points: bool) -> str:
        cost = self.costs_[position]
        worth = f"dropping it costs {f'{100 * cost:z.1f} points' if in_points else f'{cost:.3g}'}"
        if not cost > 0:
            worth = f"rank {self.ranking_[position]} by {self.method_}"
            worth += ", though the others can stand in for it" * bool(cost <= 0)
        return f"{worth}; chosen in {self.frequency_[position]:.0%} of the folds"

    def _trade_off(self, curve: pd.DataFrame, order: np.ndarray) -> pd.DataFrame:
        curve = curve.set_index("size")[["score", "standard_error"]]
        best = curve["score"].round(10).idxmax()
        near = curve["score"] >= curve["score"][best] - curve["standard_error"][best]
        ends = {
            "smallest": min(near.idxmax(), self.n_features_),
            "best": best,
            "kept": self.n_features_,
        }
        curve = curve.loc[min(ends.values()) : max(ends.values())]
        return curve.assign(
            choice=[", ".join(word for word in ends if ends[word] == size) for size in curve.index],
            columns=[self._names[order[:size]].tolist() for size in curve.index],
        )

    def _extra_columns(self) -> dict[str, np.ndarray]:
        return {
            "rank": self.ranking_,
            "cost": self.costs_,
            "frequency": self.frequency_,
            "q_value": self.q_values_,
        }

    def _reasons(self) -> list[str]:
        return self._why


@with_options
class _Ranking(Ranker):
    """A ranking that is known already, as a selector."""

    ranking: np.ndarray

    def _score(self, table: Table, labels: np.ndarray) -> np.ndarray:
        return 1 - (self.ranking[self._usable] - 1) / len(self.ranking)
