"""What all selectors share: input handling, useless columns, ranking and `explain`."""

import warnings
from abc import abstractmethod
from dataclasses import field
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from fsrepro.measures.outliers import clip_outliers
from fsrepro.measures.ties import best_first
from fsrepro.tabular.frames import as_table_like, is_frame, take_by_name, with_distinct_names
from fsrepro.tabular.options import (
    TooLargeError,
    check_choice,
    check_declared,
    check_number,
    size_as_count,
    with_options,
)
from fsrepro.tabular.screening import ScreenedTable
from fsrepro.tabular.table import Table
from fsrepro.tabular.target import CLASSES_ONLY, TASKS, Target
from fsrepro.threads import one_native_thread

_MOST_INDICATOR_CELLS = 100_000_000


def check_design_size(table: Table, method: str) -> int:
    """Refuse a table whose nominal levels would swell it past memory. Returns its design width."""
    width = int(np.maximum(table.n_levels, 1).sum())
    if table.n_rows * (width - table.n_columns) > _MOST_INDICATOR_CELLS:
        most = _MOST_INDICATOR_CELLS // (width - table.n_columns)
        raise TooLargeError(
            f"{method} needs a column per nominal level, {width:,} here, and then takes at most "
            f"{most:,} rows, not {table.n_rows:,}. Fit it on a sample of the rows, or use MRMR."
        )
    return width


