"""Race SelectorCV against Boruta and RFECV, on tables that it was not tuned on.

    python -m benchmarks.selector_cv

Rewrites benchmarks/selector_cv.csv and the tables of docs/selector-cv.md.
"""

import subprocess
import sys
import tempfile
import time
import warnings
import zipfile
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from bankai_boruta import BankaiBoruta
from lightgbm import LGBMClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import RFECV
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score

from benchmarks.record import record_table
from fsrepro import SelectorCV, load_dataset
from fsrepro.evaluation import Preparation, make_folds
from fsrepro.evaluation.preparation import Fold
from fsrepro.tabular.encoding import EncodedTable, encode_table
from fsrepro.tabular.target import Target

TABLES = {
    "tall": ["coil2000", "optdigits", "texture", "waveform"],
    "wide": ["arrhythmia", "khan", "lsvt", "musk_clean1", "olivetti_faces"],
    "mixed": ["bands", "credit_approval", "german_credit", "horse_colic"],
    "many classes": ["dermatology", "libras", "soybean_large"],
}
OURS, ALL = "SelectorCV", "All columns"
RESULTS = Path(__file__).with_suffix(".csv")


def boosting() -> LGBMClassifier:
    return LGBMClassifier(
        n_estimators=50, num_leaves=15, min_child_samples=10, n_jobs=1, verbose=-1
    )


CONTESTANTS = {
    OURS: SelectorCV,
    "Boruta": lambda: BankaiBoruta(random_state=0),
    "RFECV": lambda: RFECV(boosting(), step=0.15, cv=3, scoring="balanced_accuracy"),
}


def load(name: str) -> tuple[pd.DataFrame, np.ndarray]:
    """A table, less the classes that are too small to be in every fold."""
    X, y = khan() if name == "khan" else load_dataset(name)
    rows = (y.map(y.value_counts()).astype(int) >= 6).to_numpy()
    return X[rows].reset_index(drop=True), pd.factorize(y[rows])[0]


def khan() -> tuple[pd.DataFrame, pd.Series]:
    """The 2,308 genes of 83 tumours (Khan et al., 2001), as the ISLP package ships them."""
    with tempfile.TemporaryDirectory() as folder:
        fetch = ["pip", "download", "--quiet", "--no-deps", "--dest", folder, "ISLP==0.6.0"]
        subprocess.run([sys.executable, "-m", *fetch], check=True)
        with zipfile.ZipFile(next(Path(folder).glob("*.whl"))) as wheel:
            X, y = (
                pd.concat(
                    [
                        pd.read_csv(wheel.open(f"ISLP/data/Khan_{side}{part}.csv"))
                        for part in ("train", "test")
                    ],
                    ignore_index=True,
                )
                for side in "xy"
            )
    return X, y.iloc[:, 0]


def race(name: str, numbers: range = range(3)) -> list[dict]:
    """Each contestant's columns, CPU time and score in three outer folds."""
    X, y = load(name)
    data, target = EncodedTable(X, encode_table(X)), Target.of(y, len(y), "classification")
    rows = []
    for number, (train, test) in zip(numbers, make_folds(3, X, y), strict=False):
        fold = Fold(data, target, (train, test), Preparation("standard", one_hot=True))

        @cache
        def score(columns: tuple, fold: Fold = fold, train=train, test=test) -> float:
            if not columns:
                return 100 / (y.max() + 1)
            seen, unseen = fold.for_classifier(columns)
            models = boosting(), RandomForestClassifier(random_state=0), LogisticRegression()
            guesses = (model.fit(seen, y[train]).predict(unseen) for model in models)
            return 100 * np.mean([balanced_accuracy_score(y[test], each) for each in guesses])

        found = {ALL: (tuple(range(X.shape[1])), np.nan)}
        for method, make in CONTESTANTS.items():
            # The peers take only numbers, and are not charged for that.
            table = fold.for_selector(mixed_types=method == OURS, named=False)
            start = time.process_time()
            support = make().fit(table, y[train]).get_support(indices=True)
            found[method] = tuple(support.tolist()), time.process_time() - start
        rows += [
            {"table": name, "fold": number, "method": method, "kept": len(columns)}
            | {"seconds": seconds, "score": score(columns)}
            for method, (columns, seconds) in found.items()
        ]
    return rows


def record(results: pd.DataFrame) -> None:
    means = results.pivot_table(["kept", "seconds", "score"], "table", "method", sort=False)
    kept, seconds, score = means["kept"].clip(lower=1), means["seconds"], means["score"]
    lines = []
    for peer in "Boruta", "RFECV", ALL:
        lead = score[OURS] - score[peer]
        speed = np.exp(np.log(seconds.get(peer, np.nan) / seconds[OURS]).mean())
        share = np.exp(np.log(kept[OURS] / kept[peer]).mean())
        cells = f"{share:.2f}", f"{lead.mean():+.1f} ± {lead.sem():.1f}", f"{speed:.1f}×"
        lines.append([peer, *cells[:2], "" if peer == ALL else cells[2]])
    names = ["Against", "Our columns, as a share", "Our score, in points", "Our speed"]
    record_table("summary", pd.DataFrame(lines, columns=names), "selector-cv.md")

    sizes = results[results.method == OURS].groupby("table", sort=False).kept
    each = {
        "Table": kept.index,
        "Columns": kept[ALL].map("{:,.0f}".format),
        "We keep": sizes.min().astype(str) + "–" + sizes.max().astype(str),
        "Boruta keeps": kept["Boruta"].map("{:.0f}".format),
        "RFECV keeps": kept["RFECV"].map("{:.0f}".format),
        "Our score": score[OURS].map("{:.1f}".format),
        "Less Boruta's": (score[OURS] - score["Boruta"]).map("{:+.1f}".format),
        "Our seconds": seconds[OURS].map("{:.2f}".format),
        "Boruta's": seconds["Boruta"].map("{:.2f}".format),
    }
    record_table("tables", pd.DataFrame(each), "selector-cv.md")


def main() -> None:
    warnings.simplefilter("ignore")
    SelectorCV().fit(*load_dataset("hepatitis"))  # Compile.
    rows = []
    for name in sum(TABLES.values(), []):  # noqa: RUF017
        rows += (found := race(name))
        print(
            name,
            pd.DataFrame(found).groupby("method")[["kept", "seconds", "score"]].mean(),
            flush=True,
        )
    pd.DataFrame(rows).to_csv(RESULTS, index=False, float_format="%.4g")
    record(pd.DataFrame(rows))


if __name__ == "__main__":
    main()
