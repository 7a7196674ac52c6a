"""Measure accuracy as the papers do, which in two of them comes after the columns are chosen."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import chain
from typing import Any

import pandas as pd
from sklearn.dummy import DummyClassifier

from fsrepro.evaluation import evaluate
from fsrepro.evaluation.folds import Split

measure = partial(evaluate, task="classification", scoring="accuracy")


def choose_subsets(
    methods: Mapping[str, Any],
    X: pd.DataFrame,
    y: pd.Series,
    parts: Sequence[Split],
    **options: Any,
) -> pd.DataFrame:
    """Fit the methods on each part's training rows, and return their `columns` at each size."""
    rows = measure(methods, X, y, classifiers={"none": DummyClassifier()}, cv=parts, **options)
    return rows[["fold", "selector", "size", "columns", "fit_time"]]


def score_subsets(chosen: pd.DataFrame, X: Any, y: Any, **options: Any) -> pd.DataFrame:
    """Score one fold's rows of `choose_subsets` on other folds. `options` go to `evaluate`."""
    # The engine takes rankings, so methods whose subsets nest can share one pass over the folds.
    passes: dict[tuple[int, ...], dict[str, list[int]]] = {}
    for name, rows in chosen.groupby("selector", sort=False):
        subsets = sorted(rows["columns"], key=len)
        nested = len(set(chain(*subsets))) == len(subsets[-1])
        for group in [subsets] if nested else [[subset] for subset in subsets]:
            if not group[0]:
                raise ValueError(f"{name!r} kept no column.")
            ranking = list(dict.fromkeys(chain(*group)))
            passes.setdefault(tuple(map(len, group)), {})[name] = ranking
    scores = pd.concat(
        measure(rankings, X, y, sizes=sizes, **options) for sizes, rankings in passes.items()
    )
    about = chosen.drop(columns="fold").merge(
        scores.drop(columns=["size", "fit_time"]), on=["selector", "columns"]
    )
    return about[scores.columns]
