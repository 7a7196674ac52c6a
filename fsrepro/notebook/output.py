"""Cell outputs that read well, that nbval checks in full, and that carry the files to save.

Nothing here writes to disk. A saved table's CSV rides in the cell's output, where nbval compares
it with a rerun, and the runner copies it to figures/ once the whole notebook has succeeded.
"""

import base64
import io
import os
from collections.abc import Sequence
from html import escape
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure

from fsrepro.comparison.export import Decimals, to_csv, to_latex
from fsrepro.notebook.artists import default_alt, describe
from fsrepro.notebook.stored import CLAIM_FIELDS, FILES, PDF, VERDICT, WANT_PDF
from fsrepro.papers import readings as open_readings
from fsrepro.papers.tables import html_table, to_html
from fsrepro.papers.verdicts import REPRODUCED, Claim, badge, mark, overall

_DPI = 150

type Table = pd.DataFrame | pd.Series


def show(result: Table | Figure, decimals: Decimals = 2, *, alt: str = "") -> None:
    """Show a whole table, rounded, or a figure.

    Parameters
    ----------
    result : pandas.DataFrame, pandas.Series or matplotlib.figure.Figure
        Rows and columns labelled "paper" or "printed" are set in italics.
    decimals : int or dict, default=2
        Decimal places, for all columns or by column.
    alt : str, optional
        What a figure shows, for readers who cannot see it. By default, its titles and labels.

    Examples
    --------
    >>> show(pd.Series([0.126], ["a"], name="score"))  # doctest: +ELLIPSIS
    {'text/plain': ',score...a,0.13...
    """
    if isinstance(result, Figure):
        _show_figure(result, alt, {})
    else:
        display(_table_views(pd.DataFrame(result), decimals), raw=True)


def save_table(
    table: Table, decimals: Decimals = 2, *, panel: str = "", shown: Table | None = None
) -> None:
    """Show a table, and have `fsrepro reproduce` save it as CSV and LaTeX.

    Parameters
    ----------
    table : pandas.DataFrame or pandas.Series
        The numbers.
    decimals : int or dict, default=2
        Decimal places, for all columns or by column.
    panel : str, optional
        Added to the notebook's name to name the files. Each result of a notebook needs its own.
    shown : pandas.DataFrame, optional
        A form for readers, such as "mean ± spread" text. The CSV keeps `table`'s numbers.

    Examples
    --------
    >>> save_table(pd.DataFrame({"x": [1]}), panel="sizes")  # doctest: +ELLIPSIS
    {'text/plain': ...'panel': 'sizes', 'files': {'csv': ...
    """
    table = pd.DataFrame(table)
    readable = table if shown is None else pd.DataFrame(shown)
    files = _files(panel, csv=to_csv(table, decimals), tex=to_latex(readable, decimals))
    display(_table_views(readable, decimals) | files, raw=True)


def save_figure(
    figure: Figure, data: Table, decimals: Decimals = 4, *, panel: str = "", alt: str = ""
) -> None:
    """Show a figure, and have `fsrepro reproduce` save it as PNG, with its numbers as CSV.

    Parameters
    ----------
    figure : matplotlib.figure.Figure
        It is closed afterwards. With `--out`, it is saved as PDF too.
    data : pandas.DataFrame or pandas.Series
        The numbers behind it.
    decimals : int or dict, default=4
        Their decimal places, for all columns or by column.
    panel : str, optional
        Added to the notebook's name to name the files. Each result of a notebook needs its own.
    alt : str, optional
        What it shows, for readers who cannot see it. By default, its titles and labels.

    Examples
    --------
    >>> curve = pd.Series([1, 4, 9], name="square")
    >>> save_figure(curve.plot().figure, curve, alt="A rising curve")  # doctest: +ELLIPSIS
    {'text/plain': '<Figure>...
    """
    _show_figure(figure, alt, _files(panel, csv=to_csv(pd.DataFrame(data), decimals)))


