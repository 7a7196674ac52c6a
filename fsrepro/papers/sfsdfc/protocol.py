"""The paper's experiment: repeated five-fold accuracy, with every baseline at SFSDFC's size."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd
from sklearn.base import clone
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.svm import SVC

from fsrepro.evaluation import RANDOM, Preparation, RandomSubset, StableKNN, evaluate
from fsrepro.papers.sfsdfc.datasets import is_discrete, load

CLASSIFIERS = {"3-NN": StableKNN(3), "linear SVM": SVC(kernel="linear")}
ALL_FEATURES = "All features"


def cross_validate(
    selectors: Mapping[str, Any],
    datasets: Iterable[str],
    classifier: str,
    *,
    inferred: bool = False,
    repeats: int = 10,
    seed: int = 0,
) -> pd.DataFrame:
    """Return accuracy (%) and subset size for each dataset, method and repeat of five folds.

    Filling gaps, min-max scaling and selection all happen inside the training fold. Selectors are
    told the documented column types. Two controls are added: all features, and a random subset
    for each size kept.
    """
    controls = {RANDOM: RandomSubset(seed)} if selectors else {}
    results = {}
    for name in datasets:
        X, y = load(name, inferred=inferred)
        typed = {
            method: clone(selector).set_params(categorical_features=is_discrete(X))
            for method, selector in selectors.items()
        }
        folds = evaluate(
            {**typed, **controls, ALL_FEATURES: None},
            X,
            y,
            classifiers={classifier: CLASSIFIERS[classifier]},
            cv=RepeatedStratifiedKFold(n_splits=5, n_repeats=repeats, random_state=seed),
            sizes="SFSDFC" if "SFSDFC" in selectors else None,
            preparation=Preparation("minmax", before_selection=True, snap=True),
            n_jobs=-1,
        )
        folds = folds.assign(accuracy=100 * folds.score, size=folds.n_selected.astype(float))
        repeat = (folds.fold // 5).rename("repeat")
        by_repeat = folds.groupby([folds.selector.rename("method"), repeat])
        order = [*selectors, *controls, ALL_FEATURES]
        results[name] = by_repeat[["accuracy", "size"]].mean().loc[order]
    return pd.concat(results, names=["dataset"]).reset_index()
