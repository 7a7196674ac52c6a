"""Tables as text: rounded the same way on every machine, and with users' text kept as text."""

import re
from collections.abc import Callable, Mapping
from html import escape
from typing import Any, SupportsFloat

import numpy as np
import pandas as pd

type Decimals = int | Mapping[Any, int]

_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"−": "$-$", "±": r"$\pm$", "×": r"$\times$", "≤": r"$\le$", "≥": r"$\ge$", "²": "$^2$"}
    | {"α": r"$\alpha$", "β": r"$\beta$", "γ": r"$\gamma$", "η": r"$\eta$", "θ": r"$\theta$"}
    | {"μ": r"$\mu$", "σ": r"$\sigma$", "ρ": r"$\rho$", "τ": r"$\tau$", "π": r"$\pi$"}
    | {"Δ": r"$\Delta$", "→": r"$\to$", "≈": r"$\approx$", "\n": " "}
)


def fixed(value: SupportsFloat, decimals: int = 2) -> str:
    """Format a number so that its last bits cannot tip a half, or sign a zero."""
    return f"{round(float(value), decimals + 6):z.{decimals}f}"


def as_text(table: pd.DataFrame, decimals: Decimals = 2) -> pd.DataFrame:
    """Turn every cell into text. `decimals` may map column labels, of any level, to a count."""

    def cell(value: Any, places: int) -> str:
        if pd.api.types.is_scalar(value) and pd.isna(value):
            return ""
        return fixed(value, places) if isinstance(value, float | np.floating) else str(value)

    def places(label: Any) -> int:
        if isinstance(decimals, int):
            return decimals
        keys = [label, *reversed(label)] if isinstance(label, tuple) else [label]
        return next((decimals[key] for key in keys if key in decimals), 2)

    columns = [
        [cell(value, places(label)) for value in column.tolist()] for label, column in table.items()
    ]
    text = pd.DataFrame(dict(enumerate(columns)), index=table.index, dtype=object)
    return text.set_axis(table.columns, axis=1)


def has_row_labels(table: pd.DataFrame) -> bool:
    """Tell an index that means something from mere row numbers."""
    return any(table.index.names) or not pd.api.types.is_integer_dtype(table.index)


def _map_text(table: pd.DataFrame, change: Callable[[str], str]) -> pd.DataFrame:
    def apply(value: Any) -> Any:
        return change(value) if isinstance(value, str) else value

    table = table.astype(object).map(apply).rename(index=apply, columns=apply)
    return table.rename_axis(
        index=[*map(apply, table.index.names)], columns=[*map(apply, table.columns.names)]
    )


def _no_formula(text: str) -> str:
    return "'" + text if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text


def to_csv(table: pd.DataFrame, decimals: Decimals | None = None) -> str:
    """Return CSV with one header row. Text that a spreadsheet would run gets an apostrophe."""
    if isinstance(table.columns, pd.MultiIndex):
        names = [" ".join(map(str, label)).strip() for label in table.columns]
    else:
        names = list(map(str, table.columns))
    safe = _map_text(table, _no_formula)
    if decimals is not None:
        safe = as_text(safe.set_axis(table.columns, axis=1), decimals)
    safe = safe.set_axis([*map(_no_formula, names)], axis=1)
    return safe.to_csv(index=has_row_labels(table), lineterminator="\n")


def _one_header_row(table: pd.DataFrame) -> pd.DataFrame:
    """Move the name of the rows into the header's corner, where pandas gives it a row."""
    if table.index.nlevels > 1 or table.index.name is None:
        return table
    corner = [*table.columns.names[:-1], table.index.name]
    return table.rename_axis(index=None, columns=corner)


def to_html(table: pd.DataFrame, decimals: Decimals = 2) -> str:
    """Return the whole table as HTML, with all text escaped and words set on the left."""
    text = _one_header_row(_map_text(as_text(table, decimals), escape))
    words = [column.str.match(r"[^\W\d]").any() for _, column in text.items()]
    left = '<div align="left">{}</div>'.format
    text.loc[:, words] = text.loc[:, words].map(left).to_numpy()
    if text.columns.nlevels == 1:
        names = [left(name) if wordy else name for name, wordy in zip(text, words, strict=True)]
        text.columns = pd.Index(names, name=text.columns.name)
    with pd.option_context("display.max_colwidth", None):
        html = text.to_html(
            index=has_row_labels(table),
            border=0,
            escape=False,
            justify="right",
            classes="tex2jax_ignore mathjax_ignore",
        )
    return re.sub(r"(?m)^ +", "", html)


def latex_text(text: str) -> str:
    """Escape all that LaTeX would not print as it is."""
    # At the start of a row, [ or * would be read as an option of the line break before it.
    return "{}" * text.startswith(("[", "*")) + text.translate(_LATEX)


def to_latex(table: pd.DataFrame, decimals: Decimals = 2) -> str:
    """Return a `tabular` for the booktabs package, with all text escaped."""
    style = _one_header_row(_map_text(as_text(table, decimals), latex_text)).style
    style = style.format_index(str).format_index(str, axis=1)
    labelled = has_row_labels(table)
    columns = "l" * table.index.nlevels * labelled + "r" * table.shape[1]
    return (style if labelled else style.hide()).to_latex(
        hrules=True, column_format=columns, multicol_align="c", multirow_align="naive"
    )