def verdict(
    *claims: Claim, readings: Sequence[open_readings.Reading] = (), cause: str = ""
) -> None:
    """Show the notebook's claims and verdict, and store them for the scorecard.

    Parameters
    ----------
    *claims : Claim
        The main claim first. By default, those of the first of `readings`.
    readings : list of Reading, optional
        What `judge_readings` returned.
    cause : str, optional
        Why the result falls short, if it does. The scorecard joins results with the same cause.

    Examples
    --------
    >>> verdict(Claim.close("It is 3", paper=3, ours=3.2, within=0.5))  # doctest: +ELLIPSIS
    {'text/plain': 'Verdict: reproduced...
    """
    claims = claims or tuple(readings[0].claims if readings else ())
    if not claims:
        raise ValueError("A verdict needs at least one claim.")
    readings = readings or [open_readings.Reading(open_readings.FIRST, {}, {}, claims)]
    outcome, firmness = overall(claims), open_readings.firmness(readings)
    records = [{key: getattr(claim, key) for key in CLAIM_FIELDS} for claim in claims]
    others = [
        {
            "reading": reading.name,
            "changes": open_readings.describe(reading.changes),
            "verdict": reading.verdict,
            "ours": reading.claims[0].ours,
            "claims": [claim.verdict for claim in reading.claims],
        }
        for reading in readings
    ]
    stored = {"verdict": outcome, "firmness": firmness, "claims": records, "readings": others}
    stored["cause"] = cause * (outcome != REPRODUCED)
    display(
        {"text/plain": _verdict_text(stored), "text/html": _verdict_html(stored), VERDICT: stored},
        raw=True,
    )


def _verdict_text(stored: dict[str, Any]) -> str:
    lines = ["Verdict: {verdict} ({firmness})".format(**stored)]
    lines += [
        "{claim}: paper {paper}; ours {ours}; {verdict}".format(**c) for c in stored["claims"]
    ]
    lines += ["{reading}: {verdict}; {ours}".format(**r) for r in stored["readings"][1:]]
    return "\n".join(lines)


def _verdict_html(stored: dict[str, Any]) -> str:
    several = len(stored["readings"]) > 1
    html = f"<p><b>Verdict: {badge(stored['verdict'])}</b>"
    html += f" ({escape(stored['firmness'])})" * several + "</p>\n"
    claims = [
        [*(escape(c[key]) for key in CLAIM_FIELDS[:-1]), badge(c["verdict"])]
        for c in stored["claims"]
    ]
    html += html_table(CLAIM_FIELDS, claims)
    if several:
        rows = [
            [
                escape(": ".join(dict.fromkeys(filter(None, [r["reading"], r["changes"]])))),
                escape(r["ours"]),
                "&nbsp;".join(map(mark, r["claims"])),
                badge(r["verdict"]),
            ]
            for r in stored["readings"]
        ]
        html += "\n" + html_table(["reading", "the main claim", "each claim", "verdict"], rows)
    return html


def _files(panel: str, **texts: str) -> dict[str, Any]:
    lines = {extension: text.splitlines(keepends=True) for extension, text in texts.items()}
    return {FILES: {"panel": panel, "files": lines}}


def _table_views(table: pd.DataFrame, decimals: Decimals) -> dict[str, Any]:
    return {"text/plain": to_csv(table, decimals), "text/html": to_html(table, decimals)}


def _encoded(figure: Figure, kind: str, **metadata: Any) -> str:
    content = io.BytesIO()
    figure.savefig(content, format=kind, dpi=_DPI, bbox_inches="tight", metadata=metadata)
    return base64.b64encode(content.getvalue()).decode()


def _show_figure(figure: Figure, alt: str, files: dict[str, Any]) -> None:
    views = {"text/plain": describe(figure), "image/png": _encoded(figure, "png", Software=None)}
    if files and os.environ.get(WANT_PDF):
        views[PDF] = _encoded(figure, "pdf", CreationDate=None)
    about = {"width": round(figure.get_figwidth() * 100), "alt": alt or default_alt(figure)}
    plt.close(figure)
    display(views | files, metadata={"image/png": about}, raw=True)
