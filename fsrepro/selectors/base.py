"""What all selectors share: input handling, useless columns, ranking and `explain`."""

import warnings
from abc import abstractmethod
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from fsrepro.measures.ties import best_first
from fsrepro.tabular.screening import screen
from fsrepro.tabular.table import (
    Table,
    as_table_like,
    column_names,
    encode_table,
    with_distinct_names,
)
from fsrepro.tabular.target import encode_labels
from fsrepro.threads import one_native_thread

_MOST_INDICATOR_CELLS = 100_000_000


class TooLargeError(ValueError):
    """The table is past the method's stated limit. The message names the remedy."""


def check_choice(value: Any, name: str, choices: Sequence[str]) -> None:
    """Refuse an option that is not one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")


def check_number(value: Any, name: str, low: float, high: float = np.inf) -> None:
    """Refuse an option that is not a finite number from `low` to `high`."""
    check_scalar(value, name, Real, min_val=low, max_val=high)
    if not np.isfinite(value):
        raise ValueError(f"{name} must be finite, not {value!r}.")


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


class TableSelector(SelectorMixin, BaseEstimator):
    """A selector that takes tables as they are, and returns the user's own values and dtypes."""

    support_: np.ndarray
    needs_labels: ClassVar[bool] = True

    def transform(self, X: Any) -> Any:
        """The kept columns of `X`, untouched: a DataFrame for a DataFrame, else an array."""
        check_is_fitted(self)
        X = as_table_like(X)
        self._check_columns(X, reset=False)
        return X.iloc[:, self.support_] if isinstance(X, pd.DataFrame) else X[:, self.support_]

    def _check_columns(self, X: pd.DataFrame | np.ndarray, *, reset: bool) -> None:
        if isinstance(X, pd.DataFrame):
            X = with_distinct_names(X)
        validate_data(self, X, skip_check_array=True, reset=reset)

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


class Selector(TableSelector):
    """A selection method. Subclasses see only the usable columns, numbered from 0.

    `_usable` maps those numbers to the user's positions, and `_spread` widens an array to them.
    """

    categorical_features: Any

    def fit(self, X: Any, y: Any = None) -> Self:
        """Choose columns of `X` (an array or DataFrame, as it is) for the class labels `y`."""
        self.__dict__.pop("support_", None)  # A failed refit must not leave the old choice.
        self._check_options()
        X = as_table_like(X)
        table = encode_table(X, self.categorical_features)
        self._check_columns(X, reset=True)
        if table.n_rows == 1:
            raise ValueError("X has 1 sample: columns cannot be judged on a single row.")
        labels = encode_labels(y, table.n_rows)[0] if self.needs_labels else None
        self._names, self._types = column_names(X), np.where(table.nominal, "nominal", "numeric")
        usable, self._aside = screen(table, labels, self._names)
        if usable.n_columns == 0:
            reasons = "; ".join(sorted(set(self._aside.values())))
            raise ValueError(f"X has no usable column ({reasons}).")
        self._usable = np.delete(np.arange(table.n_columns), list(self._aside))
        with one_native_thread():
            self.support_ = self._fit(usable, np.zeros(0, int) if labels is None else labels)
        return self

    def explain(self) -> pd.DataFrame:
        """A row per column of `X`: its `type`, `score`, whether it was `kept`, and `why`."""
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

    _usable_scores: np.ndarray  # What `explain` shows as the score. Set by `_fit`.

    @abstractmethod
    def _fit(self, table: Table, labels: np.ndarray) -> np.ndarray:
        """Learn from the usable columns, and return the mask over *all* columns."""

    @abstractmethod
    def _reasons(self) -> list[str]:
        """Why each usable column was kept or dropped."""

    def _extra_columns(self) -> dict[str, np.ndarray]:
        return {}

    def _check_options(self) -> None:
        """Refuse bad options before any work. Subclasses add their own."""
        options = vars(self)
        if "n_bins" in options:
            check_scalar(options["n_bins"], "n_bins", Integral, min_val=2, max_val=250)
            check_choice(options["binning"], "binning", ["quantile", "uniform"])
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


class Ranker(Selector):
    """A method that orders all the columns and keeps the best `n_features_to_select`.

    That is a count, a share of the columns, or None for half of them.
    """

    n_features_to_select: int | float | None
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
        if isinstance(asked, bool) or not isinstance(asked, Real):
            pass
        elif isinstance(asked, Integral) and asked >= 1:
            if asked > available:
                message = (
                    f"n_features_to_select={asked}, but X has {available} columns: keeping all."
                )
                warnings.warn(message, UserWarning, stacklevel=4)
            return min(int(asked), available)
        elif 0 < asked <= 1:
            return max(1, int(asked * available + 1e-9))
        raise ValueError(
            "n_features_to_select must be None, a whole number of at least 1, "
            f"or a share between 0 and 1, not {asked!r}."
        )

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
        self.relevance_ = self._spread(relevance, 0.0)
        by_relevance = best_first(relevance)
        order = np.append(picks, by_relevance[~np.isin(by_relevance, picks)]).astype(np.intp)
        scores = np.empty(len(order))
        scores[order] = np.arange(len(order), 0, -1) / len(order)
        return scores

    def _extra_columns(self) -> dict[str, np.ndarray]:
        return {**super()._extra_columns(), "relevance": self.relevance_}
