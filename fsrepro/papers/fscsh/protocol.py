"""The paper's two ways of measuring accuracy, its classifiers and its rival selectors."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.model_selection import StratifiedKFold, StratifiedShuffleSplit
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from fsrepro.comparison.result import joined
from fsrepro.evaluation import ALL_COLUMNS, RANDOM, RandomSubset, StableKNN, cached
from fsrepro.evaluation.folds import Split
from fsrepro.papers.fscsh.data import EQUALISATIONS, papers_ranking, prepared
from fsrepro.papers.fscsh.logistic import ConvergedLogistic
from fsrepro.papers.measuring import choose_subsets, measure, score_subsets
from fsrepro.papers.published import load_published
from fsrepro.papers.readings import check_answers
from fsrepro.papers.result import Rerun, with_extra
from fsrepro.selectors import FSCSH, MIFS, FisherScore, LaplacianScore, ReliefF

RIVALS = ["MIFS", "FS", "LS", "reliefF"]
READINGS: dict[str, tuple] = {
    "ranked_on": ("all rows", "each 80% part"),
    "mifs": ("greedy", "own information"),
    "equalisation": EQUALISATIONS,
    "lower_rims": ("cheeks", "frames"),
    "equation_19": ("as printed", "halved"),
}
CLASSIFIERS = {
    "LR": ConvergedLogistic(),
    "K-NN": StableKNN(n_neighbors=5),
    "DT": DecisionTreeClassifier(random_state=0),
    "SVM": SVC(),
}
TEN_FOLD, TEST = "10-fold", "20% test"
_N_FOLDS = 10
_DATASETS = {  # The classifiers and the sizes that the paper tries on each.
    "pima": (["LR", "SVM"], range(1, 9)),
    "wdbc": (["LR", "SVM"], range(1, 7)),
    "musk_clean1": (["K-NN", "DT", "SVM"], range(15, 17)),
    "lsvt": (list(CLASSIFIERS), range(1, 7)),
    "olivetti_faces": (["SVM"], range(32, 257, 32)),
}


def splits(y: pd.Series, repeats: int, seed: int) -> list[Split]:
    """Stratified splits into 80% and 20%. Fewer repeats give the first of the same splits."""
    return list(StratifiedShuffleSplit(repeats, test_size=0.2, random_state=seed).split(y, y))


def on_ranked_rows(
    score: Callable[[pd.DataFrame, pd.Series], Any],
    X: pd.DataFrame,
    y: pd.Series,
    ranked_on: str,
    seed: int,
) -> Any:
    """Return `score` of all the rows, or its mean over the paper's twenty 80% parts."""
    check_answers(READINGS, ranked_on=ranked_on)
    if ranked_on == "all rows":
        return score(X, y)
    parts = [score(X.iloc[train], y.iloc[train]) for train, _ in splits(y, 20, seed)]
    return sum(parts) / len(parts)


def criterion(
    X: pd.DataFrame, y: pd.Series, ranked_on: str = "all rows", seed: int = 0, **options: Any
) -> pd.Series:
    """Return J for each column, kept on disk for the next notebook. `options` go to `FSCSH`."""
    selector = FSCSH(random_state=seed, n_jobs=-1, **options)
    return on_ranked_rows(partial(_criterion, selector), X, y, ranked_on, seed).rename("J")


@cached
def _criterion(selector: FSCSH, X: pd.DataFrame, y: pd.Series) -> pd.Series:
    return pd.Series(clone(selector).fit(X, y).criterion_, X.columns)


