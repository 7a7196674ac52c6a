"""Our accuracies set against the printed Tables II and III."""

import pandas as pd

from fsrepro.comparison.export import as_text, fixed
from fsrepro.evaluation import rank_rows
from fsrepro.papers.sfsdfc.protocol import ALL_FEATURES
from fsrepro.papers.summaries import by_dataset
from fsrepro.papers.verdicts import Claim

METHODS = ["MRMR", "CFS", "ReliefF", "RFS", "Zhang et al.", "SFSDFC"]


def beside_paper(results: pd.DataFrame, paper: pd.DataFrame) -> pd.DataFrame:
    """Return, for each dataset, the paper's row, our mean and spread, and the ranks of both."""
    ours, spread = (
        by_dataset(results, how=how).assign(size=by_dataset(results, "size", how)["SFSDFC"])
        for how in ("mean", "std")
    )
    paper = paper.loc[ours.index].astype(float)
    parts = {
        "paper": paper,
        "ours": ours,
        "spread": spread,
        "paper rank": rank_rows(paper[METHODS]),
        "our rank": rank_rows(ours[METHODS]),
    }
    table = pd.concat(parts, names=["source"])[paper.columns].swaplevel()
    return table.loc[ours.index]


def readable(table: pd.DataFrame) -> pd.DataFrame:
    """Condense `beside_paper` to cells of "accuracy±spread (rank)", with mean ranks below."""

    def part(source: str) -> pd.DataFrame:
        return table.xs(source, level="source")

    spread = ("±" + as_text(part("spread"), 1)).where(part("spread").notna(), "")
    printed = as_text(part("paper"), {"size": 0})
    cells = {"paper": printed, "ours": as_text(part("ours"), 1) + spread}
    for text, ranks in zip(cells.values(), (part("paper rank"), part("our rank")), strict=True):
        text[METHODS] += ranks[METHODS].map(" ({:g})".format)
        text.loc["mean rank"] = ranks[METHODS].mean().map(fixed)
    both = pd.concat(cells, names=["source"]).swaplevel()
    return both.loc[printed.index].fillna("")


def misranked(paper: pd.DataFrame, printed_ranks: pd.DataFrame) -> pd.DataFrame:
    """Return the printed ranks that the printed accuracies do not give, and the ones they do."""
    ranks = rank_rows(paper[METHODS])
    ranks.loc["mean"] = ranks.mean()
    wrong = ((ranks - printed_ranks).abs() > 0.005).any(axis=1)
    parts = {"printed": printed_ranks[wrong], "recomputed": ranks[wrong]}
    return pd.concat(parts, names=["ranks"]).swaplevel().loc[ranks.index[wrong]]


def accuracy_claims(
    stated: pd.DataFrame, inferred: pd.DataFrame, paper: pd.DataFrame, tolerance: float
) -> list[Claim]:
    """Check what both tables claim: SFSDFC's lead, the accuracies, and the subset sizes."""
    ours = by_dataset(stated)
    paper = paper.loc[ours.index]
    relabelled = ours.copy()
    relabelled.update(by_dataset(inferred))
    wins, our_wins = (int((rank_rows(t[METHODS])["SFSDFC"] == 1).sum()) for t in (paper, ours))
    sizes = by_dataset(stated, "size")["SFSDFC"]
    near = (sizes / paper["size"] - 1).abs().round(9) <= 0.25
    cells = [*METHODS, ALL_FEATURES]
    return [
        Claim.check(
            "SFSDFC is the most accurate of the six methods on most datasets",
            paper=f"{wins} of {len(paper)}",
            ours=f"{our_wins} of {len(ours)}",
            tolerance="more than half",
            holds=our_wins > len(ours) / 2,
        ),
        *(
            Claim.close(
                f"The accuracies are as printed, on the {labels} labels",
                paper=paper[cells],
                ours=table[cells],
                within=tolerance,
                unit="points",
                decimals=1,
            )
            for labels, table in (("stated", ours), ("inferred", relabelled))
        ),
        Claim.check(
            "SFSDFC keeps the printed number of features",
            paper=f"mean {fixed(paper['size'].mean(), 1)}",
            ours=f"mean {fixed(sizes.mean(), 1)}; {near.sum()} of {len(near)} agree",
            tolerance="± 25%",
            holds=near,
        ),
    ]
