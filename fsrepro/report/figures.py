"""The report's pictures."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator
from scipy.cluster.hierarchy import leaves_list, linkage

from fsrepro.measures.design import Association
from fsrepro.plots import literal, method_styles
from fsrepro.plots.style import BLUE, GREY, INK
from fsrepro.report.problem import Problem
from fsrepro.search.reasons import REDUNDANT
from fsrepro.search.selector_cv import SelectorCV
from fsrepro.tabular.screening import ScreenedTable

_MAPPED, _CONSIDERED = 24, 300
_LONGEST_LABEL = 26


def plot_score_by_size(selector: SelectorCV) -> Figure:
    """Each method's cross-validated score against the number of columns, and the choice."""
    results = selector.cv_results_.assign(score=100 * selector.cv_results_["score"])
    figure, ax = plt.subplots(figsize=(8, 3.6))
    ax.axhspan(
        100 * selector.threshold_,
        results["score"].max(),
        color=GREY,
        alpha=0.18,
        linewidth=0,
        label="Within one standard error of the best",
    )
    for name, style in method_styles(results["selector"].unique()).items():
        curve = results[results["selector"] == name]
        ax.plot(curve["size"], curve["score"], label=name, **style)
    size = selector.n_features_
    score = results.set_index(["selector", "size"])["score"][selector.method_, size]
    ax.plot(size, score, "o", label="The choice", markersize=15, markerfacecolor="none", color=INK)
    ax.set(xscale="log", xlabel="Columns kept", ylabel="Balanced accuracy (%)")
    sizes = results["size"].unique()
    ticks = [tick for tick in sizes if tick == sizes[-1] or tick * 1.15 < sizes[-1]]
    if sizes[-1] > 300:
        ticks = [tick for tick in ticks if tick not in (4, 6)]
    ax.set_xticks(ticks, map(str, ticks))
    ax.xaxis.set_minor_locator(NullLocator())
    ax.margins(y=0.1)
    figure.legend(loc="outside upper center", ncols=5, columnspacing=1.2)
    return figure


def associations(selector: SelectorCV, problem: Problem) -> pd.DataFrame:
    """How alike the best kept columns and the most redundant others are, like ones adjacent."""
    data = ScreenedTable.of(problem.X, problem.y, task=selector.task_)
    usable, positions = data.usable, data.positions
    best = np.argsort(selector.ranking_[positions])[:_CONSIDERED]
    everything = slice(0, len(best))
    association = Association(usable.subset(slice(None), best))
    strength = np.sqrt(association.squared(everything, everything)).round(6)

    leading = selector.support_[positions[best]] & (np.arange(len(best)) < _MAPPED // 2)
    others = strength - np.eye(len(best))
    # Those that repeat a kept column say most; then any that repeat each other.
    interest = others.max(axis=1) + (others[:, leading].max(axis=1, initial=0) >= REDUNDANT)
    shown = np.sort(np.lexsort((-interest, ~leading))[:_MAPPED])
    if len(shown) > 2:
        distances = (1 - strength[np.ix_(shown, shown)])[np.triu_indices(len(shown), 1)]
        shown = shown[leaves_list(linkage(distances.clip(0), "average"))]
    names = problem.X.columns[positions[best[shown]]]
    return pd.DataFrame(strength[np.ix_(shown, shown)], names, names)


def plot_redundancy(strength: pd.DataFrame, kept: list[str]) -> Figure:
    """A heat map of `associations`, with the kept columns in bold."""
    n = len(strength)
    side = 2.6 + 0.2 * n
    figure, ax = plt.subplots(figsize=(side + 1.2, side), layout="compressed")
    lower = np.ma.masked_array(strength, ~np.tri(n, dtype=bool))
    mesh = ax.pcolormesh(lower, cmap="Blues", vmin=0, vmax=1, edgecolor="white", linewidth=0.8)
    rows, columns = np.nonzero(np.tril(strength >= REDUNDANT, -1))
    ax.plot(columns + 0.5, rows + 0.5, "o", color="white", markersize=3.5)
    labels = [literal(_shortened(name)) for name in strength.index]
    ax.set_xticks(np.arange(n) + 0.5, labels, rotation=50, ha="right", rotation_mode="anchor")
    ax.set_yticks(np.arange(n) + 0.5, labels)
    for ticks in ax.get_xticklabels(), ax.get_yticklabels():
        for name, tick in zip(strength.index, ticks, strict=True):
            if name in kept:
                tick.set(color=BLUE, fontweight="bold")
    ax.set(aspect="equal", ylim=(n, 0))
    ax.tick_params(length=0)
    ax.grid(False)
    ax.spines[:].set_visible(False)
    bar = figure.colorbar(mesh, shrink=0.6, label="Association")
    bar.ax.spines[:].set_visible(False)
    return figure


def _shortened(name: str) -> str:
    name = "".join(character if character.isprintable() else " " for character in name)
    half = _LONGEST_LABEL // 2
    return name if len(name) <= _LONGEST_LABEL else f"{name[:half]}…{name[-half:]}"