def compare_methods(
    dataset: str,
    protocols: Sequence[str],
    extra: Mapping[str, Any],
    *,
    sizes: Sequence[int] | None = None,
    repeats: int = 20,
    seed: int = 0,
    solver: str = "exact",
    ranked_on: str = "all rows",
    mifs: str = "greedy",
    equalisation: str = "per image",
    printed_ranking: bool = False,
    n_jobs: int | None = -1,
) -> Rerun:
    """Rank the attributes, then measure accuracy inside each 80% part or on the other 20%.

    Ranked on all rows, the methods have seen every test row. With `printed_ranking`, FS-CSH takes
    the attributes that the paper names, at the sizes that those reach.
    """
    check_answers(READINGS, ranked_on=ranked_on, mifs=mifs)
    X, y = prepared(dataset, equalisation)
    names, papers_sizes = _DATASETS[dataset]
    sizes = np.unique(papers_sizes if sizes is None else sizes).tolist()
    own = {
        "FS-CSH": FSCSH(solver=solver, random_state=seed),
        "MIFS": MIFS(beta=0.5 if mifs == "greedy" else 0, n_bins=10, binning="quantile"),
        "FS": FisherScore(clip_outliers=False),
        "LS": LaplacianScore(clip_outliers=False),
        "reliefF": ReliefF(clip_outliers=False),
    }
    if printed_ranking:
        own["FS-CSH"] = X.columns.get_indexer(papers_ranking(dataset)).tolist()
        sizes = [size for size in sizes if size <= len(own["FS-CSH"])] or [len(own["FS-CSH"])]
    parts, every = splits(y, repeats, seed), np.arange(len(y))
    shared = ranked_on == "all rows"
    ranked = [(every, every)] if shared else parts
    chosen = choose_subsets(with_extra(own, extra), X, y, ranked, sizes=sizes, n_jobs=n_jobs)

    data = X.to_numpy(float), y.to_numpy()
    options: dict[str, Any] = {
        "classifiers": {name: CLASSIFIERS[name] for name in names},
        "n_jobs": n_jobs,
    }
    scores = {}
    for protocol in protocols:
        folds = [
            [part] if protocol == TEST else _folds_within(part[0], y, seed + repeat)
            for repeat, part in enumerate(parts)
        ]
        every_fold, each = [fold for group in folds for fold in group], len(folds[0])
        runs = []
        for repeat, subsets in chosen.groupby("fold"):
            run = score_subsets(
                subsets, *data, cv=every_fold if shared else folds[repeat], **options
            )
            runs.append(run.assign(fold=run.fold + repeat * each))
        if protocol == TEST:
            controls = {RANDOM: RandomSubset(seed), ALL_COLUMNS: None}
            counts = sorted({*sizes, *chosen["columns"].map(len)})
            run = measure(controls, *data, cv=every_fold, sizes=counts, **options)
            runs.append(run.assign(size=run["size"].where(run["size"].isin(sizes))))
        rows = pd.concat(runs)
        label = f"{dataset}, {protocol}" if len(protocols) > 1 else dataset
        scores[label] = rows.assign(protocol=protocol, repeat=rows.fold // each)

    printed = load_published("fscsh/table07", index_col=[0, 1, 2])
    return Rerun(
        joined(scores),
        dict.fromkeys(scores, X.shape[1]),
        "accuracy",
        printed=printed if dataset == "musk_clean1" else printed.iloc[:0],
        rows=["protocol", "classifier", "size"],
    )


def _folds_within(rows: np.ndarray, y: pd.Series, seed: int) -> list[Split]:
    splitter = StratifiedKFold(_N_FOLDS, shuffle=True, random_state=seed)
    return [(rows[train], rows[test]) for train, test in splitter.split(rows, y.iloc[rows])]


EXPERIMENTS = {
    "fig10": partial(compare_methods, "pima", [TEN_FOLD]),
    "fig11": partial(compare_methods, "pima", [TEST]),
    "fig13": partial(compare_methods, "wdbc", [TEN_FOLD]),
    "fig14": partial(compare_methods, "wdbc", [TEST]),
    "table07": partial(compare_methods, "musk_clean1", [TEN_FOLD, TEST]),
    "fig17": partial(compare_methods, "lsvt", [TEN_FOLD]),
    "fig18": partial(compare_methods, "lsvt", [TEST]),
    "fig20": partial(compare_methods, "olivetti_faces", [TEN_FOLD, TEST]),
}
