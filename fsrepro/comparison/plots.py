"""The plots of a comparison, styled without changing the user's matplotlib settings."""

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from fsrepro.evaluation import ALL_COLUMNS, RankTest
from fsrepro.plots import literal, method_styles, plot_critical_difference
from fsrepro.plots.style import STYLE


def plot_curves(curves: pd.DataFrame, score_name: str) -> Figure:
    """Draw `Comparison.curves`. A selector that chose its own size is one large point."""
    panels = curves.groupby(["dataset", "classifier"], sort=False)
    across = 2 if len(panels) == 4 else min(len(panels), 3)
    down = -(-len(panels) // across)
    styles = method_styles(curves.selector.unique())
    with plt.rc_context(STYLE):
        size = (7.5, 4.2) if len(panels) == 1 else (2 + 3.4 * across, 0.6 + 3 * down)
        figure = plt.figure(figsize=size)
        handles = {}
        for number, ((dataset, classifier), panel) in enumerate(panels, start=1):
            ax = figure.add_subplot(down, across, number)
            for name, rows in panel.groupby("selector", sort=False):
                style = styles[name]
                if name == ALL_COLUMNS:
                    handles[name] = ax.axhline(rows.score.iloc[0], **style)
                    handles[name].set_marker("")
                    continue
                if len(rows) == 1:
                    style = style | {"linestyle": "", "markersize": 9, "zorder": 3}
                [handles[name]] = ax.plot(rows.n_selected, rows.score, **style)
            ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
            title = literal(f"{dataset}, {classifier}")
            ax.set(title=title, xlabel="columns kept", ylabel=literal(score_name))
        figure.legend(list(handles.values()), [*map(literal, handles)], loc="outside right upper")
    return figure


def plot_ranks(test: RankTest, title: str) -> Figure:
    """Draw the critical-difference diagram in a figure of its own."""
    with plt.rc_context(STYLE):
        plot_critical_difference(test, title=literal(title))
        return plt.gcf()
