"""A comparison's tables in LaTeX, ready to print."""

import re
from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd

from fsrepro.comparison.export import Decimals, fixed, latex_text, to_latex
from fsrepro.evaluation import rank_rows

_PAGE = 345  # Points across the text of LaTeX's article class.
_LETTER, _PADDING = 4.7, 8  # Points for a character in \small, and around a column.


def summary_table(summary: pd.DataFrame, decimals: Decimals) -> str:
    """A row per selector. A heading of several words takes two lines, to fit the page."""
    text = re.sub(r"(?<=& )-(?=\d)", "$-$", to_latex(summary, decimals))
    for heading in map(latex_text, summary.columns):
        if " " in heading:
            lines = heading.replace(" ", r"\\", 1)
            stacked = r"\begin{tabular}[b]{@{}r@{}}" + lines + r"\end{tabular}"
            text = text.replace(f"& {heading} ", f"& {stacked} ", 1)
    return _on_its_own(text, r"\footnotesize", 3)


def results_table(
    mean: pd.DataFrame, spread: pd.DataFrame, ranked: Collection[str], decimals: int
) -> str:
    """Datasets by methods. Those not `ranked` get a dagger, and no bold or mean rank.

    Methods that would overflow the page go on in a further block below.
    """
    contest = mean[list(ranked)]
    best = contest.map(lambda value: float(fixed(value, decimals)))
    best = best.eq(best.max(axis=1), axis=0).reindex(columns=mean.columns, fill_value=False)
    labels = ["Dataset", *map(str, mean.index), *["Mean rank"] * (len(mean) > 1)]
    ranks = rank_rows(contest).mean().reindex(mean.columns)
    columns, lengths = [], []
    for name in mean:
        texts = [
            _plus_minus(*pair, decimals) for pair in zip(mean[name], spread[name], strict=True)
        ]
        own_size = name not in ranked and bool(mean[name].notna().all())
        heading = latex_text(str(name)) + r"$^\dagger$" * own_size
        cells = [heading, *map(_cell, texts, best[name], strict=True)]
        if len(mean) > 1:
            cells.append(_cell(_plus_minus(ranks[name], np.nan, 2), ranks[name] == ranks.min()))
        columns.append(cells)
        lengths.append(max(len(str(name)) * 9 // 8, *map(len, texts)))
    across = _columns_across(max(map(len, labels)), lengths)
    first = [*map(latex_text, labels)]
    blocks = [[first, *columns[start : start + across]] for start in range(0, len(columns), across)]
    lines: list[str] = []
    for block in blocks:
        head, *body = map(_line, zip(*block, strict=True))
        lines += [r"\midrule" if lines else r"\toprule", head, r"\midrule", *body[: len(mean)]]
        lines += [r"\midrule", body[-1]] * (len(mean) > 1)
    lines.append(r"\bottomrule")
    if any(r"\dagger" in line for line in lines):
        note = r"\footnotesize $^\dagger$Kept another number of columns, and is not ranked."
        lines.append(rf"\multicolumn{{{across + 1}}}{{l}}{{{note}}} \\")
    start = rf"\begin{{tabular}}{{l{'c' * across}}}"
    return _on_its_own("\n".join([start, *lines, r"\end{tabular}", ""]), r"\small", _PADDING // 2)


def _columns_across(label_length: int, lengths: list[int]) -> int:
    """The width of the fewest even blocks that fit the page."""
    for n_blocks in range(1, len(lengths)):
        across = -(-len(lengths) // n_blocks)
        letters = label_length + sum(max(lengths[place::across]) for place in range(across))
        if letters * _LETTER + (across + 1) * _PADDING <= _PAGE:
            return across
    return 1


def _on_its_own(tabular: str, size: str, padding: int) -> str:
    """Group a table with its settings, so that it compiles with or without booktabs."""
    rules = "".join(
        rf"\providecommand{{\{rule}rule}}{{\hline}}" for rule in ("top", "mid", "bottom")
    )
    return f"{{{rules}%\n{size}\\setlength{{\\tabcolsep}}{{{padding}pt}}%\n{tabular.rstrip()}}}\n"


def _plus_minus(mean: float, spread: float, decimals: int) -> str:
    return " ± ".join(fixed(value, decimals) for value in (mean, spread) if not np.isnan(value))


def _cell(text: str, bold: bool) -> str:
    text = latex_text(text.replace("-", "−")) or "--"
    return rf"\textbf{{{text}}}" if bold else text


def _line(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"
