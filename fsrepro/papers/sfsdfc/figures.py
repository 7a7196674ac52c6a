"""The drawings in the SFSDFC notebooks."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from fsrepro.evaluation import RANDOM, RankTest
from fsrepro.papers.readings import FIRST
from fsrepro.plots import method_styles, plot_critical_difference
from fsrepro.plots.style import BLUE, GREY, INK, LIGHT, ORANGE


def plot_rank_tests(tests: Mapping[str, RankTest]) -> Figure:
    """Stack a critical-difference diagram for each test, titled by its key."""
    figure, axes = plt.subplots(len(tests), squeeze=False, figsize=(7.5, 2.5 * len(tests)))
    for ax, (title, test) in zip(axes.flat, tests.items(), strict=True):
        plot_critical_difference(test, ax, title)
    return figure


def plot_ranks_by_reading(tests: Mapping[str, RankTest]) -> Figure:
    """Draw a row of mean ranks for each test, the paper's first, with Friedman's p beside it."""
    ranks = pd.DataFrame({name: test.mean_ranks for name, test in tests.items()}).T
    figure, ax = plt.subplots(figsize=(9, 1.5 + 0.3 * len(ranks)))
    rows = np.arange(len(ranks))
    for name, style in method_styles(ranks.columns).items():
        look: dict[str, Any] = (
            {"markersize": 10, "zorder": 1.9}
            if name == "SFSDFC"
            else {"alpha": 0.75, "markersize": 6}
        )
        style.update(look, linestyle="")
        ax.plot(ranks[name], rows, label=name, **style)
    ax.axhspan(-0.5, 0.5, color=LIGHT, alpha=0.5, linewidth=0)
    ax.set_yticks(rows, ranks.rename({"paper": "the paper", FIRST: "ours, first reading"}).index)
    ax.set(
        xlim=(1, 6), ylim=(len(rows) - 0.5, -0.5), xlabel="mean rank over the datasets (1 is best)"
    )
    for row, test in enumerate(tests.values()):
        p = "p < 0.001" if test.p_value < 0.001 else f"p = {test.p_value:.3f}"
        ax.text(6.05, row, p, va="center", fontsize=9)
    figure.legend(loc="outside lower center", ncols=ranks.shape[1])
    return figure


def plot_gains(gains: pd.DataFrame) -> Figure:
    """Draw each method's mean gain over all features: columns "paper" and "ours"."""
    figure, ax = plt.subplots(figsize=(7, 3.1))
    for name, style in method_styles(gains.index).items():
        paper, ours = gains.loc[name, ["paper", "ours"]]
        ax.plot([paper, ours], [name, name], color=style["color"], linewidth=1)
        ax.plot(ours, name, "o", color=style["color"], markersize=8)
        ax.plot(paper, name, "o", color=style["color"], markersize=8, markerfacecolor="white")
    ax.axvline(0, color=INK, linestyle="--", linewidth=1)
    ax.axvline(gains.loc[RANDOM, "ours"], color=GREY, linestyle=":")
    ax.plot([], [], "o", color=INK, markerfacecolor="white", label="paper")
    ax.plot([], [], "o", color=INK, label="ours")
    ax.invert_yaxis()
    ax.set_xlabel("accuracy minus that of all features (points, mean over datasets)")
    figure.legend(loc="outside upper center", ncols=2)
    return figure


def plot_cluster_pair(ax: Axes, apart: float, radii: np.ndarray, members: pd.DataFrame) -> None:
    """Draw two clusters whose centres are `apart` from each other.

    `members` has each member's `side` (0 or 1) and its distances `own` and `other` to the two
    centres. The first is drawn exactly, and the second as nearly as a plane allows.
    """
    for side, colour in enumerate((BLUE, ORANGE)):
        x, towards = side * apart, 1 - 2 * side
        ax.add_patch(Circle((x, 0), radii[side], facecolor=(colour, 0.15), edgecolor=colour))
        group = members[(members.side == side) & (members.own > 0)]
        cosine = (group.own**2 + apart**2 - group.other**2) / (2 * group.own * apart)
        angle = np.arccos(cosine.clip(-1, 1)) * (-1) ** np.arange(len(group))
        ax.plot(
            x + towards * group.own * np.cos(angle), group.own * np.sin(angle), ".", color=colour
        )
        ax.plot(x, 0, "o", color=colour, markersize=9, markeredgecolor=INK, zorder=4)
    # Overlapping circles cross at the apex of the triangle r1, r2, d12.
    along = (apart**2 + radii[0] ** 2 - radii[1] ** 2) / (2 * apart)
    height = radii[0] ** 2 - along**2
    tips = [(along, np.sqrt(height))] * 2 if height > 0 else [(0, radii[0]), (apart, radii[1])]
    lines: dict[str, tuple] = {"$d_{12}$": ((0, 0), (apart, 0), (0, -10))}
    lines |= {"$r_1$": ((0, 0), tips[0], (-10, 3)), "$r_2$": ((apart, 0), tips[1], (10, 3))}
    for label, (start, end, offset) in lines.items():
        ax.plot(*np.transpose([start, end]), color=INK, linewidth=1)
        middle = tuple(np.mean([start, end], axis=0))
        ax.annotate(
            label, middle, offset, textcoords="offset points", ha="center", va="center"
        ).set_bbox({"boxstyle": "round,pad=0.1", "facecolor": "white", "edgecolor": "none"})
    ax.set(aspect="equal", xlabel="distance between features")
    ax.grid(visible=False)
