"""The paper's experiment: repeated five-fold accuracy, with every baseline at SFSDFC's size."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.svm import SVC

from fsrepro.comparison.result import joined
from fsrepro.evaluation import ALL_COLUMNS, RANDOM, Preparation, RandomSubset, StableKNN
from fsrepro.papers.measuring import measure
from fsrepro.papers.published import load_published
from fsrepro.papers.readings import check_answers
from fsrepro.papers.result import Rerun, with_extra
from fsrepro.papers.sfsdfc.datasets import DATASETS, INFERRED_LABELS, is_discrete, load
from fsrepro.selectors import CFS, MRMR, RFS, SFSDFC, FuzzyRoughEntropy, ReliefF
from fsrepro.selectors.base import Selector
from fsrepro.tabular.screening import MAX_LEVELS

RIVALS = ["MRMR", "CFS", "ReliefF", "RFS", "Zhang et al."]
METHODS = [*RIVALS, "SFSDFC"]
READINGS: dict[str, tuple] = {
    "algorithm": ("printed", "released", "released with its slip", "released with Algorithm 2"),
    "radius": (2 / 3, 0.2, 0.4),
    "types": ("declared", "square-root rule"),
    "baselines": ("binned", "each value a level"),
    "labels": ("stated", "inferred"),
}
_TABLES = {"table02": ("3-NN", StableKNN(3)), "table03": ("linear SVM", SVC(kernel="linear"))}
_N_FOLDS = 5


class _ReleasedWithItsSlip(SFSDFC):
    """The program finds a column's relevance by its place in its group, but in the whole table."""

    def _choose(self, centres: np.ndarray, relevance: np.ndarray, keep_centres: bool) -> np.ndarray:
        discrete = self.discrete_[self._usable]
        places = np.where(discrete, discrete.cumsum(), (~discrete).cumsum()) - 1
        return super()._choose(centres, relevance[places], keep_centres=False)


class _ReleasedWithAlgorithm2(SFSDFC):
    """The program's clusters, and the paper's choice from them."""

    def _choose(self, centres: np.ndarray, relevance: np.ndarray, keep_centres: bool) -> np.ndarray:
        return super()._choose(centres, relevance, keep_centres=True)


def proposed(algorithm: str = "printed", radius: float = 2 / 3) -> SFSDFC:
    """Return SFSDFC under one reading of which algorithm the paper's tables ran."""
    check_answers(READINGS, algorithm=algorithm)
    if algorithm == "printed":
        return SFSDFC(radius=radius)
    kinds = SFSDFC, _ReleasedWithItsSlip, _ReleasedWithAlgorithm2
    return dict(zip(READINGS["algorithm"][1:], kinds, strict=True))[algorithm](variant="released")


def compare_methods(
    table: str,
    extra: Mapping[str, Any],
    *,
    datasets: Iterable[str] = tuple(DATASETS),
    repeats: int = 10,
    seed: int = 0,
    algorithm: str = "printed",
    radius: float = 2 / 3,
    types: str = "declared",
    baselines: str = "binned",
    labels: str = "stated",
    n_jobs: int | None = -1,
) -> Rerun:
    """Run Table II or III: the six methods and `extra`, under one reading."""
    check_answers(READINGS, baselines=baselines)
    # A column with no more values than bins keeps them all.
    bins: dict[str, Any] = {
        "n_bins": 10 if baselines == "binned" else MAX_LEVELS,
        "binning": "quantile",
    }
    rivals = (
        MRMR(**bins),
        CFS(**bins),
        ReliefF(clip_outliers=False),
        RFS(clip_outliers=False),
        FuzzyRoughEntropy(),
    )
    own = dict(zip(METHODS, [*rivals, proposed(algorithm, radius)], strict=True))
    methods = with_extra(own, extra) | {RANDOM: RandomSubset(seed)}
    return cross_validate(table, methods, datasets, repeats, seed, types, labels, n_jobs)


def cross_validate(
    table: str,
    methods: Mapping[str, Any],
    datasets: Iterable[str],
    repeats: int,
    seed: int,
    types: str = "declared",
    labels: str = "stated",
    n_jobs: int | None = -1,
) -> Rerun:
    """Score any methods, and all features, with the classifier of "table02" or "table03".

    Missing values are filled, columns scaled and features selected inside each training fold.
    """
    check_answers(READINGS, types=types, labels=labels)
    classifier, estimator = _TABLES[table]
    tables = {
        name: load(name, inferred=labels == "inferred" and name in INFERRED_LABELS)
        for name in ([datasets] if isinstance(datasets, str) else datasets)
    }
    scores = {}
    for name, (X, y) in tables.items():
        typed = {
            label: clone(method).set_params(categorical_features=is_discrete(X))
            for label, method in methods.items()
            if isinstance(method, Selector) and (types == "declared" or label != "SFSDFC")
        }
        rows = measure(
            {**methods, **typed, ALL_COLUMNS: None},
            X,
            y,
            classifiers={classifier: estimator},
            cv=RepeatedStratifiedKFold(n_splits=_N_FOLDS, n_repeats=repeats, random_state=seed),
            sizes="SFSDFC" if "SFSDFC" in methods else None,
            preparation=Preparation("minmax", before_selection=True, snap=True),
            n_jobs=n_jobs,
        )
        order = rows.selector.map([*methods, ALL_COLUMNS].index).argsort(kind="stable")
        scores[name] = rows.assign(repeat=rows.fold // _N_FOLDS).iloc[order]
    printed = load_published(f"sfsdfc/{table}").loc[list(tables)]
    widths = {name: X.shape[1] for name, (X, _) in tables.items()}
    return Rerun(joined(scores), widths, "accuracy", printed=printed, rows=["dataset"])


EXPERIMENTS = {
    item: partial(compare_methods, table)
    for table, figure in (("table02", "fig02"), ("table03", "fig03"))
    for item in (table, figure)
}
