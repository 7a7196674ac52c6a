"""What the paper's prose says about its accuracy curves, checked against ours."""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
import pandas as pd

from fsrepro.papers.fscsh.protocol import RIVALS, TEST
from fsrepro.papers.result import ALL_FEATURES, Rerun
from fsrepro.papers.verdicts import leads

# A classifier, the first and last size, and what is said against each rival; "" for nothing.
type Statement = tuple[str, int, int, Sequence[str]]


def standings(
    result: Rerun, statements: Iterable[Statement], protocol: str = "", method: str = "FS-CSH"
) -> pd.DataFrame:
    """Judge each statement by the mean accuracy over its sizes. Sizes not run are left out."""
    runs = result.by_repeat()
    runs = runs.xs(protocol or runs.index[0][0])
    cases = {}
    for classifier, first, last, says in statements:
        curves = runs.xs(classifier)
        curves = curves[curves.index.isin(range(first, last + 1), level="size")]
        if len(sizes := curves.index.unique("size")):
            span = "–".join(map(str, sorted({sizes.min(), sizes.max()})))
            accuracy = curves.groupby("repeat").mean()
            said = {rival: text for rival, text in zip(RIVALS, says, strict=True) if text}
            cases[classifier, span] = leads(accuracy.mean(), accuracy.std(), method, said)
    return (
        pd.concat(cases, names=["classifier", "sizes"])
        if cases
        else pd.DataFrame(columns=["outcome"])
    )


def against_all_attributes(result: Rerun) -> pd.DataFrame:
    """Judge whether FS-CSH improves on all the attributes, at its best size for each classifier."""
    mean, spread = (part.xs(TEST) for part in result.mean_and_spread())
    fewer = mean.index.get_level_values("size") < max(result.n_columns.values())
    best = mean["FS-CSH"][fewer].round(9).groupby("classifier", sort=False).idxmax()
    says = {ALL_FEATURES: "ahead"}
    cases = {row: leads(mean.loc[row], spread.loc[row], "FS-CSH", says) for row in best}
    return pd.concat(cases, names=["classifier", "size"])


def picks(result: Rerun, names: pd.Index) -> pd.DataFrame:
    """The attribute that each method adds at each size, in the first repeat."""
    first = result.scores[
        (result.scores.fold == 0) & result.scores.selector.isin(["FS-CSH", *RIVALS])
    ]
    subsets = first.sort_values("size", kind="stable").groupby("selector", sort=False)["columns"]
    table = pd.DataFrame({name: names[list(dict.fromkeys(chain(*own)))] for name, own in subsets})
    return table.set_axis(pd.RangeIndex(1, len(table) + 1, name="rank"))


def numbered(scores: np.ndarray | pd.Series) -> pd.Series:
    """Scores indexed as the paper numbers its attributes: from 1."""
    return pd.Series(np.asarray(scores), pd.RangeIndex(1, len(scores) + 1, name="attribute"))
