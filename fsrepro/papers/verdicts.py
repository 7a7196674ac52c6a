"""A paper's claims, checked against our numbers, and the verdict that follows from them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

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


@dataclass(frozen=True)
class Claim:
    """What the paper says, its value and ours in words, the test applied, and the outcome."""

    claim: str
    paper: str
    ours: str
    tolerance: str
    verdict: str

    @classmethod
    def check(cls, claim: str, *, paper: Any, ours: Any, tolerance: str, holds: Any) -> Self:
        """Judge by `holds`: one truth value, or one per case.

        The claim is reproduced if every case holds, and partly if at least half do.
        """
        cases = np.asarray(holds)
        if cases.dtype != bool or cases.size == 0:
            raise TypeError(f"holds must be one or more truth values, not {holds!r}.")
        verdict = REPRODUCED if cases.all() else PARTLY if cases.mean() >= 0.5 else NOT_REPRODUCED
        return cls(claim, _words(paper), _words(ours), tolerance, verdict)

    @classmethod
    def close(
        cls, claim: str, *, paper: Any, ours: Any, within: float, unit: str = "", decimals: int = 2
    ) -> Self:
        """Judge a number, or equally shaped arrays cell by cell, by distance from the paper's."""
        paper, ours = np.asarray(paper, dtype=float), np.asarray(ours, dtype=float)
        if paper.shape != ours.shape:
            raise ValueError(f"The paper has {paper.shape} values and we have {ours.shape}.")
        holds = np.round(np.abs(ours - paper), 9) <= within
        theirs, mine = fixed(paper.mean(), decimals), fixed(ours.mean(), decimals)
        if holds.size > 1:
            theirs, mine = f"mean {theirs}", f"mean {mine}; {holds.sum()} of {holds.size} agree"
        tolerance = f"± {within:g} {unit}".strip()
        return cls.check(claim, paper=theirs, ours=mine, tolerance=tolerance, holds=holds)

    @classmethod
    def illustration(cls, claim: str, *, ours: Any, paper: Any = "a drawing") -> Self:
        """Record a drawing or listing that makes no measurable claim."""
        return cls(claim, _words(paper), _words(ours), "none", ILLUSTRATION)


def _words(value: Any) -> str:
    if isinstance(value, float | np.floating):
        return fixed(float(value))
    if isinstance(value, str) or not isinstance(value, Iterable):
        return str(value)
    return ", ".join(map(_words, value))


def badge(outcome: str) -> str:
    """Return a verdict as HTML, with a mark that does not rely on colour."""
    mark, colour = MARKS[outcome]
    return f'<span style="color:{colour}">{mark}</span>&nbsp;{outcome.replace(" ", "&nbsp;")}'


def overall(claims: Iterable[Claim]) -> str:
    """Return the verdict of a notebook, whose main claim comes first.

    Side claims that fail make it "partly". Side claims that hold do not rescue the main one.
    """
    outcomes = [claim.verdict for claim in claims if claim.verdict != ILLUSTRATION]
    if not outcomes:
        return ILLUSTRATION
    return outcomes[0] if outcomes[0] == NOT_REPRODUCED or len(set(outcomes)) == 1 else PARTLY
