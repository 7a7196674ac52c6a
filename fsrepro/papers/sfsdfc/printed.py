"""Our accuracies set against the printed Tables II and III."""

import pandas as pd

from fsrepro.comparison.export import as_text, fixed
from fsrepro.evaluation import RANDOM, rank_rows
from fsrepro.papers.result import Rerun
from fsrepro.papers.sfsdfc.protocol import METHODS
from fsrepro.papers.tables import interleave, plus_minus


def beside_paper(result: Rerun) -> pd.DataFrame:
    """Return `Rerun.beside_paper` with SFSDFC's size, and without the random control."""
    size, spread = (part["SFSDFC"] for part in result.mean_and_spread("n_selected"))
    sizes = {"paper": result.printed["size"], "ours": size, "spread": spread}
    column = pd.DataFrame(sizes).stack()
    return result.beside_paper().drop(columns=RANDOM).assign(size=column)


def readable(result: Rerun) -> pd.DataFrame:
    """Condense `beside_paper` to cells of "accuracy±spread (rank)", with mean ranks below."""
    table = beside_paper(result)
    parts = {name: part.droplevel("source") for name, part in table.groupby("source")}
    paper, ours = parts["paper"], parts["ours"]
    spread = parts.get("spread", ours * float("nan"))
    cells = {"paper": as_text(paper, {"size": 0}), "ours": plus_minus(ours, spread)}
    for text, accuracy in zip(cells.values(), (paper, ours), strict=True):
        ranks = rank_rows(accuracy[METHODS])
        text[METHODS] += ranks.map(" ({:g})".format)
        text.loc["mean rank"] = ranks.mean().map(fixed)
    return interleave(cells).fillna("").replace(" ± ", "±", regex=True)


def mean_ranks(result: Rerun) -> tuple[pd.Series, pd.Series]:
    """Return the six methods' mean ranks, and their spread when each repeat is ranked alone."""
    by_repeat = rank_rows(result.by_repeat()[METHODS]).groupby("repeat").mean()
    return rank_rows(result.mean_and_spread()[0][METHODS]).mean(), by_repeat.std()


def misranked(paper: pd.DataFrame, printed_ranks: pd.DataFrame) -> pd.DataFrame:
    """Return the printed ranks that the printed accuracies do not give, and the ones they do."""
    ranks = rank_rows(paper[METHODS])
    ranks.loc["mean"] = ranks.mean()
    wrong = ((ranks - printed_ranks).abs() > 0.005).any(axis=1)
    parts = {"printed": printed_ranks[wrong], "recomputed": ranks[wrong]}
    return pd.concat(parts, names=["ranks"]).swaplevel().loc[ranks.index[wrong]]
