"""The plots of a comparison, styled without changing the user's matplotlib settings."""

from functools import partial
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from fsrepro.evaluation import ALL_COLUMNS, GUESS, RankTest
from fsrepro.plots import literal, method_styles, plot_critical_difference
from fsrepro.plots.style import STYLE


def plot_curves(curves: pd.DataFrame, score_name: str, axes: Any, title: str) -> Figure:
    """Draw `Comparison.curves`. A selector that chose its own size is one large point."""
    panels = curves.groupby(["dataset", "classifier"], sort=False)
    differing = [key for key in ("dataset", "classifier") if curves[key].nunique() > 1]
    styles, handles, own_figure = method_styles(curves.selector.unique()), {}, axes is None
    with plt.rc_context(STYLE):
        axes = _new_axes(len(panels)) if own_figure else np.ravel(axes)
        if len(axes) < len(panels):
            raise ValueError(
                f"There are {len(panels)} panels to draw: pass as many axes, or choose one with "
                "dataset= and classifier=."
            )
        for ax, (_, panel) in zip(axes, panels, strict=False):
            for name, rows in panel.groupby("selector", sort=False):
                style = styles[name]
                if name in (ALL_COLUMNS, GUESS):
                    level = {"marker": "", "linestyle": "-." if name == GUESS else "--"}
                    handles[name] = ax.axhline(rows.score.iloc[0], **style | level)
                    continue
                if len(rows) == 1:
                    style = style | {"linestyle": "", "markersize": 9, "zorder": 3}
                [handles[name]] = ax.plot(rows.n_selected, rows.score, **style)
            ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
            ax.set(xlabel="columns kept", ylabel=literal(score_name))
            if label := ", ".join(map(str, panel[differing].iloc[0])) or title:
                ax.set_title(literal(label))
        figure, key = axes[0].get_figure(root=True), ([*handles.values()], [*map(literal, handles)])
        if own_figure:
            figure.legend(*key, loc="outside right upper")
        else:
            axes[0].legend(*key)
        if title and differing:
            figure.suptitle(literal(title))
    return _with_true_type(figure)


def _new_axes(count: int) -> list[Any]:
    across = 2 if count == 4 else min(count, 3)
    down = -(-count // across)
    figure = plt.figure(figsize=(7.5, 4.2) if count == 1 else (2 + 3.4 * across, 0.6 + 3 * down))
    return [figure.add_subplot(down, across, number + 1) for number in range(count)]


def plot_ranks(test: RankTest, ax: Any, title: str) -> Figure:
    """Draw the critical-difference diagram."""
    with plt.rc_context(STYLE):
        drawn: Any = plot_critical_difference(test, ax, literal(title))
    return _with_true_type(drawn.get_figure(root=True))


def _with_true_type(figure: Any) -> Figure:
    """Publishers refuse Type 3 fonts, and matplotlib chooses the kind only when it saves."""
    figure.savefig = partial(_save, figure)
    return figure


def _save(figure: Figure, fname: Any, **options: Any) -> None:
    # A file of many pages writes its fonts when it is closed, by the settings of that moment.
    fonts: Any = {} if isinstance(fname, PdfPages) else {"pdf.fonttype": 42, "ps.fonttype": 42}
    with plt.rc_context(fonts):
        type(figure).savefig(figure, fname, **options)
