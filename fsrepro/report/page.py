"""Write the findings as one self-contained web page, and as a CSV."""

import io
import warnings
from importlib.resources import files
from pathlib import Path

import jinja2
import matplotlib.pyplot as plt
from markupsafe import Markup
from matplotlib.figure import Figure

from fsrepro.comparison.export import fixed, to_csv
from fsrepro.report import COLUMNS, MARK, PAGE, figures, holdout
from fsrepro.report.findings import Findings
from fsrepro.report.flags import with_option_flags
from fsrepro.search.reasons import NO_LINK, REDUNDANT


def write_report(findings: Findings, folder: str | Path = ".") -> None:
    """Write report.html and columns.csv."""
    Path(folder, PAGE).write_text(render(findings), encoding="utf-8")
    # Without the byte-order mark, Excel garbles accents.
    Path(folder, COLUMNS).write_text(to_csv(findings.columns, 2), encoding="utf-8-sig")


def render(findings: Findings) -> str:
    """Return the page. Jinja escapes all of the user's text, and matplotlib that in the plots."""
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(fixed=fixed, flags=with_option_flags, count="{:,}".format)
    template = files("fsrepro.report").joinpath("page.html").read_text(encoding="utf-8")
    strength = figures.associations(findings.selector, findings.problem)
    columns = findings.columns.drop(index=findings.problem.y.name).reset_index()
    # The reasons that say most come first: set aside, then the rest, then unrelated.
    dropped = columns[~columns["kept"]].fillna({"frequency": 0})
    tiers = dropped["rank"].notna().astype(int) + (dropped["why"] == NO_LINK)
    return environment.from_string(template).render(
        mark=Markup(MARK),
        findings=findings,
        problem=findings.problem,
        selector=findings.selector,
        kept=columns[columns["kept"]].to_dict("records"),
        dropped=dropped.loc[tiers.sort_values(kind="stable").index].to_dict("records"),
        suspects={flag.column: flag.kind for flag in findings.problem.flags},
        no_link=NO_LINK,
        scores=findings.scores.to_dict("index"),
        holdout=holdout,
        redundant=REDUNDANT,
        n_mapped=len(strength),
        size_plot=_svg(figures.plot_score_by_size(findings.selector)),
        redundancy_plot=_svg(figures.plot_redundancy(strength, findings.kept)),
    )


def _svg(figure: Figure) -> Markup:
    text = io.StringIO()
    # Labels stay text, so the browser finds the letters that matplotlib's font lacks.
    with plt.rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        unsigned = dict.fromkeys(["Date", "Creator", "Format", "Type"])
        figure.savefig(text, format="svg", bbox_inches="tight", metadata=unsigned)
    plt.close(figure)
    return Markup(text.getvalue()[text.getvalue().index("<svg") :])
