"""The paper's recurring charts: a score per attribute, and accuracy by subset size."""

from collections.abc import Collection, Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from fsrepro.evaluation import RANDOM
from fsrepro.papers.result import ALL_FEATURES, Rerun
from fsrepro.plots import method_colour, method_styles
from fsrepro.plots.style import INK

_MUTED = "#C4C4C4"


def plot_criterion(J: pd.Series, n_best: int, papers_best: Collection[int] = ()) -> Axes:
    """Bars of J by attribute number, with our best coloured and the paper's best marked."""
    figure, ax = plt.subplots(figsize=(8, 3.5))
    best = J.nsmallest(n_best)
    ax.bar(J.index, J, width=0.8 if J.index.max() < 100 else 1, color=_MUTED)
    colour = method_colour("FS-CSH")
    ax.bar(best.index, best, color=colour)
    ax.plot(best, "o", color=colour, markersize=4, label=f"our best {n_best}")
    if papers_best:
        marked = J[list(papers_best)] + 0.06 * J.max()
        ax.plot(marked, "v", color=INK, markersize=7, label=f"the paper's best {len(marked)}")
    ax.set(xlabel="attribute, counted from 1", ylabel="J (lower is better)")
    ax.margins(x=0.01)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    if len(J) <= 30:
        ax.set_xticks(J.index)
    ax.grid(visible=False, axis="x")
    figure.legend(loc="outside lower center", ncols=2)
    return ax


def plot_accuracy(results: Mapping[str, Rerun], title: str) -> tuple[Figure, pd.DataFrame]:
    """Draw mean accuracy by size, ± one spread, and return the numbers too.

    Each classifier and protocol has a row, in which the results stand side by side.
    """
    summaries = {name: result.mean_and_spread() for name, result in results.items()}
    first = next(iter(summaries.values()))[0]
    panels = first.index.droplevel("size").unique()
    figure, axes = plt.subplots(
        len(panels),
        len(results),
        figsize=(8.8, 0.9 + 2.7 * len(panels)),
        sharey="row",
        squeeze=False,
    )
    for letter, (protocol, classifier), row in zip("abcdef", panels, axes, strict=False):
        panel = classifier + f", {protocol}" * (len(panels.unique("protocol")) > 1)
        for ax, (name, parts) in zip(row, summaries.items(), strict=True):
            mean, spread = (part.xs(protocol).xs(classifier) for part in parts)
            _draw_curves(ax, mean.dropna(axis=1), spread)
            ax.set_title(f"({letter}) {panel}: {name}", fontsize=9.5)
            ax.label_outer()
    handles, labels = axes[-1, 0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside lower center", ncols=len(labels))
    figure.suptitle(title)
    numbers = {name: mean.join(sd.add_suffix(" sd")) for name, (mean, sd) in summaries.items()}
    return figure, pd.concat(numbers, names=["run"])


def _draw_curves(ax: Axes, mean: pd.DataFrame, spread: pd.DataFrame) -> None:
    sizes = mean.index.to_numpy()
    step = np.diff(sizes).min() if len(sizes) > 1 else 1
    for place, (name, style) in enumerate(method_styles(mean.columns).items()):
        if name in (ALL_FEATURES, RANDOM):
            style["marker"] = ""
            ax.plot(mean[name], label=name, linewidth=1.3, **style)
            continue
        # Methods often choose the same columns, so each is nudged sideways to stay in sight.
        at = sizes + 0.06 * step * (place - 2)
        width, layer = (2.4, 3) if name == "FS-CSH" else (1.3, 2)
        ax.plot(at, mean[name], label=name, linewidth=width, zorder=layer, **style)
        ends = mean[name] - spread[name], mean[name] + spread[name]
        ax.vlines(at, *ends, color=style["color"], linewidth=0.9, alpha=0.5)
    ax.set(xticks=sizes, xlabel="attributes kept", ylabel="accuracy (%)")
