"""Write results into docs/performance.md. Rows that were not run stay as they are."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from llvmlite.binding import get_host_cpu_name
from matplotlib.lines import Line2D

from tools.marked import markdown_table, read_marked, replace_marked

DOCS = Path(__file__).parents[1] / "docs"
CPU = get_host_cpu_name()
_MET, _MISSED, _QUICK = "#0072B2", "#D55E00", "#9A9A9A"


def record_table(name: str, table: pd.DataFrame, page: str = "performance.md") -> None:
    replace_marked(DOCS / page, name, markdown_table(table))


def record_rows(name: str, table: pd.DataFrame, order: Iterable[str]) -> None:
    """Put the rows of `table` among those on the page, each with the processor that it ran on."""
    table = table.assign(CPU=CPU)
    lines = read_marked(DOCS / "performance.md", name).splitlines()[2:]
    known = {label: cells for label, *cells in (line.strip("| ").split(" | ") for line in lines)}
    known |= {label: list(cells) for label, cells in table.iterrows()}
    rows = [[label, *known[label]] for label in order if label in known]
    record_table(name, pd.DataFrame(rows, columns=[table.index.name, *table.columns]))


def record_speed(results: pd.DataFrame, order: list[tuple[str, ...]], quick: float) -> None:
    """Put `results` among those stored, in the `order` of (selector, peer, table).

    `quick` is the peer's time below which the target is a margin, not a ratio.
    """
    keys = ["selector", "peer", "table"]
    results = pd.concat([pd.read_csv(DOCS / "performance.csv"), results.assign(cpu=CPU)])
    results = pd.DataFrame(order, columns=keys).merge(results.drop_duplicates(keys, keep="last"))
    results = results.assign(failure=results.failure.fillna(""))
    results.to_csv(DOCS / "performance.csv", index=False, float_format="%.4g")
    results = results.assign(
        race=results.selector + " vs " + results.peer,
        quick=results.peer_seconds <= quick,
        missed=results.met.eq(False),
    )
    cells = results.assign(cell=[_cell(row) for row in results.itertuples()])
    table = cells.pivot_table(
        "cell", ["race", "target", "cpu"], "table", aggfunc="first", sort=False
    )
    table = table.reset_index().rename(columns={"race": "Race", "target": "Target", "cpu": "CPU"})
    record_table("races", table.assign(Target=table.Target.map("{:g}×".format)))
    _plot(results.dropna(subset="ratio"))


def _cell(row: Any) -> str:
    if row.failure and row.failure != "timed out":
        return row.failure if row.failure.startswith("ours") else f"peer: {row.failure}"
    text = f"{row.ratio:.1f}×" if row.ratio < 100 else f"{row.ratio:,.0f}×"
    text = f"> {text}" if row.failure else f"({text})" if row.quick else text
    return f"**{text}** ✗" if row.missed else text


def _plot(results: pd.DataFrame) -> None:
    figure, axes = plt.subplots(figsize=(8.5, 7.6), layout="constrained")
    races = list(results.groupby("race", sort=False))
    for place, (_, race) in enumerate(races):
        axes.axhline(place, color="0.93", zorder=0)
        axes.vlines(race.target.iloc[0], place - 0.42, place + 0.42, color="black", zorder=1)
        heights = place + np.linspace(-0.25, 0.25, len(race))  # So that close ratios all show.
        for height, row in zip(heights, race.itertuples(), strict=True):
            colour = _MISSED if row.missed else _QUICK if row.quick else _MET
            marker = "X" if row.missed else ">" if row.failure else "o"
            look = {"color": colour, "mec": "white", "mew": 0.5, "ms": 7}
            axes.plot(row.ratio, height, marker, zorder=2 + row.missed, **look)
    axes.set_yticks(range(len(races)), [name for name, _ in races])
    axes.set(xscale="log", xlabel="Peer's time ÷ ours (one point per table)")
    axes.xaxis.set_major_formatter("{x:,.0f}×")
    axes.invert_yaxis()
    axes.tick_params(axis="y", length=0)
    axes.spines[["top", "right", "left"]].set_visible(False)
    keys = [
        ("target", "|", "black"),
        ("met", "o", _MET),
        ("peer timed out: a lower bound", ">", _MET),
        ("peer under 20 ms", "o", _QUICK),
        ("missed", "X", _MISSED),
    ]
    handles = [Line2D([], [], ls="", label=text, marker=m, color=c) for text, m, c in keys]
    figure.legend(handles=handles, loc="outside upper center", ncols=5, frameon=False, fontsize=9)
    figure.savefig(DOCS / "performance.png", dpi=140, metadata={"Software": None})
