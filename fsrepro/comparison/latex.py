"""A comparison's tables in LaTeX, ready to print."""

from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd

from fsrepro.comparison.export import fixed, latex_text
from fsrepro.evaluation import rank_rows

# With these lines first, a table compiles whether or not the document loads booktabs.
RULES = "".join(
    rf"\providecommand{{\{rule}rule}}{{\hline}}%" "\n" for rule in ("top", "mid", "bottom")
)
_LINE = 82  # Characters that fit across a page of one column.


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
    blocks, room = [[[*map(latex_text, labels)]]], _LINE - max(map(len, labels))
    left = room
    for name in mean:
        texts = [
            _plus_minus(*pair, decimals) for pair in zip(mean[name], spread[name], strict=True)
        ]
        width = max(map(len, [str(name), *texts])) + 2
        cells = [*map(_cell, texts, best[name])]
        if len(mean) > 1:
            cells.append(_cell(_plus_minus(ranks[name], np.nan, 2), ranks[name] == ranks.min()))
        if width > left and len(blocks[-1]) > 1:
            blocks.append(blocks[0][:1])
            left = room
        own_size = name not in ranked and mean[name].notna().all()
        blocks[-1].append([latex_text(str(name)) + r"$^\dagger$" * bool(own_size), *cells])
        left -= width
    count = max(map(len, blocks))
    lines: list[str] = []
    for block in blocks:
        head, *body = map(_line, zip(*block, strict=True))
        lines += [r"\midrule" if lines else r"\toprule", head, r"\midrule", *body[: len(mean)]]
        lines += [r"\midrule", body[-1]] * (len(mean) > 1)
    lines.append(r"\bottomrule")
    if any(r"\dagger" in line for line in lines):
        note = r"\footnotesize $^\dagger$Kept another number of columns, and is not ranked."
        lines.append(rf"\multicolumn{{{count}}}{{l}}{{{note}}} \\")
    start = rf"\begin{{tabular}}{{l{'c' * (count - 1)}}}"
    return "\n".join([start, *lines, r"\end{tabular}", ""])


def _plus_minus(mean: float, spread: float, decimals: int) -> str:
    return " ± ".join(fixed(value, decimals) for value in (mean, spread) if not np.isnan(value))


def _cell(text: str, bold: bool) -> str:
    text = latex_text(text.replace("-", "−")) or "--"
    return rf"\textbf{{{text}}}" if bold else text


def _line(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"
