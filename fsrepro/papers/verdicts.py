"""The one rule that judges a paper's claims. docs/reproducing.md states it in words."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from fsrepro.comparison.export import fixed

VERDICTS = REPRODUCED, PARTLY, NOT_REPRODUCED, ILLUSTRATION = (
    "reproduced",
    "partly",
    "not reproduced",
    "illustration",
)
MARKS = {
    REPRODUCED: ("✓", "#009E73"),
    PARTLY: ("◐", "#E69F00"),
    NOT_REPRODUCED: ("✗", "#D55E00"),
    ILLUSTRATION: ("◇", "#8A8A8A"),
}
HOLDS, TIED, FAILS = "holds", "tied", "fails"

# In spreads: the least lead that does not fail, and the outcomes up to one spread and past it.
_STATEMENTS = {
    "ahead": (-1, TIED, HOLDS),
    "level": (-1, HOLDS, TIED),
    "not behind": (-1, HOLDS, HOLDS),
    "slightly behind": (-2, HOLDS, TIED),
}


def leads(mean: pd.Series, spread: pd.Series, method: str, says: Mapping[str, str]) -> pd.DataFrame:
    """Judge what a paper says of one method against each of its rivals.

    Parameters
    ----------
    mean, spread : pandas.Series
        Each method's score, higher being better, and its standard deviation over the repeats.
    method : str
        The method that the paper speaks of.
    says : dict
        For each rival, "ahead", "level", "not behind" or "slightly behind".

    Returns
    -------
    pandas.DataFrame
        A row per rival: what the `paper` says, our `lead`, its `spread`, and the `outcome`.

    Examples
    --------
    >>> mean = pd.Series({"new": 80.0, "old": 79.5, "weak": 70.0})
    >>> leads(mean, 0 * mean + 1, "new", {"old": "ahead", "weak": "ahead"}).outcome.tolist()
    ['tied', 'holds']
    """
    rows = []
    for rival, statement in says.items():
        least, within, beyond = _STATEMENTS[statement]
        lead = round(mean[method] - mean[rival], 9)
        s = round(float(np.sqrt((spread[[method, rival]].fillna(0) ** 2).mean())), 9)
        outcome = FAILS if not lead >= least * s else within if lead <= s else beyond
        rows.append((statement, lead, s, outcome))
    columns = ["paper says", "lead", "spread", "outcome"]
    return pd.DataFrame(rows, pd.Index(list(says), name="rival"), columns)


@dataclass(frozen=True)
class Claim:
    """One thing that a paper says, and how it fared. Build it with one of the class methods.

    Attributes
    ----------
    claim, paper, ours : str
        The claim, the paper's value and ours, in words.
    tolerance : str
        The test that was applied.
    verdict : str
        "reproduced", "partly", "not reproduced" or "illustration".
    share, lead : float
        The share of cases that hold, a tie counting half, and the mean lead. They tell which
        reading of a paper favours it most.

    Examples
    --------
    >>> Claim.check("It keeps 3", paper=3, ours=4, tolerance="exact", holds=False).verdict
    'not reproduced'
    """

    claim: str
    paper: str
    ours: str
    tolerance: str
    verdict: str
    share: float = 0.0
    lead: float = 0.0

    @classmethod
    def check(
        cls, claim: str, *, paper: Any, ours: Any, tolerance: str, holds: Any, lead: float = 0.0
    ) -> Self:
        """Judge by truth values: reproduced if all hold, and partly if at least half do.

        Parameters
        ----------
        claim : str
            What the paper says.
        paper, ours : object
            The two values, to show.
        tolerance : str
            The test, in words.
        holds : bool or array of bool
            Its outcome in each case.
        lead : float, optional
            By how much it holds, or below 0 fails. It only tells the readings apart.
        """
        cases = np.asarray(holds)
        if cases.dtype != bool or cases.size == 0:
            raise TypeError(f"holds must be one or more truth values, not {holds!r}.")
        judged = _judge(np.where(cases, HOLDS, FAILS))
        return cls(claim, _words(paper), _words(ours), tolerance, *judged, round(float(lead), 9))

    @classmethod
    def compare(cls, claim: str, cases: pd.DataFrame, *, paper: Any = "", ours: Any = "") -> Self:
        """Judge by comparisons between methods, in which a tie counts for neither side.

        Parameters
        ----------
        claim : str
            What the paper says.
        cases : pandas.DataFrame
            One or more results of `leads`, joined. With no rows, nothing is judged.
        paper, ours : object, optional
            Values to show beside the count of cases.
        """
        if cases.empty:
            return cls.illustration(claim, paper="other cases", ours="those were not run")
        counts = cases.outcome.value_counts()
        words = {HOLDS: "hold", TIED: "tied", FAILS: "fail"}
        tally = ", ".join(f"{counts[key]} {word}" for key, word in words.items() if key in counts)
        if len(cases) == 1:
            tally = f"lead {fixed(cases.lead.iloc[0])}, spread {fixed(cases.spread.iloc[0])}"
        return cls(
            claim,
            _words(paper) or f"{len(cases)} comparison{'s' * (len(cases) > 1)}",
            "; ".join(filter(None, [_words(ours), tally])),
            "a tie within the spread",
            *_judge(cases.outcome.to_numpy()),
            round(float(cases.lead.mean()), 9),
        )

    @classmethod
    def close(
        cls,
        claim: str,
        *,
        paper: Any,
        ours: Any,
        spread: Any = None,
        within: float | None = None,
        decimals: int = 2,
    ) -> Self:
        """Judge measured numbers, cell by cell, by their distance from the printed ones.

        Parameters
        ----------
        claim : str
            What the paper says.
        paper, ours : float or array
            The two values, of one shape.
        spread : float or array, optional
            Our standard deviation over the repeats. A cell agrees within twice that.
        within : float, optional
            A cell agrees within this much too. By default, one unit of the last decimal.
        decimals : int, default=2
            The decimals that the paper prints.
        """
        paper, ours = np.asarray(paper, dtype=float), np.asarray(ours, dtype=float)
        if paper.shape != ours.shape:
            raise ValueError(f"The paper has {paper.shape} values and we have {ours.shape}.")
        if not paper.size:
            return cls.illustration(claim, paper="other cases", ours="those were not run")
        within = 10.0**-decimals if within is None else within
        reach = np.fmax(within, 2 * np.asarray(spread, dtype=float))
        holds = np.round(np.abs(ours - paper) - reach, 9) <= 0
        theirs, mine = fixed(paper.mean(), decimals), fixed(ours.mean(), decimals)
        if holds.size > 1:
            theirs, mine = f"mean {theirs}", f"mean {mine}; {holds.sum()} of {holds.size} agree"
        elif spread is not None:
            mine += f" ± {fixed(np.nan_to_num(spread).item(), decimals)}"
        tolerance = f"± {within:g}" if spread is None else "two spreads"
        return cls.check(claim, paper=theirs, ours=mine, tolerance=tolerance, holds=holds)

    @classmethod
    def illustration(cls, claim: str, *, ours: Any, paper: Any = "a drawing") -> Self:
        """Record a drawing or listing that makes no measurable claim.

        Parameters
        ----------
        claim : str
            What it shows.
        ours, paper : object
            What we drew, and what the paper has.
        """
        return cls(claim, _words(paper), _words(ours), "none", ILLUSTRATION)


def _judge(outcomes: np.ndarray) -> tuple[str, float]:
    holding, failing = np.mean(outcomes == HOLDS), np.mean(outcomes == FAILS)
    share = round(float(1 + holding - failing) / 2, 9)
    if failing > holding:
        return NOT_REPRODUCED, share
    return REPRODUCED if failing == 0 and holding >= 0.5 else PARTLY, share


def _words(value: Any) -> str:
    if isinstance(value, float | np.floating):
        return fixed(float(value))
    if isinstance(value, str) or not isinstance(value, Iterable):
        return str(value)
    return ", ".join(map(_words, value))


def mark(outcome: str) -> str:
    """Return a verdict's mark as HTML. Its shape differs too, so it does not rely on colour."""
    sign, colour = MARKS[outcome]
    return f'<span style="color:{colour}" title="{outcome}">{sign}</span>'


def badge(outcome: str) -> str:
    """Return a verdict as HTML, with its mark."""
    return f"{mark(outcome)}&nbsp;{outcome.replace(' ', '&nbsp;')}"


def overall(claims: Iterable[Claim]) -> str:
    """Return the verdict of a notebook, whose main claim comes first.

    Side claims that fail make it "partly". Side claims that hold do not rescue the main one.
    """
    outcomes = [claim.verdict for claim in claims if claim.verdict != ILLUSTRATION]
    if not outcomes:
        return ILLUSTRATION
    return outcomes[0] if outcomes[0] == NOT_REPRODUCED or len(set(outcomes)) == 1 else PARTLY
