"""The report's two charts, as HTML whose text keeps its size on any screen."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import jinja2
import numpy as np
import pandas as pd
from markupsafe import Markup
from scipy.cluster.hierarchy import leaves_list, linkage

from fsrepro.comparison.export import fixed, to_csv, to_html
from fsrepro.measures.design import Association
from fsrepro.report.flags import with_option_flags
from fsrepro.report.problem import Problem
from fsrepro.report.scores import amount
from fsrepro.search.reasons import REDUNDANT
from fsrepro.search.selector_cv import SelectorCV
from fsrepro.tabular.screening import ScreenedTable

_MAPPED, _CONSIDERED, _MOST_ROWS = 20, 300, 5000
_TICK_GAP = 13  # percent of the width, so that labels stay apart on a phone
_LOOKS = [("#0072B2", ""), ("#D55E00", "7 3"), ("#009E73", "2 3"), ("#CC79A7", "9 3 2 3")]


@dataclass(frozen=True)
class View:
    """What a notebook shows: HTML, and the numbers behind it as text."""

    html: str
    text: str

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return self.html

    def __html__(self) -> str:
        return self.html


def table_view(table: pd.DataFrame | pd.Series, decimals: int = 2) -> View:
    """A whole table, rounded."""
    return View(to_html(pd.DataFrame(table), decimals), to_csv(pd.DataFrame(table), decimals))


@cache
def templates() -> jinja2.Environment:
    """The templates of this folder. They escape all of the user's text."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("fsrepro.report", ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        fixed=fixed, flags=with_option_flags, count="{:,}".format, amount=amount
    )
    return environment


def _drawn(macro: str, **values: Any) -> str:
    return str(Markup(getattr(templates().get_template("charts.html").module, macro)(**values)))


def score_by_size(selector: SelectorCV, problem: Problem) -> View:
    """Each method's cross-validated score against the number of columns, and the choice."""
    results, measure = selector.cv_results_.dropna(subset="score"), problem.measure
    scale = 100 if measure.show(0).endswith("%") else -1 if measure.is_loss else 1
    values = scale * results["score"]
    span = max(np.ptp(values), 0.02 * values.abs().max(), 1e-9)
    decade = 10 ** np.floor(np.log10(span / 5))
    step = decade * next(factor for factor in (1, 2, 5, 10) if span / (decade * factor) <= 5.001)
    low = step * np.floor(values.min() / step + 1e-9)
    high = max(step * np.ceil(values.max() / step - 1e-9), low + step)
    sizes = np.unique(results["size"])

    def x(size: Any) -> Any:
        return 3 + 94 * np.log(size / sizes[0]) / (np.log(sizes[-1] / sizes[0]) or 1)

    def y(value: Any) -> Any:
        return 100 * (high - value) / (high - low)

    labelled: list[int] = []
    for size in [selector.n_features_, sizes[-1], *sizes]:
        if all(abs(x(size) - x(other)) >= _TICK_GAP for other in labelled):
            labelled.append(size)
    points = results.assign(x=x(results["size"]), y=y(values))
    by_method = points.groupby("selector", sort=False)
    curves = [
        (name, *_LOOKS[number % len(_LOOKS)], curve.sort_values("size")[["x", "y"]].to_numpy())
        for number, (name, curve) in enumerate(by_method)
    ]
    winner = by_method.get_group(selector.method_)
    chosen = winner.iloc[(winner["size"] - selector.n_features_).abs().argmin()]
    best = points.iloc[points["score"].round(9).argmax()]
    decimals = max(0, -int(np.floor(np.log10(step) + 1e-9)))
    html = _drawn(
        "score_by_size",
        title=measure.title + " (%)" * (scale == 100) + ", lower is better" * (scale < 0),
        description=(
            f"{measure.title} against the number of columns. The choice of {selector.n_features_} "
            f"scores {measure.show(chosen['score'])}, and the best, with {best['size']}, "
            f"{measure.show(best['score'])}."
        ),
        curves=curves,
        chosen=chosen,
        x_ticks=[(x(size), f"{size:,}") for size in labelled],
        y_ticks=[(y(v), f"{v:z,.{decimals}f}") for v in np.arange(low, high + step / 2, step)],
    )
    table = results.pivot(index="selector", columns="size", values="score")
    return View(html, to_csv(table, 3))


def associations(selector: SelectorCV, problem: Problem) -> pd.DataFrame:
    """How alike the best kept columns and the most redundant others are, like ones adjacent."""
    best = np.argsort(selector.ranking_, kind="stable")[:_CONSIDERED]
    rows = np.arange(0, len(problem.X), 1 + len(problem.X) // _MOST_ROWS)
    data = ScreenedTable.of(problem.X.iloc[rows, best], problem.target.take(rows))
    best, everything = best[data.positions], slice(0, len(data.positions))
    if len(best) == 0:
        return pd.DataFrame()
    strength = np.sqrt(Association(data.usable).squared(everything, everything)).round(6)

    leading = selector.support_[best] & (np.arange(len(best)) < _MAPPED // 2)
    others = strength - np.eye(len(best))
    # Those that repeat a kept column say most; then any that repeat each other.
    interest = others.max(axis=1) + (others[:, leading].max(axis=1, initial=0) >= REDUNDANT)
    shown = np.sort(np.lexsort((-interest, ~leading))[:_MAPPED])
    if len(shown) > 2:
        distances = (1 - strength[np.ix_(shown, shown)])[np.triu_indices(len(shown), 1)]
        shown = shown[leaves_list(linkage(distances.clip(0), "average"))]
    names = problem.X.columns[best[shown]]
    return pd.DataFrame(strength[np.ix_(shown, shown)], names, names)


def redundancy_map(strength: pd.DataFrame, kept: list[str]) -> View:
    """A heat map of `associations`, with the kept columns in bold."""
    names, values = strength.index, strength.to_numpy()
    pairs = [
        f"{names[i]} and {names[j]} ({fixed(values[i, j])})"
        for i, j in zip(*np.nonzero(np.tril(values >= REDUNDANT, -1)), strict=True)
    ]
    text = f"Pairs with an association of {REDUNDANT} or more: {'; '.join(pairs) or 'none'}."
    rows = [(name, name in kept, values[i, :i].tolist()) for i, name in enumerate(names)]
    return View(_drawn("redundancy_map", rows=rows, description=text, dot=REDUNDANT), text)
