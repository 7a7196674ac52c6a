"""The verdicts of all the papers' notebooks, side by side."""

from html import escape
from textwrap import fill
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import display
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from fsrepro.papers import PAPERS
from fsrepro.papers.readings import CHEAPER, FAVOURABLE, FIRST
from fsrepro.papers.tables import html_table
from fsrepro.papers.verdicts import MARKS, NOT_REPRODUCED, VERDICTS, badge, mark
from fsrepro.plots.style import INK

_TILES_PER_ROW = 14
_ON_TILE: dict[str, Any] = {"ha": "center", "va": "center", "color": "white"}


def by_notebook(claims: pd.DataFrame) -> pd.DataFrame:
    """A row per figure or table: its paper, its name there, its verdict, firmness and cause."""
    first = claims.drop_duplicates("notebook").set_index("notebook")
    paper = [PAPERS[name.partition("/")[0]] for name in first.index]
    item = first.title.str.partition(":")[0].str.replace(r".*(?=Figure|Table)", "", regex=True)
    return pd.DataFrame({"paper": paper, "item": item, "verdict": first.overall}).join(
        first[["firmness", "cause"]]
    )


def tally(claims: pd.DataFrame) -> pd.DataFrame:
    """How many figures and tables of each paper got each verdict, and how many are not firm."""
    verdicts = by_notebook(claims)
    counts = pd.crosstab(verdicts.paper, verdicts.verdict)
    counts = counts.reindex(index=verdicts.paper.unique(), columns=list(VERDICTS), fill_value=0)
    counts["total"] = counts.sum(axis=1)
    counts["depend on a reading"] = _depends(verdicts).groupby(verdicts.paper).sum()
    counts.loc["All"] = counts.sum()
    return counts.rename_axis(columns=None)


def _depends(verdicts: pd.DataFrame) -> pd.Series:
    return verdicts.firmness.str.startswith("depends")


