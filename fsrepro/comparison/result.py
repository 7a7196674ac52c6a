"""What `compare` returns: the scores, and their summaries, tests, plots and exports."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from fsrepro.comparison import export
from fsrepro.evaluation import ALL_COLUMNS, RANDOM, RankTest, rank_test, stability
from fsrepro.tabular.options import size_as_count

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_DECIMALS = {"n_selected": 1, "stability": 2, "fit_time": 4} | dict.fromkeys(
    ["score", "std", "vs_random", "vs_all"], 3
)


def _mean(values: pd.Series) -> float:
    """No mean over only the folds that worked: it would not be comparable."""
    return values.astype(float).mean(skipna=False)


@dataclass(frozen=True, repr=False, eq=False)
class Comparison:
    """`scores` has a row per dataset, fold, selector, size and classifier.

    `size` is missing where a selector decided for itself; `n_selected` is always the count kept,
    and `columns` their positions. Most methods take `dataset`, `classifier` and `size` to narrow
    the rows down, and average over those left open.
    """

    scores: pd.DataFrame
    n_columns: Mapping[str, int]
    scoring: str

    @property
    def failures(self) -> pd.DataFrame:
        """The fits that raised an error, with its message."""
        failed = self.scores[self.scores.error != ""]
        return failed[["dataset", "selector", "fold", "error"]].drop_duplicates(ignore_index=True)

    def curves(self, **only: Any) -> pd.DataFrame:
        """Return a row per dataset, classifier, selector and size, over the folds.

        `vs_random` is the gain over as many random columns, and `vs_all` over all of them.
        `stability` is Nogueira's index, and `fit_time` the median seconds for one fit.
        """
        groups = self._rows(**only).groupby(
            ["dataset", "classifier", "selector", "size"], sort=False, dropna=False
        )
        table = groups.agg(
            n_selected=("n_selected", _mean),
            score=("score", _mean),
            std=("score", lambda scores: scores.std(skipna=False)),
            vs_random=("vs_random", _mean),
            vs_all=("vs_all", _mean),
            stability=("columns", list),
            fit_time=("fit_time", "median"),
        ).reset_index()
        table["stability"] = [
            float("nan") if None in subsets else stability(subsets, self.n_columns[dataset])
            for dataset, subsets in zip(table.dataset, table.stability, strict=True)
        ]
        return table

    def summary(self, **only: Any) -> pd.DataFrame:
        """Return each selector's mean over `curves`, by falling gain over random columns."""
        by_dataset = self.curves(**only).drop(columns=["classifier", "size"])
        how = dict.fromkeys(by_dataset.columns[2:], _mean) | {"stability": "mean"}
        means = by_dataset.groupby(["selector", "dataset"], sort=False).agg(how)
        summary = means.groupby("selector", sort=False).agg(how)
        order = summary.vs_random.round(9).sort_values(ascending=False, kind="stable").index
        return summary.loc[order]

    def table(self, **only: Any) -> pd.DataFrame:
        """Return the mean score of each selector (column) on each dataset, or on one's folds."""
        rows = self._rows(**only)
        block = "dataset" if rows.dataset.nunique() > 1 else "fold"
        table = rows.groupby([block, "selector"]).score.agg(_mean).unstack()
        return table.loc[rows[block].unique(), rows.selector.unique()]

    def rank_test(self, alpha: float = 0.05, **only: Any) -> RankTest:
        """Run Friedman's and Nemenyi's tests on `table`.

        One dataset's folds share training rows, so a test over them finds differences too readily.
        """
        table = self.table(**only)
        if lacking := list(table.columns[table.isna().any()]):
            warnings.warn(f"Left out of the test for missing scores: {lacking}.", stacklevel=2)
        return rank_test(table.drop(columns=lacking), alpha)

    def plot_critical_difference(self, alpha: float = 0.05, **only: Any) -> "Figure":
        """Draw the mean ranks, with a bar over the selectors that `rank_test` cannot part."""
        from fsrepro.comparison.plots import plot_ranks

        rows, blocks = self._rows(**only), self.table(**only).index
        title = f"Ranks over {len(blocks)} {blocks.name}s"
        if blocks.name == "fold":
            title += ", which are not independent"
        own = rows.selector[rows["size"].isna() & (rows.selector != ALL_COLUMNS)].unique()
        if len(own) and rows["size"].notna().any():
            title += f"\nAt a size of their own: {', '.join(map(str, own))}"
        return plot_ranks(self.rank_test(alpha, **only), title)

    def plot_curves(self, **only: Any) -> "Figure":
        """Return a figure of score by size, with a panel for each dataset and classifier."""
        from fsrepro.comparison.plots import plot_curves

        return plot_curves(self.curves(**only), self.scoring.replace("_", " "))

    def to_csv(self, path: str | Path | None = None) -> str:
        """Return `scores` as CSV, and write it to `path` if one is given."""
        columns = self.scores["columns"].map(lambda kept: " ".join(map(str, kept or ())))
        return _written(export.to_csv(self.scores.assign(columns=columns)), path)

    def to_latex(self, path: str | Path | None = None, **only: Any) -> str:
        """Return `summary` as a booktabs table, and write it to `path` if one is given."""
        return _written(export.to_latex(self.summary(**only), _DECIMALS), path)

    def __repr__(self) -> str:
        return export.as_text(self.summary(), _DECIMALS).to_string()

    def _repr_html_(self) -> str:
        return export.to_html(self.summary(), _DECIMALS)

    def _rows(
        self, dataset: str | None = None, classifier: str | None = None, size: float | None = None
    ) -> pd.DataFrame:
        """The rows asked for, each with its gain over the controls in the same fold."""
        rows = self.scores
        fold = ["dataset", "classifier", "fold"]
        for gain, control, keys in (
            ("vs_random", RANDOM, [*fold, "n_selected"]),
            ("vs_all", ALL_COLUMNS, fold),
        ):
            scores = rows[rows.selector == control].dropna(subset=keys)[[*keys, "score"]]
            rows = rows.assign(**{gain: rows.score - rows[keys].merge(scores, how="left").score})
        # Random subsets drawn only to match a selector's own size have now served their purpose.
        if rows["size"].notna().any():
            rows = rows[(rows.selector != RANDOM) | rows["size"].notna()]
        for key, value in {"dataset": dataset, "classifier": classifier}.items():
            if value is not None:
                if value not in (known := rows[key].unique().tolist()):
                    raise ValueError(f"No {key} {value!r} was run. Choose from {known}.")
                rows = rows[rows[key] == value]
        if size is None:
            return rows
        counts = {name: size_as_count(size, width) for name, width in self.n_columns.items()}
        for name, sizes in rows.groupby("dataset")["size"]:
            if counts[name] not in (known := sizes.dropna().unique().tolist()):
                raise ValueError(f"Size {size} was not run on {name!r}. Choose from {known}.")
        return rows[(rows["size"] == rows.dataset.map(counts)).fillna(True)]


def _written(text: str, path: str | Path | None) -> str:
    if path is not None:
        Path(path).write_text(text, encoding="utf-8")
    return text
