"""Who races whom, on what work, and how their answers are compared.

A contestant takes a table and returns an answer. Everything it does is timed, except that
`Race.prepare` first puts the table in the form that both sides are to get.
"""

import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.feature_selection import f_classif, mutual_info_classif

import fsrepro
from benchmarks.stopwatch import SelfTimed
from benchmarks.workloads import as_numbers
from fsrepro.measures.binning import bin_columns
from fsrepro.measures.circle import map_labels
from fsrepro.measures.design import Association
from fsrepro.measures.information import Information
from fsrepro.measures.subset_fitness import FRMRRPFitness
from fsrepro.tabular.encoding import encode_table
from tests.reference import naive

SIZE = 20
Contestant = Callable[[Any, np.ndarray], Any]


@dataclass(frozen=True)
class Race:
    name: str
    rival: str
    target: float
    ours: Contestant
    peer: Contestant
    agree: Callable[[Any, Any], bool] | None = None  # None where the methods differ.
    prepare: Callable[[Any], Any] = lambda X: X
    # Tables on which the methods differ: most peers take a nominal column's codes for numbers.
    differs_on: tuple[str, ...] = ("mixed",)


def picks(selector: Any) -> Contestant:
    return lambda X, y: np.argsort(selector.fit(X, y).ranking_)[:SIZE].tolist()


def fitted(selector: Any, attribute: str) -> Contestant:
    return lambda X, y: getattr(selector.fit(X, y), attribute)


def binned(X: Any) -> np.ndarray:
    return np.ascontiguousarray(bin_columns(encode_table(X), 10, "quantile")[0].T).clip(0, 9)


def praznik(method: str, X: np.ndarray, y: np.ndarray) -> SelfTimed:
    with tempfile.NamedTemporaryFile() as codes:
        np.vstack([X.T, y]).astype(np.uint8).tofile(codes.name)
        script = Path(__file__).with_name("praznik.R")
        command = ["Rscript", str(script), method, codes.name, str(len(X)), str(SIZE)]
        seconds, *chosen = subprocess.check_output(command, text=True).split()
    return SelfTimed(float(seconds), list(map(int, chosen)))


def mrmrs(X: Any, y: np.ndarray) -> Any:
    import polars
    from mrmrs import mrmr

    return len(
        mrmr(polars.from_numpy(as_numbers(X)), polars.Series("y", y), SIZE, "classification")
    )


def fast_relieff(X: Any, y: np.ndarray) -> np.ndarray:
    from fast_select import ReliefF

    selector = ReliefF(SIZE, discrete_limit=1, n_neighbors=10, backend="cpu", n_jobs=1)
    return selector.fit(as_numbers(X), y).feature_importances_


def fast_cfs(X: Any, y: np.ndarray) -> float:
    from fast_select import CFS

    return CFS(backend="cpu", n_jobs=1).fit(as_numbers(X), y).merit_


def skfeature_rfs(X: Any, y: np.ndarray) -> float:
    from skfeature.function.sparse_learning_based.RFS import rfs

    X = as_numbers(X)
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    W = rfs(X, y, mode="raw")
    residuals = X @ W - (2 * naive.indicators(y) - 1)
    return np.linalg.norm(residuals, axis=1).sum() + np.linalg.norm(W, axis=1).sum()


def skfeature_fcbf(X: np.ndarray, y: np.ndarray) -> Any:
    from skfeature.function.information_theoretical_based.FCBF import fcbf

    return fcbf(X, y, mode="index")


def skfeature_laplacian(X: Any, y: np.ndarray) -> Any:
    from skfeature.function.similarity_based.lap_score import lap_score
    from skfeature.utility.construct_W import construct_W

    X = naive.scaled(as_numbers(X))
    graph = construct_W(X, metric="euclidean", weight_mode="heat_kernel", k=5, t=1)
    return lap_score(X, mode="index", W=graph)  # Its default mode adds a quadratic re-sort.


def anova(X: Any, y: np.ndarray) -> np.ndarray:
    n_classes = y.max() + 1
    return f_classif(as_numbers(X), y)[0] * (n_classes - 1) / (len(y) - n_classes)


def numbasom_per_column(X: Any, y: np.ndarray) -> SelfTimed:
    """One ring of 21 neurons for the paper's 1000 passes, scaled up to all the rings."""
    from numbasom import SOM

    # A ring for each class against the rest; with two classes, one serves a numeric column.
    n_rings = np.where(encode_table(X).nominal | (y.max() > 1), y.max() + 1, 1).sum()
    X = as_numbers(X)
    points = map_labels(X[:, 1], y == 1)
    once = SelfTimed.of(lambda: SOM((1, 21), is_torus=True).train(points, 1000 * len(y)))
    return SelfTimed(once.seconds * n_rings, None)


