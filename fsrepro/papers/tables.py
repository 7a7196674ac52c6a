"""Tables that set our numbers beside printed ones, and keep the two apart to the eye."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from fsrepro.comparison import export

_PRINTED_LABEL = re.compile(r"paper\b|(as )?printed$|printed name")
_PRINTED_STYLE = 'class="printed" style="font-style:italic;color:#8a7350"'
_FLAG = "\ue000"  # A private character, which carries the mark through the escaping.


def plus_minus(mean: Any, spread: Any, decimals: export.Decimals = 1) -> Any:
    """Join means and spreads into "mean ± spread" text.

    Parameters
    ----------
    mean, spread : pandas.DataFrame or pandas.Series
        Of one shape. Where the spread is missing, the mean stands alone.
    decimals : int or dict, default=1
        Decimal places, for all columns or by column.

    Examples
    --------
    >>> plus_minus(pd.Series([71.26]), pd.Series([1.04])).tolist()
    ['71.3 ± 1.0']
    """
    left, right = (export.as_text(pd.DataFrame(part), decimals) for part in (mean, spread))
    after = right.reindex(left.index).to_numpy()
    text = left + np.where(after == "", "", " ± " + after)
    return text.iloc[:, 0] if isinstance(mean, pd.Series) else text


def interleave(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Join tables with the same rows, so that each row's versions follow each other by `source`."""
    stacked = pd.concat([t.assign(source=name) for name, t in tables.items()])
    order = np.arange(len(stacked)).reshape(len(tables), -1).T.ravel()
    return stacked.iloc[order].set_index("source", append=True)


def to_html(table: pd.DataFrame, decimals: export.Decimals = 2) -> str:
    """Return HTML in which a paper's values are in italics, with the class "printed".

    They are the rows and columns labelled "paper" or "printed", and numbers in square brackets.
    """

    def printed(labels: pd.Index) -> np.ndarray:
        parts = (label if isinstance(label, tuple) else (label,) for label in labels)
        return np.array([any(_PRINTED_LABEL.match(str(p)) for p in each) for each in parts], bool)

    text = export.as_text(table, decimals)
    marked = printed(table.index)[:, None] | printed(table.columns)
    html = export.to_html(text + np.where(marked, _FLAG, "").astype(object))
    html = re.sub(f"<td>([^\n{_FLAG}]*){_FLAG}", rf"<td {_PRINTED_STYLE}>\1", html)
    return re.sub(r"(?<= )\[[\d.]+\](?=</td>)", rf"<span {_PRINTED_STYLE}>\g<0></span>", html)


def html_table(head: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Return a table of words, set on the left. The cells are HTML already."""

    def row(tag: str, cells: Sequence[str]) -> str:
        return "".join(f'<{tag} style="text-align:left">{cell}</{tag}>' for cell in cells)

    lines = [row("th", head), *(row("td", cells) for cells in rows)]
    return '<table class="claims">\n' + "".join(f"<tr>{line}</tr>\n" for line in lines) + "</table>"
