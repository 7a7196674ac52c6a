"""Cell outputs that read well, that nbval checks in full, and that carry the files to save.

Nothing here writes to disk. A saved table's CSV rides in the cell's output, where nbval compares
it with a rerun, and the runner copies it to figures/ once the whole notebook has succeeded.
"""

import base64
import io
from dataclasses import asdict
from html import escape
from typing import Any, TypeAlias

import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure

from fsrepro.comparison.export import Decimals, as_text, to_csv, to_html, to_latex
from fsrepro.notebook.stored import FILES, VERDICT
from fsrepro.papers.verdicts import Claim, badge, overall

_DPI = 150

Table: TypeAlias = pd.DataFrame | pd.Series


def show(result: Table | Figure, decimals: Decimals = 2) -> None:
    """Show a whole table, rounded, or a figure."""
    if isinstance(result, Figure):
        _show_figure(result, {})
    else:
        display(_table_views(pd.DataFrame(result), decimals), raw=True)


def save_table(
    table: Table, decimals: Decimals = 2, *, panel: str = "", shown: Table | None = None
) -> None:
    """Show a table and save it as CSV and LaTeX, named after the notebook and the panel.

    `shown` is a form for readers, such as "mean ± spread" text; the CSV keeps `table`'s numbers.
    """
    table = pd.DataFrame(table)
    readable = table if shown is None else pd.DataFrame(shown)
    files = _files(panel, csv=to_csv(table, decimals), tex=to_latex(readable, decimals))
    display(_table_views(readable, decimals) | files, raw=True)


def save_figure(figure: Figure, data: Table, decimals: Decimals = 4, *, panel: str = "") -> None:
    """Show a figure and save it as PNG, with the numbers behind it as CSV."""
    _show_figure(figure, _files(panel, csv=to_csv(pd.DataFrame(data), decimals)))


def plus_minus(mean: Any, spread: Any, decimals: Decimals = 1) -> Any:
    """Join two frames, or two series, into "mean ± spread" text."""
    left, right = (as_text(pd.DataFrame(part), decimals) for part in (mean, spread))
    text = left + " ± " + right.reindex(left.index).to_numpy()
    return text.iloc[:, 0] if isinstance(mean, pd.Series) else text


def verdict(*claims: Claim) -> None:
    """Show the notebook's claims and verdict, and store them for the scorecard.

    Put the main claim first.
    """
    if not claims:
        raise ValueError("A verdict needs at least one claim.")
    outcome = overall(claims)
    records = [asdict(claim) for claim in claims]
    left = 'style="text-align:left"'
    rows = (
        [f"<th {left}>{name}</th>" for name in records[0]],
        *(
            [f"<td {left}>{escape(text)}</td>" for text in list(record.values())[:-1]]
            + [f"<td {left}>{badge(record['verdict'])}</td>"]
            for record in records
        ),
    )
    body = "".join(f"<tr>{''.join(row)}</tr>\n" for row in rows)
    lines = ["{claim}: paper {paper}; ours {ours}; {verdict}".format(**r) for r in records]
    views = {
        "text/plain": "\n".join([f"Verdict: {outcome}", *lines]),
        "text/html": f"<p><b>Verdict: {badge(outcome)}</b></p>\n<table>\n{body}</table>",
        VERDICT: {"verdict": outcome, "claims": records},
    }
    display(views, raw=True)


def _files(panel: str, **texts: str) -> dict[str, Any]:
    lines = {extension: text.splitlines(keepends=True) for extension, text in texts.items()}
    return {FILES: {"panel": panel, "files": lines}}


def _table_views(table: pd.DataFrame, decimals: Decimals) -> dict[str, Any]:
    return {"text/plain": to_csv(table, decimals), "text/html": to_html(table, decimals)}


def _show_figure(figure: Figure, extra: dict[str, Any]) -> None:
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=_DPI, bbox_inches="tight", metadata={"Software": None})
    plt.close(figure)
    views = {"text/plain": "<Figure>", "image/png": base64.b64encode(png.getvalue()).decode()}
    width = round(figure.get_figwidth() * 100)
    display(views | extra, metadata={"image/png": {"width": width}}, raw=True)
