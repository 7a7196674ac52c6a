"""The paper's two ways of measuring accuracy, its classifiers and its rival selectors."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.model_selection import RepeatedStratifiedKFold, StratifiedShuffleSplit
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from fsrepro import FSCSH, MIFS, FisherScore, LaplacianScore, ReliefF
from fsrepro.evaluation import ALL_COLUMNS, RANDOM, RandomSubset, StableKNN, cached, evaluate
from fsrepro.papers.fscsh.logistic import ConvergedLogistic

TEST_SHARE = 0.2
N_FOLDS = 10


def rivals() -> dict[str, Any]:
    """The four baselines, under the paper's names for them."""
    return {"MIFS": MIFS(), "FS": FisherScore(), "LS": LaplacianScore(), "reliefF": ReliefF()}


def classifiers(*names: str) -> dict[str, Any]:
    """Some of "LR", "K-NN", "DT" and "SVM", with the paper's settings."""
    known = {
        "LR": ConvergedLogistic(),
        "K-NN": StableKNN(n_neighbors=5),
        "DT": DecisionTreeClassifier(random_state=0),
        "SVM": SVC(),
    }
    return {name: known[name] for name in names}


@cached
def som_criterion(X: pd.DataFrame, y: Any, selector: FSCSH) -> pd.Series:
    """J for each column from a copy of `selector`, kept on disk for the next notebook."""
    return pd.Series(clone(selector).fit(X, y).criterion_, X.columns, name="J")


def training_part(X: pd.DataFrame, y: pd.Series, seed: int) -> tuple[pd.DataFrame, pd.Series]:
    """The 80% of the rows that the first split of `held_out` trains on."""
    train, _ = next(_splits(1, seed).split(X, y))
    return X.iloc[train], y.iloc[train]


def rank_attributes(
    selectors: Mapping[str, Any], X: pd.DataFrame, y: pd.Series, size: int
) -> pd.DataFrame:
    """Each selector's best `size` columns by name, best first: a row per rank."""
    fitted = {
        name: clone(selector).set_params(n_features_to_select=size).fit(X, y)
        for name, selector in selectors.items()
    }
    best = {name: X.columns[np.argsort(fit.ranking_)[:size]] for name, fit in fitted.items()}
    return pd.DataFrame(best, index=pd.RangeIndex(1, size + 1, name="rank"))


def ten_fold(
    rankings: pd.DataFrame,
    X: pd.DataFrame,
    y: pd.Series,
    models: Mapping[str, Any],
    sizes: Sequence[int],
    repeats: int,
    seed: int,
) -> pd.DataFrame:
    """Cross-validate rankings made beforehand: the paper's "80% train, 10-fold" figures.

    The rankings have seen every fold's test rows, so the accuracies are optimistic. Returns
    percentages, with a row per classifier, size and repeat and a column per selector.
    """
    positions = {name: X.columns.get_indexer(best).tolist() for name, best in rankings.items()}
    cv = RepeatedStratifiedKFold(n_splits=N_FOLDS, n_repeats=repeats, random_state=seed)
    scores = evaluate(positions, X, y, classifiers=models, cv=cv, sizes=sizes, n_jobs=-1)
    return _percentages(scores.assign(repeat=scores["fold"] // N_FOLDS), sizes)


def held_out(
    selectors: Mapping[str, Any],
    X: pd.DataFrame,
    y: pd.Series,
    models: Mapping[str, Any],
    sizes: Sequence[int],
    repeats: int,
    seed: int,
) -> pd.DataFrame:
    """Rank and train on 80% and test on the rest, anew in each repeat: the "20% test" figures.

    The result is shaped like `ten_fold`'s, with two controls that the paper lacks.
    """
    selectors = {**selectors, RANDOM: RandomSubset(seed), ALL_COLUMNS: None}
    scores = evaluate(
        selectors, X, y, classifiers=models, cv=_splits(repeats, seed), sizes=sizes, n_jobs=-1
    )
    return _percentages(scores.assign(repeat=scores["fold"]), sizes)


def mean_and_spread(accuracy: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The mean and the standard deviation over the repeats, per classifier and size."""
    groups = accuracy.groupby(["classifier", "size"], sort=False)
    return groups.mean(), groups.std()


def _splits(repeats: int, seed: int) -> StratifiedShuffleSplit:
    return StratifiedShuffleSplit(repeats, test_size=TEST_SHARE, random_state=seed)


def _percentages(scores: pd.DataFrame, sizes: Sequence[int]) -> pd.DataFrame:
    unsized = scores["size"].isna()  # All columns: the same at every size.
    parts = [scores[~unsized], *(scores[unsized].assign(size=size) for size in sizes)]
    table = pd.concat(parts).astype({"size": int})
    table = table.pivot_table("score", ["classifier", "size", "repeat"], "selector")
    return 100 * table.loc[scores["classifier"].unique(), scores["selector"].unique()].rename_axis(
        columns=None
    )
