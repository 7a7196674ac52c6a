"""Write the findings as one self-contained web page, as a CSV, and as selection.json."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from fsrepro.comparison.export import to_csv
from fsrepro.datasets.drafts import write_files
from fsrepro.report import COLUMNS, MARK, PAGE, SELECTION, charts, holdout
from fsrepro.report.findings import Findings
from fsrepro.search.reasons import REDUNDANT


def write_report(findings: Findings, folder: str | Path = ".") -> None:
    """Write the `report_files` into a folder."""
    write_files(report_files(findings), Path(folder))


def report_files(findings: Findings) -> dict[str, bytes]:
    """The content of report.html, columns.csv and selection.json."""
    return {
        PAGE: render(findings).encode(),
        # Without the byte-order mark, Excel garbles accents.
        COLUMNS: to_csv(findings.columns, 3).encode("utf-8-sig"),
        SELECTION: (json.dumps(findings.record(), indent=2) + "\n").encode(),
    }


def render(findings: Findings) -> str:
    """Return the page."""
    problem, selector = findings.problem, findings.selector
    strength = charts.associations(selector, problem)
    columns = findings.columns.drop(index=problem.y.name).reset_index()
    # Those set aside come first, since they have most to tell.
    dropped = columns[~columns["kept"]].sort_values("rank", na_position="first", kind="stable")
    return (
        charts.templates()
        .get_template("page.html")
        .render(
            mark=Markup(MARK),
            findings=findings,
            file_name=Path(findings.file).name,
            problem=problem,
            measure=problem.measure,
            held_out=findings.held_out,
            kept=columns[columns["kept"]].to_dict("records"),
            dropped=dropped.fillna({"frequency": 0}).to_dict("records"),
            suspects={flag.column: flag.kind for flag in problem.flags},
            bars=_bars(findings),
            trade=_trade(findings),
            holdout=holdout,
            redundant=REDUNDANT,
            n_mapped=len(strength),
            size_chart=charts.score_by_size(selector, problem),
            redundancy_map=charts.redundancy_map(strength, findings.kept),
        )
    )


def _trade(findings: Findings) -> list[dict[str, Any]]:
    """From the smallest subset that is nearly as good to the best, with what each step adds."""
    steps: list[dict[str, Any]] = findings.selector.trade_off_.reset_index().to_dict("records")
    for before, step in zip([0, *(step["size"] for step in steps)], steps, strict=False):
        step["added"] = step["columns"][before:]
        step["choice"] = step["choice"].replace("smallest", "nearly as good")
    return steps


def _bars(findings: Findings) -> dict[str, dict[str, float]]:
    """The scores, with the ends of each bar and of its interval in percent of the width."""
    scores, measure = findings.held_out.scores, findings.problem.measure
    ends = scores[["score", "low", "high"]].replace([np.inf, -np.inf], np.nan)
    ends = -ends if measure.is_loss else ends
    most = 1 if measure.bounds[1] == 1 else ends.max(axis=None) or 1
    share = (100 * ends / most).clip(0, 100)
    places = {"bar": share["score"], "left": share.min(axis=1), "right": share.max(axis=1)}
    return pd.concat([scores, pd.DataFrame(places)], axis=1).to_dict("index")
