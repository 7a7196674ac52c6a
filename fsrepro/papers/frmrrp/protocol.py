"""The paper's experiments: classifiers on 70/30 splits, with and without selection."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import ShuffleSplit
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from fsrepro.comparison.result import joined
from fsrepro.evaluation import ALL_COLUMNS, Preparation
from fsrepro.evaluation.methods import stated_size
from fsrepro.papers.frmrrp.datasets import dataset_names, load
from fsrepro.papers.frmrrp.subsets import all_subsets, fitnesses
from fsrepro.papers.measuring import choose_subsets, measure, score_subsets
from fsrepro.papers.published import load_published
from fsrepro.papers.readings import check_answers
from fsrepro.papers.result import Rerun, with_extra
from fsrepro.selectors import FRMRRP
from fsrepro.selectors.genetic import GeneticSelector

READINGS: dict[str, tuple] = {
    "tie_vote": ("final", "filtered again"),
    "n_bins": (10, 3, 4, 5, 6, 7, 8, 9),
    "optdigits": ("scaled", "unscaled"),
}
# The defaults of R's e1071: an RBF kernel, C = 1 and γ = 1 / columns.
SVM = SVC(gamma="auto")
STANDARDISED = Preparation("standard", snap=True)


class _FilteredAgain(FRMRRP):
    """Filters the outcome of the tie vote, so that no two kept columns pass the threshold."""

    def _evolve(self, fitness: Any, n_columns: int, population_size: int) -> np.ndarray:
        return fitness.filter(super()._evolve(fitness, n_columns, population_size))


def searches(
    seed: int = 0, n_generations: int = 200, n_bins: int = 10, tie_vote: str = "final"
) -> dict[str, Any]:
    """The paper's genetic algorithm with each of its three fitness functions."""
    check_answers(READINGS, tie_vote=tie_vote)
    options: dict[str, Any] = {"n_generations": n_generations, "random_state": seed}
    options |= {"n_bins": n_bins, "binning": "uniform", "task": "classification"}
    proposed = FRMRRP if tie_vote == "final" else _FilteredAgain
    return {
        "CFS": GeneticSelector(fitness="cfs", **options),
        "mRMR": GeneticSelector(fitness="mrmr", **options),
        "fRMRRP": proposed(solver="ga", clip_outliers=False, **options),
    }


def splits(repeats: int, seed: int) -> ShuffleSplit:
    """Random splits into 70% and 30%. Fewer repeats give the first of the same splits."""
    return ShuffleSplit(repeats, test_size=0.3, random_state=seed)


def compare_methods(
    extra: Mapping[str, Any],
    *,
    datasets: Iterable[str] = ("all",),
    repeats: int = 10,
    seed: int = 0,
    n_generations: int = 200,
    tie_vote: str = "final",
    n_bins: int = 10,
    optdigits: str = "scaled",
    n_jobs: int | None = -1,
) -> Rerun:
    """Run Table 4, on which Tables 5 to 7 and Figure 3 rest, under one reading."""
    methods = with_extra(searches(seed, n_generations, n_bins, tie_vote), extra)
    return run(methods, dataset_names(datasets), repeats, seed, optdigits, n_jobs)


def run(
    methods: Mapping[str, Any],
    datasets: Iterable[str],
    repeats: int,
    seed: int,
    optdigits: str = "scaled",
    n_jobs: int | None = -1,
) -> Rerun:
    """Score all features and any methods with the SVM. Selection and scaling see no test row.

    A method that takes a size, and was built with none, keeps as many columns as "fRMRRP".
    """
    check_answers(READINGS, optdigits=optdigits)
    sized = {name: method for name, method in methods.items() if stated_size(method)}
    others = {name: method for name, method in methods.items() if name not in sized}
    tables = {name: load(name) for name in datasets}
    scores = {}
    for name, (X, y) in tables.items():
        # e1071 gives up scaling if a column is constant, as two of Optdigits' are.
        unscaled = name == "optdigits" and optdigits == "unscaled"
        runs = [
            ({ALL_COLUMNS: None}, None, Preparation() if unscaled else STANDARDISED),
            (others, "fRMRRP" if "fRMRRP" in others else None, STANDARDISED),
            (sized, None, STANDARDISED),
        ]
        options: dict[str, Any] = {
            "classifiers": {"SVM": SVM},
            "cv": splits(repeats, seed),
            "n_jobs": n_jobs,
        }
        rows = pd.concat(
            measure(some, X, y, sizes=sizes, preparation=how, **options)
            for some, sizes, how in runs
            if some
        )
        order = rows.selector.map([ALL_COLUMNS, *methods].index).argsort(kind="stable")
        scores[name] = rows.assign(repeat=rows.fold).iloc[order]
    printed = load_published("frmrrp/table04").reindex(list(tables))
    widths = {name: X.shape[1] for name, (X, _) in tables.items()}
    return Rerun(joined(scores), widths, "accuracy", printed=printed, rows=["dataset"])


def compare_top_subsets(
    extra: Mapping[str, Any],
    *,
    repeats: int = 100,
    seed: int = 0,
    n_bins: int = 10,
    n_jobs: int | None = None,
) -> Rerun:
    """Run Table 1: three classifiers on Wine's three best subsets by CFS and by mRMR.

    The subsets are chosen on all rows, and so are those of `extra`, each at its own size.
    """
    X, y = load("wine")
    subsets, every = all_subsets(X.shape[1]), np.arange(len(y))
    cfs, mrmr, _ = fitnesses(X, y, n_bins)
    best = {
        f"{name} {rank}": tuple(np.flatnonzero(subsets[row]).tolist())
        for name, scores in {"CFS": cfs(subsets), "mRMR": mrmr(subsets)}.items()
        for rank, row in enumerate(np.argsort(-scores, kind="stable")[:3], start=1)
    }
    chosen = pd.DataFrame({"selector": list(best), "columns": list(best.values())})
    chosen = chosen.assign(fold=0, size=pd.array([None] * len(best), "Int64"), fit_time=0.0)
    if len(with_extra(best, extra)) > len(best):
        chosen = pd.concat([chosen, choose_subsets(extra, X, y, [(every, every)])])
    classifiers = {
        "SVM": SVM,
        "Decision tree": DecisionTreeClassifier(random_state=0),
        "Naive Bayes": GaussianNB(),
    }
    options = {"cv": splits(repeats, seed), "preparation": STANDARDISED, "n_jobs": n_jobs}
    rows = score_subsets(chosen, X, y, classifiers=classifiers, **options)
    printed = load_published("frmrrp/table01", index_col=[0, 1]).set_axis(list(best)).T
    scores = joined({"wine": rows.assign(repeat=rows.fold)})
    return Rerun(scores, {"wine": X.shape[1]}, "accuracy", printed=printed, rows=["classifier"])


EXPERIMENTS = {
    "table01": compare_top_subsets,
    **dict.fromkeys(["table04", "table05", "table06", "table07", "fig03"], compare_methods),
}
