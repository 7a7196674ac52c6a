"""What the paper's prose says about its accuracy curves, checked against ours."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from fsrepro.comparison.export import fixed
from fsrepro.papers.fscsh.protocol import mean_and_spread
from fsrepro.papers.published import load_published
from fsrepro.papers.verdicts import Claim

LEVEL = 1.0  # Accuracy points within which two methods count as level.
SLIGHTLY = 3.0  # The most points that the paper's "slightly lower" can mean.

_HOLDS: dict[str, Callable[[float], bool]] = {
    "ahead": lambda lead: lead > 0,
    "behind": lambda lead: lead < 0,
    "just behind": lambda lead: -SLIGHTLY <= lead < 0,
    "level": lambda lead: abs(lead) <= LEVEL,
    "not behind": lambda lead: lead >= -LEVEL,
}
_COLUMNS = ["classifier", "sizes", "rival", "paper: FS-CSH is", "our lead", "holds"]


def standings(accuracy: pd.DataFrame, figure: str) -> pd.DataFrame:
    """Each statement on FS-CSH against a rival in `figure`, with our mean lead over its sizes.

    Leads are rounded to a tenth of a point, as in the paper.
    Statements about sizes that were not run are left out.
    """
    mean, _ = mean_and_spread(accuracy)
    stated = load_published("fscsh/standings", dtype={"figure": str}).fillna({"last": np.inf})
    rows = []
    for classifier, first, last, *relations in stated.loc[[figure]].itertuples(index=False):
        curves = mean.loc[classifier]
        curves = curves[(curves.index >= first) & (curves.index <= last)]
        if curves.empty:
            continue
        sizes = "–".join(map(str, sorted({curves.index.min(), curves.index.max()})))
        for rival, relation in zip(stated.columns[3:], relations, strict=True):
            if pd.notna(relation):
                lead = float(fixed((curves["FS-CSH"] - curves[rival]).mean(), 1))
                rows.append((classifier, sizes, rival, relation, lead, _HOLDS[relation](lead)))
    return pd.DataFrame(rows, columns=_COLUMNS).set_index(_COLUMNS[:3])


def standing_claims(claim: str, checked: pd.DataFrame) -> list[Claim]:
    """`claim` once per classifier, judged by the result of `standings`."""
    return [
        Claim.check(
            f"{classifier}: {claim}",
            paper=f"{len(holds)} comparisons",
            ours=f"{holds.sum()} hold",
            tolerance=f"level: within {LEVEL:g} point; just behind: within {SLIGHTLY:g}",
            holds=holds,
        )
        for classifier, holds in checked["holds"].groupby("classifier", sort=False)
    ] or [Claim.illustration(claim, paper="other sizes", ours="not run at those sizes")]


def places(accuracy: pd.DataFrame) -> pd.DataFrame:
    """Each of the paper's five methods' place per classifier and size; ties share the best."""
    mean, _ = mean_and_spread(accuracy[["FS-CSH", "MIFS", "FS", "LS", "reliefF"]])
    return mean.round(9).rank(axis=1, ascending=False, method="min").astype(int)


def numbered(scores: np.ndarray | pd.Series) -> pd.Series:
    """Scores indexed as the paper numbers its attributes: from 1."""
    return pd.Series(np.asarray(scores), pd.RangeIndex(1, len(scores) + 1, name="attribute"))