@with_options
class TableSelector(SelectorMixin, BaseEstimator):
    """A selector that takes tables as they are, and returns the user's own values and dtypes.

    Subclasses see only the usable columns, numbered from 0. `_usable` maps those numbers to the
    user's positions, and `_spread` widens an array to them. One with no `task` option takes
    classes only.
    """

    categorical_features: Any = None
    n_jobs: int | None = None
    needs_labels: ClassVar[bool] = True
    support_: np.ndarray = field(init=False)
    _usable_scores: np.ndarray = field(init=False)  # What `explain` shows as the score.

    def transform(self, X: Any) -> Any:
        """Return the kept columns of `X`, with their values and types untouched.

        Parameters
        ----------
        X : frame or array
            After a fit on a frame, a frame is matched by name: it needs only the kept columns, in
            any order. An array is matched by position.

        Returns
        -------
        frame or array
            A pandas, polars or pyarrow table comes back as one.
        """
        check_is_fitted(self)
        if is_frame(X) and self._fitted_on_frame:
            return take_by_name(X, self._names, self.support_)
        table = as_table_like(X)
        self._check_columns(table, reset=False)
        if isinstance(table, pd.DataFrame):
            return take_by_name(X, table.columns, self.support_)
        return table[:, self.support_]

    def explain(self) -> pd.DataFrame:
        """Say what became of each column, and why.

        Returns
        -------
        pandas.DataFrame
            A row per column of `X`, with its `type`, its `score`, whether it was `kept`, `why`,
            and what else the method knows of it.
        """
        check_is_fitted(self)
        why = self._spread(np.array(self._reasons(), dtype=object), "")
        why[list(self._aside)] = list(self._aside.values())
        return pd.DataFrame(
            {
                "type": self._types.tolist(),
                "score": self._spread(self._usable_scores, np.nan),
                **self._extra_columns(),
                "kept": self.support_,
                "why": why.tolist(),
            },
            index=pd.Index(self._names.to_flat_index(), name="column"),
        )

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return the names of the kept columns.

        Parameters
        ----------
        input_features : list of str, optional
            A name for each column, if the table given to `fit` had none.

        Returns
        -------
        ndarray
        """
        check_is_fitted(self)
        # scikit-learn knows only names that are text, and would call column 7 "x0" if it is first.
        unnamed = self._names.equals(pd.RangeIndex(self.n_features_in_))
        if input_features is None and not unnamed and not hasattr(self, "feature_names_in_"):
            return self._names[self.support_].to_numpy(dtype=object)
        return super().get_feature_names_out(input_features)

    def _screen(self, X: Any, y: Any, groups: Any = None) -> ScreenedTable:
        """Begin a fit: check the options and the input, and note what `explain` will need."""
        self.__dict__.pop("support_", None)  # A failed refit must not leave the old choice.
        self._check_options()
        y = y if self.needs_labels else Target.absent()
        task = getattr(self, "task", CLASSES_ONLY)
        data = ScreenedTable.of(X, y, self.categorical_features, task, groups)
        self._check_columns(data.original, reset=True)
        if data.usable.n_columns == 0:
            reasons = "; ".join(sorted(set(data.set_aside.values())))
            raise ValueError(f"X has no usable column ({reasons}).")
        self._names, self._fitted_on_frame = data.names, isinstance(data.original, pd.DataFrame)
        self._types = np.where(data.table.nominal, "nominal", "numeric")
        self._usable, self._aside = data.positions, data.set_aside
        if self.needs_labels:
            self.task_ = data.target.task
        return data

    def _check_columns(self, X: pd.DataFrame | np.ndarray, *, reset: bool) -> None:
        if reset and isinstance(X, np.ndarray) and not hasattr(self, "feature_names_in_"):
            self.n_features_in_ = X.shape[1]  # Looking for names would take a tenth of a small fit.
            return
        named = with_distinct_names(X) if isinstance(X, pd.DataFrame) else X
        validate_data(self, named, skip_check_array=True, reset=reset)

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "support_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = self.needs_labels
        tags.input_tags.allow_nan = tags.input_tags.string = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    @abstractmethod
    def _reasons(self) -> list[str]:
        """Why each usable column was kept or dropped."""

    def _extra_columns(self) -> dict[str, np.ndarray]:
        return {}

    def _check_options(self) -> None:
        """Refuse bad options before any work. The shared ones go by name, in any subclass."""
        check_declared(self)
        options = vars(self)
        if options.get("n_bins", "auto") != "auto":
            check_number(options["n_bins"], "n_bins", 2, 250, whole=True)
        for name, choices in ("binning", ["quantile", "uniform"]), ("task", TASKS):
            if name in options:
                check_choice(options[name], name, choices)
        if not isinstance(clip := options.get("clip_outliers", True), bool | np.bool_):
            raise ValueError(f"clip_outliers must be True or False, not {clip!r}.")
        n_jobs = options.get("n_jobs")
        if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
            raise ValueError(f"n_jobs must be None or a whole number other than 0, not {n_jobs!r}.")

    def _spread(self, per_usable: np.ndarray, fill: Any) -> np.ndarray:
        spread = np.full(self.n_features_in_, fill, dtype=per_usable.dtype)
        spread[self._usable] = per_usable
        return spread

    def _mask(self, chosen: np.ndarray) -> np.ndarray:
        mask = np.zeros(self.n_features_in_, dtype=bool)
        mask[self._usable[chosen]] = True
        return mask

    def _name(self, usable_column: int | np.integer) -> str:
        name = self._names[self._usable[usable_column]]
        return name if isinstance(name, str) else f"column {name}"


class Selector(TableSelector):
    """A selection method that needs only the table and the target."""

    def fit(self, X: Any, y: Any = None) -> Self:
        """Choose the columns.

        Parameters
        ----------
        X : frame or array of shape (rows, columns)
            Numbers, text, dates and missing values, as they are.
        y : array of shape (rows,)
            The target.

        Returns
        -------
        self
        """
        data = self._screen(X, y)
        with one_native_thread():
            table = clip_outliers(data.usable) if vars(self).get("clip_outliers") else data.usable
            self.support_ = self._fit(table, self._labels_from(data.target))
        return self

    def _labels_from(self, target: Target) -> np.ndarray:
        """What `_fit` learns from: class codes, or the bins of a numeric target."""
        return target.codes

    @abstractmethod
    def _fit(self, table: Table, labels: np.ndarray) -> np.ndarray:
        """Set `_usable_scores`, and return the mask of kept columns over *all* columns."""


@with_options
class Ranker(Selector):
    """A method that orders all the columns and keeps the best `n_features_to_select`.

    That is a count, a share of the columns, or None for half of them.
    """

    n_features_to_select: int | float | None = None
    # The best k are the first k of `ranking_` from any fit of size k or more.
    nested: ClassVar[bool] = True

    @abstractmethod
    def _score(self, table: Table, labels: np.ndarray) -> np.ndarray:
        """A score per usable column. Higher is better."""

    def _fit(self, table: Table, labels: np.ndarray) -> np.ndarray:
        self._size = self._requested_size()
        scores = self._usable_scores = self._score(table, labels)
        lowest = scores.min()
        self.scores_ = self._spread(scores, 0.0 if lowest > 0 else np.nextafter(lowest, -np.inf))
        order = np.append(self._usable[best_first(scores)], sorted(self._aside)).astype(np.intp)
        self.ranking_ = np.empty(len(order), dtype=np.intp)
        self.ranking_[order] = np.arange(1, len(order) + 1)
        return self.ranking_ <= self._size

    def _requested_size(self) -> int:
        asked, available = self.n_features_to_select, self.n_features_in_
        if asked is None:
            return min(max(1, available // 2), len(self._usable))
        size = size_as_count(asked, available, "n_features_to_select")
        if asked > available:
            message = f"n_features_to_select={asked}, but X has {available} columns: keeping all."
            warnings.warn(message, UserWarning, stacklevel=4)
        return size

    def _extra_columns(self) -> dict[str, np.ndarray]:
        return {"rank": self.ranking_}

    def _reasons(self) -> list[str]:
        return [
            f"rank {rank}, {'within' if rank <= self._size else 'outside'} the best {self._size}: "
            + self._detail(column)
            for column, rank in enumerate(self.ranking_[self._usable])
        ]

    def _detail(self, column: int) -> str:
        """What a usable column's rank rests on, in words."""
        return f"score {self._usable_scores[column]:.3g}"


class GreedyRanker(Ranker):
    """A method that picks columns one at a time. Columns never picked follow by relevance.

    What a pick was worth depends on the picks before it, so `scores_` only restates the order:
    1 for the first pick, falling evenly towards 0. `relevance_` judges each column alone.
    """

    def _scores_from_picks(self, picks: np.ndarray, relevance: np.ndarray) -> np.ndarray:
        self._relevance, self.relevance_ = relevance, self._spread(relevance, 0.0)
        order = pd.unique(np.append(picks, best_first(relevance)))
        scores = np.empty(len(order))
        scores[order] = np.arange(len(order), 0, -1) / len(order)
        return scores

    def _extra_columns(self) -> dict[str, np.ndarray]:
        return {**super()._extra_columns(), "relevance": self.relevance_}
