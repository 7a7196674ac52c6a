"""The critical-difference diagram (Demšar 2006)."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from fsrepro.evaluation.ranks import RankTest
from fsrepro.plots.style import INK, literal, method_styles


def plot_critical_difference(test: RankTest, ax: Axes | None = None, title: str = "") -> Axes:
    """Draw the mean ranks, best on the left, with a bar over methods that are not told apart.

    Parameters
    ----------
    test : RankTest
        From `rank_test`.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default in a new figure.
    title : str, optional
        By default there is none.

    Returns
    -------
    matplotlib.axes.Axes
    """
    # Imported here because it takes a second, which most notebooks need not spend.
    from scikit_posthocs import critical_difference_diagram

    k = len(test.mean_ranks)
    if ax is None:
        _, ax = plt.subplots(figsize=(7.5, 1.5 + 0.19 * k))
    styles = method_styles(test.mean_ranks.index)
    ranks = test.mean_ranks.sort_values(kind="stable")
    drawn = critical_difference_diagram(
        ranks.rename(literal),
        test.pair_p_values.rename(index=literal, columns=literal),
        alpha=test.alpha,
        ax=ax,
        label_fmt_left="{label}  {rank:.2f} ",
        label_fmt_right=" {rank:.2f}  {label}",
        color_palette={literal(name): style["color"] for name, style in styles.items()},
        text_h_margin=0.05 * k,
        marker_props={"clip_on": False},
        crossbar_props={"color": INK, "linewidth": 3, "solid_capstyle": "round"},
    )
    for label in drawn["labels"]:
        label.set_color(INK)
    over_folds = np.isnan(test.critical_difference)
    ruler = [1, 1 if over_folds else 1 + test.critical_difference]
    ax.set(xticks=range(1, k + 1), xlim=(1 - 0.08 * k, max(k, ruler[1]) + 0.08 * k))
    ax.spines["top"].set(visible=True, bounds=(1, k))
    floor = ax.get_ylim()[0] - 0.9
    key = f"bars: no difference by the {test.test}-test over folds, with Holm's correction"
    if not over_folds:
        key = f"critical difference {test.critical_difference:.2f}"
        ax.plot(ruler, [floor, floor], color=INK, marker="|", linewidth=1)
    ax.annotate(
        f"{key} (α = {test.alpha:g})",
        (1, floor),
        xytext=(0, -6),
        textcoords="offset points",
        va="top",
        fontsize=9,
    )
    ax.set_ylim(floor - 1.2, 0.3)
    ax.set_xlabel("mean rank (1 is best)", fontsize=9)
    ax.xaxis.set_label_position("top")
    ax.set_title(title, pad=8)
    ax.grid(visible=False)
    return ax
