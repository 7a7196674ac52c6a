"""What `rerun` returns: a comparison under a paper's protocol, beside the printed numbers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from fsrepro.comparison import Comparison, export
from fsrepro.evaluation import ALL_COLUMNS
from fsrepro.papers.tables import interleave, plus_minus, to_html

ALL_FEATURES = "All features"  # The papers' name for the control with all columns.


@dataclass(frozen=True, repr=False, eq=False)
class Rerun(Comparison):
    """A `Comparison` under a paper's protocol. Its scores, tests and exports hold only our runs.

    Attributes
    ----------
    printed : pandas.DataFrame
        The paper's accuracies (%). Empty where it gives only a picture.
    rows : list of str
        The columns of `scores` that tell the rows of the paper's table apart.

    Examples
    --------
    >>> from fsrepro.papers import rerun
    >>> result = rerun("frmrrp/table04", datasets=["wine"], repeats=2)
    >>> result.beside_paper().index.tolist()
    [('wine', 'paper'), ('wine', 'ours'), ('wine', 'spread')]
    """

    printed: pd.DataFrame = field(kw_only=True)
    rows: list[str] = field(kw_only=True)

    def by_repeat(self, value: str = "accuracy") -> pd.DataFrame:
        """Return a row for each row of the paper's table and repeat, and a column per method.

        Parameters
        ----------
        value : {"accuracy", "n_selected"}, default="accuracy"
            The accuracy in percent, or the number of columns kept.
        """
        scores = self.scores.assign(accuracy=100 * self.scores.score)
        if "size" in self.rows:  # A method with a size of its own stands at each of the paper's.
            sized = scores.dropna(subset="size")
            own = scores[~scores.selector.isin(sized.selector)]
            scores = pd.concat([sized, *(own.assign(size=k) for k in sized["size"].unique())])
            scores = scores.astype({"size": int})
        groups = scores.astype({value: float}).groupby(
            [*self.rows, "repeat", "selector"], sort=False
        )
        table = groups[value].mean().unstack()
        rows = pd.MultiIndex.from_product(
            [scores[key].unique() for key in table.index.names], names=table.index.names
        )
        table = table.reindex(index=rows, columns=self.scores.selector.unique()).dropna(how="all")
        return table.rename(columns={ALL_COLUMNS: ALL_FEATURES}).rename_axis(columns=None)

    def mean_and_spread(self, value: str = "accuracy") -> tuple[pd.DataFrame, pd.DataFrame]:
        """Return the mean of `by_repeat`, and its standard deviation over the repeats.

        Parameters
        ----------
        value : {"accuracy", "n_selected"}, default="accuracy"
            As for `by_repeat`.
        """
        groups = self.by_repeat(value).groupby(self.rows, sort=False)
        return groups.mean(), groups.std()

    def beside_paper(self) -> pd.DataFrame:
        """Return the paper's table in percent, with a row each for paper, ours and our spread."""
        mean, spread = self.mean_and_spread()
        printed = self.printed.reindex_like(mean)
        return interleave({"paper": printed, "ours": mean, "spread": spread}).dropna(how="all")

    def summary(self, **only: Any) -> pd.DataFrame:
        """Return `Comparison.summary`, less the gains over controls that the protocol lacks."""
        summary = super().summary(**only)
        return summary.loc[:, summary.drop(list(self.controls), errors="ignore").notna().any()]

    def _of_one_size(self, rows: pd.DataFrame, names: list[str]) -> list[str]:
        return names  # The protocol sets the terms, and fRMRRP's ranks subsets of any size.

    def _text(self) -> pd.DataFrame:
        mean, spread = self.mean_and_spread()
        printed = export.as_text(self.printed.reindex_like(mean))
        table = interleave({"paper": printed, "ours": plus_minus(mean, spread)})
        return table[(table != "").any(axis=1)]

    def __repr__(self) -> str:
        return self._text().to_string()

    def _repr_html_(self) -> str:
        return to_html(self._text())


def with_extra(own: Mapping[str, Any], extra: Mapping[str, Any]) -> dict[str, Any]:
    """Return a paper's methods and then the user's, which may not take their names."""
    for name in extra.keys() & {*own, ALL_FEATURES}:
        raise ValueError(f"{name!r} is the name of one of the paper's methods: choose another.")
    return {**own, **extra}
