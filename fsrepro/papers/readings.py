"""Judge a result under every way in which its paper can be read."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any

from fsrepro.papers.verdicts import VERDICTS, Claim, overall
from fsrepro.tabular.options import check_choice

FIRST, CHEAPER, FAVOURABLE = "first", "first, run cheaply", "most favourable"
_MOST_COMBINATIONS = 8

type Questions = Mapping[str, Sequence[Any]]


@dataclass(frozen=True)
class Reading:
    """The claims under some `settings`. `changes` are the answers that differ from the first."""

    name: str
    changes: dict[str, Any]
    settings: dict[str, Any]
    claims: Sequence[Claim]

    @property
    def verdict(self) -> str:
        return overall(self.claims)


def judge_readings(
    judge: Callable[..., Sequence[Claim]],
    settings: Mapping[str, Any],
    questions: Questions,
    cheaper: Mapping[str, Any] | None = None,
) -> list[Reading]:
    """Judge under the first reading, each single change, and the most favourable combination.

    Parameters
    ----------
    judge : callable
        Takes `settings` as keywords, and returns the claims, the main one first.
    settings : dict
        The first reading, and whatever else `judge` takes.
    questions : dict
        The answers to each open question. Those that `settings` does not name are passed over.
    cheaper : dict, optional
        Settings that make the other readings cost less, such as fewer repeats. If they alone
        change the verdict, that is listed as a reading too.

    Returns
    -------
    list of Reading
        The first reading first.

    Examples
    --------
    >>> def judge(bins):
    ...     return [Claim.check("Few bins", paper=3, ours=bins, tolerance="exact", holds=bins == 3)]
    >>> firmness(judge_readings(judge, {"bins": 10}, {"bins": [10, 3]}))
    'depends on: bins'
    """
    first = Reading(FIRST, {}, dict(settings), judge(**settings))
    others = {
        question: [answer for answer in answers if answer != settings[question]]
        for question, answers in questions.items()
        if question in settings
    }
    if not others:
        return [first]
    known: dict[str, Sequence[Claim]] = {} if cheaper else {"": first.claims}

    def read(changes: dict[str, Any], name: str = "") -> Reading:
        changes = {key: value for key, value in changes.items() if value != settings[key]}
        changed, key = {**settings, **(cheaper or {}), **changes}, describe(changes)
        if key not in known:
            known[key] = judge(**changed)
        return Reading(name or key, changes, changed, known[key])

    control = read({}, CHEAPER)
    singles = {key: [read({key: answer}) for answer in others[key]] for key in others}
    readings = [first, control] if control.verdict != first.verdict else [first]
    readings += [reading for group in singles.values() for reading in group]
    if len(others) == 1:
        return readings
    answers = [[settings[key], *others[key]] for key in others]
    if prod(map(len, answers)) > _MOST_COMBINATIONS:
        best = {key: max([control, *singles[key]], key=_favour) for key in others}
        answers = [[best[key].settings[key]] for key in others]
    tried = (read(dict(zip(others, each, strict=True)), FAVOURABLE) for each in product(*answers))
    return [*readings, max(tried, key=_favour)]


def _favour(reading: Reading) -> tuple:
    main, claims = reading.claims[0], reading.claims
    rest = round(sum(claim.share for claim in claims), 9)
    return -VERDICTS.index(reading.verdict), main.share, main.lead, rest


def describe(changes: Mapping[str, Any]) -> str:
    """Return the answers that differ from the first reading, in words."""
    return "; ".join(
        f"{key} = {f'{value:.3g}' if isinstance(value, float) else value}"
        for key, value in changes.items()
    )


def firmness(readings: Sequence[Reading]) -> str:
    """Return "under all 6 readings", or "depends on: " and the questions that move the verdict."""
    if len(readings) < 2:
        return "one reading"
    if len({reading.verdict for reading in readings}) == 1:
        count = len({describe(reading.changes) for reading in readings})
        return "under both readings" if count == 2 else f"under all {count} readings"
    # The other readings are set against a run of their own cost.
    control = readings[1] if readings[1].name == CHEAPER else readings[0]
    moved = [r for r in readings if r.changes and r.verdict != control.verdict]
    questions = [key for r in moved if len(r.changes) == 1 for key in r.changes]
    if moved and not questions:
        questions = [f"{' + '.join(moved[0].changes)}, together"]
    if control.name == CHEAPER:
        questions.append("the size of the run")
    return f"depends on: {', '.join(dict.fromkeys(questions))}"


def check_answers(questions: Questions, **given: str) -> None:
    """Refuse an answer that is not among its question's."""
    for question, answer in given.items():
        check_choice(answer, question, questions[question])
