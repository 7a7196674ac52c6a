"""The verdicts of all the papers' notebooks, side by side."""

from html import escape
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from fsrepro.papers import PAPERS
from fsrepro.papers.verdicts import MARKS, VERDICTS, badge

_TILES_PER_ROW = 14


def by_notebook(claims: pd.DataFrame) -> pd.DataFrame:
    """A row per figure or table: its paper, its name in that paper, and its verdict."""
    first = claims.drop_duplicates("notebook").set_index("notebook")
    paper = [PAPERS[name.partition("/")[0]] for name in first.index]
    item = first.title.str.partition(":")[0]
    return pd.DataFrame({"paper": paper, "item": item, "verdict": first.overall})


def tally(claims: pd.DataFrame) -> pd.DataFrame:
    """How many figures and tables of each paper got each verdict."""
    verdicts = by_notebook(claims)
    counts = pd.crosstab(verdicts.paper, verdicts.verdict)
    counts = counts.reindex(index=verdicts.paper.unique(), columns=list(VERDICTS), fill_value=0)
    counts.loc["All"] = counts.sum()
    return counts.assign(total=counts.sum(axis=1)).rename_axis(columns=None)


def plot_verdicts(verdicts: pd.DataFrame) -> Figure:
    """A tile for each figure and table."""
    figure, axes = plt.subplots(figsize=(9, 3.3))
    top = 0.0
    for paper, items in verdicts.groupby("paper", sort=False):
        axes.text(-0.25, top + 0.46, paper, ha="right", va="center", weight="bold")
        for place, item in enumerate(items.itertuples()):
            mark, colour = MARKS[item.verdict]
            x, y = place % _TILES_PER_ROW, top + place // _TILES_PER_ROW
            axes.add_patch(Rectangle((x, y), 0.92, 0.92, color=colour, linewidth=0))
            style: dict[str, Any] = {"ha": "center", "va": "center", "color": "white"}
            label = item.item.replace("Figure", "Fig.").replace("Table", "Tab.")
            axes.text(x + 0.46, y + 0.24, label, size=7.5, weight="bold", **style)
            axes.text(x + 0.46, y + 0.62, mark, size=14, **style)
        top += -(-len(items) // _TILES_PER_ROW) + 0.3
    axes.set(xlim=(0, _TILES_PER_ROW), ylim=(top - 0.3, 0), aspect="equal")
    axes.set_axis_off()
    counts = verdicts.verdict.value_counts()
    keys = [
        Patch(color=colour, label=f"{mark} {verdict} ({counts.get(verdict, 0)})")
        for verdict, (mark, colour) in MARKS.items()
    ]
    figure.legend(handles=keys, loc="outside lower center", ncols=len(keys), fontsize=10)
    return figure


def show_claims(claims: pd.DataFrame, folder: str) -> None:
    """Show one paper's notebooks, each with its main claim and, folded away, its others."""
    claims = claims[claims.notebook.str.startswith(f"{folder}/")]
    rows = [_row("th", ["Notebook", "Main claim", "Paper", "Ours", "Verdict"])]
    for name, own in claims.groupby("notebook", sort=False):
        main, *others = own.map(escape).itertuples()
        more = "".join(
            f"<li>{c.claim}. Paper: {c.paper}. Ours: {c.ours}. {badge(c.verdict)}</li>"
            for c in others
        )
        more = more and f"<details><summary>{len(others)} more</summary><ul>{more}</ul></details>"
        link = f'<a href="{name}.ipynb">{main.title}</a>'
        rows.append(
            _row("td", [link, main.claim + more, main.paper, main.ours, badge(main.overall)])
        )
    html = '<table class="claims">\n' + "\n".join(rows) + "\n</table>"
    display({"text/plain": claims.to_csv(index=False), "text/html": html}, raw=True)


def _row(tag: str, cells: list[str]) -> str:
    return "<tr>" + "".join(f'<{tag} style="text-align:left">{c}</{tag}>' for c in cells) + "</tr>"