def genoxide(X: Any, y: np.ndarray) -> float:
    import genoxide as gx

    table = encode_table(X)
    information = Information(table, y, 10, "uniform")
    fitness = FRMRRPFitness(information, Association(table), 0.75, 0.25, 0.8, np.sqrt)
    size = 10 * table.n_columns
    algorithm = gx.Ga(
        gx.Binary(table.n_columns),
        population_size=size,
        select=gx.Roulette(),
        crossover=gx.PointCrossover(),
        crossover_rate=0.7,
        mutation=gx.BitFlip(rate=0.05),
        scheme=gx.Generational(round(0.05 * size)),
        seed=0,
    )
    return algorithm.run(lambda p: fitness(p).clip(0), generations=199, batch=True).best_fitness


def our_fuzzy_rough(X: Any, y: np.ndarray) -> list[int]:
    selector = fsrepro.FuzzyRoughEntropy(n_features_to_select=SIZE).fit(X, y)
    return np.argsort(selector.ranking_)[: len(selector.entropies_)].tolist()


def naive_fuzzy_rough(X: Any, y: np.ndarray) -> list[int]:
    table = encode_table(X)
    return naive.fuzzy_rough(table.scaled(), y, table.nominal, SIZE)[0]


def same_start(ours: list[int], theirs: list[int]) -> bool:
    return ours[: len(theirs)] == theirs  # praznik stops once no column scores above 0.


def same_picks(ours: list[int], theirs: list[int]) -> bool:
    return {*ours[: len(theirs)]} == {*theirs}  # CMIM has exact ties, which praznik orders anyhow.


def against_praznik(name: str, theirs: str = "") -> Race:
    ours = picks(getattr(fsrepro, name)(n_features_to_select=SIZE, n_bins=10))
    agree = None if theirs else same_picks if name == "CMIM" else same_start
    return Race(name, "praznik", 2, ours, partial(praznik, theirs or name), agree, binned, ())


# Where answers are compared, ours has the textbook's settings, as the peer does.
LITERAL: dict[str, Any] = {"clip_outliers": False}
MRMR, MIFS = (method(n_features_to_select=SIZE) for method in (fsrepro.MRMR, fsrepro.MIFS))
RACES = [
    against_praznik("MRMR"),
    Race("MRMR", "mrmrs", 2, picks(MRMR), mrmrs),
    against_praznik("MIFS", theirs="MRMR"),
    Race("MIFS", "mrmrs", 2, picks(MIFS), mrmrs),
    *map(against_praznik, ["JMI", "CMIM", "DISR"]),
    Race("FCBF", "skfeature", 2, picks(fsrepro.FCBF(n_bins=10)), skfeature_fcbf, prepare=binned),
    Race(
        "ReliefF", "fast-select", 2, fitted(fsrepro.ReliefF(**LITERAL), "scores_"), fast_relieff,
        lambda ours, theirs: np.allclose(ours, theirs, atol=1e-5, rtol=0),
        differs_on=("mixed", "Optdigits"),  # Whole-number pixels tie for nearest neighbour.
    ),
    Race(
        "CFS", "fast-select", 10, fitted(fsrepro.CFS(n_bins=10, binning="uniform"), "merit_"),
        fast_cfs, lambda ours, theirs: abs(ours / theirs - 1) < 0.01,
    ),
    Race(
        "RFS", "skfeature", 100, fitted(fsrepro.RFS(**LITERAL), "objective_"), skfeature_rfs,
        lambda ours, theirs: abs(ours / theirs - 1) < 1e-3,
    ),
    Race("LaplacianScore", "skfeature", 2, picks(fsrepro.LaplacianScore()), skfeature_laplacian),
    Race(
        "FisherScore", "f_classif", 2, fitted(fsrepro.FisherScore(**LITERAL), "scores_"), anova,
        np.allclose,
    ),
    Race(
        "SFSDFC", "mutual_info_classif", 20, fitted(fsrepro.SFSDFC(), "support_"),
        lambda X, y: mutual_info_classif(as_numbers(X), y, random_state=0),
    ),
    Race("FSCSH (SOM)", "numbasom", 15, picks(fsrepro.FSCSH(solver="som")), numbasom_per_column),
    Race("FSCSH", "numbasom", 1000, picks(fsrepro.FSCSH()), numbasom_per_column),
    Race(
        "FRMRRP (GA)", "genoxide", 2, fitted(fsrepro.FRMRRP(solver="ga"), "fitness_"), genoxide,
        lambda ours, theirs: abs(ours / theirs - 1) < 0.05, differs_on=(),
    ),
    Race(
        "FuzzyRoughEntropy", "numpy", 20, our_fuzzy_rough, naive_fuzzy_rough, list.__eq__,
        differs_on=(),
    ),
]  # fmt: skip
