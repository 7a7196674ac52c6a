"""Race every selector against its fastest peer, on one thread: `python -m benchmarks.speed`."""

import shutil
from functools import partial
from typing import Any

import click
import numpy as np
import pandas as pd

from benchmarks.races import RACES, Race
from benchmarks.record import record_speed
from benchmarks.stopwatch import SelfTimed, best_time
from benchmarks.workloads import WORKLOADS, synthetic

# Against a peer this quick, the target is to stay within `MARGIN` of it.
QUICK, MARGIN = 0.020, 0.002


def run(race: Race, workload: str) -> dict[str, Any]:
    X, y = WORKLOADS[workload]()
    small, labels = synthetic(60, 21)
    X, small = race.prepare(X), race.prepare(small)
    ours = best_time(partial(race.ours, X, y), partial(race.ours, small, labels), 600)
    if ours.failure:
        peer = SelfTimed(np.nan, None, "not run")
    elif race.rival == "praznik" and not shutil.which("Rscript"):
        peer = SelfTimed(np.nan, None, "no Rscript")
    else:  # Wait long enough to settle the target, within reason.
        patience = float(np.clip(1.25 * race.target * ours.seconds, 15, 120))
        peer = best_time(partial(race.peer, X, y), partial(race.peer, small, labels), patience)
    comparable = not (ours.failure or peer.failure or workload in race.differs_on)
    allowed = peer.seconds + MARGIN if peer.seconds <= QUICK else peer.seconds / race.target
    unsettled = np.isnan(allowed) or (peer.failure and ours.seconds > allowed)
    return {
        "selector": race.name,
        "peer": race.rival,
        "target": race.target,
        "table": workload,
        "ours_seconds": ours.seconds,
        "peer_seconds": peer.seconds,
        "ratio": peer.seconds / ours.seconds,
        "failure": f"ours {ours.failure}" if ours.failure else peer.failure,
        "met": None if unsettled else bool(ours.seconds <= allowed),
        "agree": bool(race.agree(ours.answer, peer.answer)) if race.agree and comparable else None,
    }


@click.command()
@click.argument("selectors", nargs=-1, type=click.Choice(sorted({race.name for race in RACES})))
@click.option("--table", "tables", multiple=True, type=click.Choice(list(WORKLOADS)))
def main(selectors: tuple[str, ...], tables: tuple[str, ...]) -> None:
    """Run the races of SELECTORS. Without --table, docs/performance.md gets the results."""
    rows = []
    for race in RACES:
        for workload in (tables or WORKLOADS) if race.name in (selectors or [race.name]) else []:
            rows.append(row := run(race, workload))
            click.echo(
                f"{race.name:18}{race.rival:20}{workload:13}{row['ours_seconds']:9.4f} s"
                f"{row['peer_seconds']:10.4f} s{row['ratio']:9.1f}x  met: {row['met']!s:6}"
                f"agree: {row['agree']!s:6}{row['failure']}"
            )
    if not tables:
        order = [(race.name, race.rival, workload) for race in RACES for workload in WORKLOADS]
        record_speed(pd.DataFrame(rows), order, QUICK)
    if any(row["agree"] is False for row in rows):
        raise click.ClickException("Some answers differ from the peer's.")


if __name__ == "__main__":
    main()
