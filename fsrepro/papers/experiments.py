"""`rerun`: one door to the papers' accuracy experiments, for notebooks and researchers alike."""

import re
from collections.abc import Callable
from importlib import import_module
from inspect import signature
from typing import Any

from fsrepro.comparison.run import prepare_selectors
from fsrepro.evaluation import one_run
from fsrepro.papers import PAPERS
from fsrepro.papers.result import Rerun
from fsrepro.tabular.options import check_number


def experiments() -> dict[str, Callable[..., Rerun]]:
    """Return the protocol of each table or figure of accuracies, by the notebook's short name."""
    modules = {paper: import_module(f"fsrepro.papers.{paper}") for paper in PAPERS}
    return {
        f"{paper}/{item}": protocol
        for paper, module in modules.items()
        for item, protocol in getattr(module, "EXPERIMENTS", {}).items()
    }


@one_run()
def rerun(name: str, selectors: Any = None, **parameters: Any) -> Rerun:
    """Run the protocol of a paper's table or figure, with your methods beside the paper's.

    The paper's own methods come from the cache once a notebook or an earlier call has run them.

    Parameters
    ----------
    name : str
        "sfsdfc/" with table02, table03, fig02 or fig03; "fscsh/" with table07, fig10, fig11,
        fig13, fig14, fig17, fig18 or fig20; "frmrrp/" with table01, table04 to table07, or fig03.
    selectors : dict, optional
        Names mapped to scikit-learn selectors, or to functions of (X, y) that return a score per
        column, as for `compare`. Each keeps as many columns as the protocol asks for: SFSDFC's
        count, or FS-CSH's sizes. In fRMRRP's tables it keeps the size that it was built with, or
        else fRMRRP's. A selector that takes no size keeps its own.
    **parameters
        The notebook's parameters for the experiment, such as `repeats`, `seed`, `datasets`,
        `sizes` and the paper's open readings, and `n_jobs` (by default all cores).

    Returns
    -------
    Rerun
        A `Comparison`, with the paper's numbers apart from ours in `printed`.

    Examples
    --------
    >>> from sklearn.feature_selection import f_classif
    >>> result = rerun("sfsdfc/table02", {"mine": f_classif}, datasets=["Autos"], repeats=1)
    >>> "mine" in result.table(), float(result.printed.loc["Autos", "SFSDFC"])
    (True, 72.97)
    """
    known = experiments()
    protocol = known.get(re.sub(r"(?<=\d)_.*", "", name))
    if protocol is None:
        raise ValueError(f"{name!r} is no accuracy experiment. Choose from {', '.join(known)}.")
    taken = list(signature(protocol).parameters)[1:]
    for key in parameters.keys() - set(taken):
        raise ValueError(f"{name} has no parameter {key!r}. It takes {', '.join(taken)}.")
    seed = parameters.get("seed", 0)
    check_number(seed, "seed", 0, whole=True)
    check_number(parameters.get("repeats", 1), "repeats", 1, whole=True)
    return protocol(
        {} if selectors in (None, {}) else prepare_selectors(selectors, seed), **parameters
    )
