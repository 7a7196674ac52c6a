"""The paper's datasets and its experiment: an SVM on 70/30 splits, with and without selection."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd
from pandas.api.types import is_numeric_dtype
from sklearn.model_selection import ShuffleSplit
from sklearn.svm import SVC

from fsrepro import FRMRRP, load_dataset
from fsrepro.evaluation import Preparation, evaluate
from fsrepro.papers.published import load_published
from fsrepro.selectors.genetic import GeneticSelector

ALL_FEATURES = "All features"

# The defaults of R's e1071: an RBF kernel, C = 1 and γ = 1 / columns.
SVM = SVC(gamma="auto")
STANDARDISED = Preparation("standard", snap=True)


def dataset_names(wanted: Iterable[str] = ("all",)) -> list[str]:
    """The `wanted` datasets in the order of the paper's Table 4; "all" stands for the 21."""
    known, wanted = load_published("frmrrp/table04").index.tolist(), set(wanted)
    if not wanted or not wanted <= {*known, "all"}:
        raise ValueError(f'Choose "all" or some of {", ".join(known)}; not {sorted(wanted)}.')
    return [name for name in known if wanted & {name, "all"}]


def load(name: str) -> tuple[pd.DataFrame, pd.Series]:
    """A dataset as the paper used it: complete rows, and every column as a number."""
    X, y = load_dataset(name)
    if name == "coil2000":  # Only the customer subtype has anything like the stated 41 classes.
        X, y = X.drop(columns="MOSTYPE").assign(CARAVAN=y), X["MOSTYPE"].astype(int)
    elif name == "ionosphere":
        X = X.drop(columns="a02")  # Constant; the paper counts 33 attributes.
    complete = X.notna().all(axis=1)
    return X[complete].apply(_as_numbers), y[complete]


def searches(seed: int, n_generations: int = 200) -> dict[str, Any]:
    """The paper's genetic algorithm with each of its three fitness functions."""
    options: dict[str, Any] = {"n_generations": n_generations, "random_state": seed}
    return {
        "CFS": GeneticSelector(fitness="cfs", **options),
        "mRMR": GeneticSelector(fitness="mrmr", **options),
        "fRMRRP": FRMRRP(solver="ga", **options),
    }


def splits(repeats: int, seed: int) -> ShuffleSplit:
    """Random splits into 70% and 30%. Fewer repeats give the first of the same splits."""
    return ShuffleSplit(repeats, test_size=0.3, random_state=seed)


def run(
    selectors: Mapping[str, Any],
    datasets: Iterable[str],
    *,
    repeats: int,
    seed: int,
    scaled: bool = True,
) -> pd.DataFrame:
    """SVM accuracy (%) and subset size for each dataset, method and split.

    A selector of None keeps all columns. Selection and scaling see the training rows only.
    """
    results = {}
    for name in datasets:
        X, y = load(name)
        scores = evaluate(
            selectors,
            X,
            y,
            classifiers={"SVM": SVM},
            cv=splits(repeats, seed),
            preparation=STANDARDISED if scaled else Preparation(),
            n_jobs=-1,
        )
        results[name] = pd.DataFrame(
            {
                "method": scores["selector"],
                "split": scores["fold"],
                "accuracy": 100 * scores["score"],
                "size": scores["n_selected"].astype(float),
            }
        )
    return pd.concat(results, names=["dataset", None]).reset_index(0).reset_index(drop=True)


def _as_numbers(column: pd.Series) -> pd.Series:
    if isinstance(column.dtype, pd.CategoricalDtype) and not is_numeric_dtype(
        column.cat.categories
    ):
        return column.cat.codes.astype(float)
    return column.astype(float)