def plot_verdicts(verdicts: pd.DataFrame) -> Figure:
    """A tile for each figure and table, with a star if another reading changes it."""
    figure, axes = plt.subplots(figsize=(9, 3.3))
    top = 0.0
    for paper, items in verdicts.assign(depends=_depends(verdicts)).groupby("paper", sort=False):
        axes.text(-0.25, top + 0.46, paper, ha="right", va="center", weight="bold")
        for place, item in enumerate(items.itertuples()):
            x, y = place % _TILES_PER_ROW, top + place // _TILES_PER_ROW
            _tile(axes, x, y, item.verdict, mark_at=0.62)
            label = item.item.replace("Figure", "Fig.").replace("Table", "Tab.")
            axes.text(x + 0.46, y + 0.24, label, size=7.5, weight="bold", **_ON_TILE)
            if item.depends:
                axes.text(x + 0.8, y + 0.83, "*", size=12, weight="bold", **_ON_TILE)
        top += -(-len(items) // _TILES_PER_ROW) + 0.3
    axes.set(xlim=(0, _TILES_PER_ROW), ylim=(top - 0.3, 0), aspect="equal")
    axes.set_axis_off()
    counts = verdicts.verdict.value_counts()
    keys = [
        Patch(color=colour, label=f"{sign} {verdict} ({counts.get(verdict, 0)})")
        for verdict, (sign, colour) in MARKS.items()
    ]
    keys.append(Patch(color="none", label="* depends on a reading"))
    figure.legend(handles=keys, loc="outside lower center", ncols=len(keys), columnspacing=1)
    return figure


def _tile(axes: Axes, x: float, y: float, verdict: str, mark_at: float = 0.46) -> None:
    sign, colour = MARKS[verdict]
    axes.add_patch(Rectangle((x, y), 0.92, 0.92, color=colour, linewidth=0))
    axes.text(x + 0.46, y + mark_at, sign, size=14, **_ON_TILE)


def verdict_by_reading(readings: pd.DataFrame, verdicts: pd.DataFrame, folder: str) -> pd.DataFrame:
    """One paper's results that have several readings, with a column of verdicts per reading."""
    own = readings[readings.notebook.str.startswith(f"{folder}/")]
    own = own[own.notebook.duplicated(keep=False)]
    changes = [name for name in own.reading.unique() if name not in (FIRST, CHEAPER, FAVOURABLE)]
    questions = [name.partition(" = ")[0] for name in changes]
    changes.sort(key=lambda name: questions.index(name.partition(" = ")[0]))
    table = own.pivot(index="notebook", columns="reading", values="verdict")
    table = table.reindex(own.notebook.unique(), columns=[FIRST, CHEAPER, *changes, FAVOURABLE])
    return table.dropna(axis=1, how="all").rename(index=verdicts.item).rename_axis("result")


def plot_readings(table: pd.DataFrame, title: str) -> Figure:
    """Draw `verdict_by_reading`. A blank means that the reading does not touch the result."""
    height, width = table.shape
    figure, axes = plt.subplots(figsize=(9, 1.75 + 0.33 * height))
    for row, column in np.argwhere(table.notna().to_numpy()).tolist():
        _tile(axes, column, row, table.iloc[row, column])
    labels = [
        fill(name.replace(" = ", ": "), max(9, 105 // width), break_long_words=False)
        for name in table
    ]
    axes.set_xticks([place + 0.46 for place in range(width)], labels, fontsize=8)
    axes.set_yticks([place + 0.46 for place in range(height)], table.index)
    axes.set(xlim=(0, width), ylim=(height, 0), frame_on=False)
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.axvline(0.96, color=INK, linewidth=1)
    axes.grid(visible=False)
    keys = [Patch(color=MARKS[name][1], label=f"{MARKS[name][0]} {name}") for name in VERDICTS[:3]]
    figure.legend(handles=keys, loc="outside lower center", ncols=len(keys))
    figure.suptitle(title)
    return figure


def findings(verdicts: pd.DataFrame) -> pd.DataFrame:
    """A row for each cause of a shortfall, with the notebooks that it accounts for."""
    short = verdicts[(verdicts.cause != "") | (verdicts.verdict == NOT_REPRODUCED)].reset_index()
    return short.groupby(["paper", "cause"], sort=False).notebook.agg(list).reset_index()


def show_findings(verdicts: pd.DataFrame) -> None:
    """Show `findings`, with a link to each notebook."""

    def link(name: str) -> str:
        label = escape(verdicts.item[name]).replace(" ", "&nbsp;")
        return f'{mark(verdicts.verdict[name])}&nbsp;<a href="{name}.ipynb">{label}</a>'

    table = findings(verdicts)
    rows = [
        [paper, escape(cause or "Not explained"), ", ".join(map(link, names))]
        for paper, cause, names in table.itertuples(index=False)
    ]
    html = html_table(["Paper", "Finding", "Seen in"], rows)
    display({"text/plain": table.to_csv(index=False), "text/html": html}, raw=True)


def show_claims(claims: pd.DataFrame, folder: str) -> None:
    """Show one paper's notebooks, each with its main claim and, folded away, its others."""
    claims = claims[claims.notebook.str.startswith(f"{folder}/")]
    items, rows = by_notebook(claims).item, []
    for name, own in claims.groupby("notebook", sort=False):
        main, *others = own.map(escape).itertuples()
        more = "".join(
            f"<li>{c.claim}. Paper: {c.paper}. Ours: {c.ours}. {badge(c.verdict)}</li>"
            for c in others
        )
        more = more and f"<details><summary>{len(others)} more</summary><ul>{more}</ul></details>"
        link = f'<a href="{name}.ipynb">{items[name]}:{main.title.partition(":")[2]}</a>'
        outcome = f"{badge(main.overall)}<br><small>{main.firmness}</small>"
        rows.append([link, main.claim + more, main.paper, main.ours, outcome])
    html = html_table(["Notebook", "Main claim", "Paper", "Ours", "Verdict"], rows)
    display({"text/plain": claims.to_csv(index=False), "text/html": html}, raw=True)
