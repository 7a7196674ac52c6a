"""What `compare` returns: the scores, and their summaries, tests, plots and exports."""

import warnings
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from fsrepro.comparison import export, latex
from fsrepro.evaluation import (
    ALL_COLUMNS,
    CONTROLS,
    RANDOM,
    RankTest,
    pairwise_tests,
    rank_test,
    stability,
)
from fsrepro.tabular.options import check_choice, size_as_count

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_DECIMALS = {"n_selected": 1, "stability": 2, "fit_time": 4} | dict.fromkeys(
    ["score", "std", "mae", "vs_random", "vs_all"], 3
)
_HEADINGS = {
    "n_selected": "Columns",
    "std": "Spread",
    "mae": "Mean error",
    "vs_random": "Over random",
    "vs_all": "Over all",
    "stability": "Stability",
    "fit_time": "Seconds",
}


def _mean(values: pd.Series) -> float:
    """No mean over only the folds that worked: it would not be comparable."""
    return values.astype(float).mean(skipna=False)


@dataclass(frozen=True, repr=False, eq=False)
class Comparison:
    """The scores of `compare`, with their summaries, tests, plots and exports.

    Most methods take `dataset`, `classifier` and `size` to narrow the rows down, and average over
    those left open.

    Attributes
    ----------
    scores : pandas.DataFrame
        A row per dataset, fold, selector, size and estimator, as from `evaluate`. `size` is missing
        where a selector decided for itself, `n_selected` is the count kept, and `columns` their
        positions.
    n_columns : mapping
        Each dataset's width.
    scoring : str
        The name of the score.
    controls : tuple of str
        The selectors that stay out of tests unless asked for.

    Examples
    --------
    >>> from fsrepro import JMI, MRMR, compare
    >>> selectors = {"mRMR": MRMR(), "JMI": JMI()}
    >>> result = compare(selectors, datasets=["wine", "seeds"], sizes=2, progress=False)
    >>> result.table().columns.tolist()
    ['mRMR', 'JMI', 'All columns', 'Random']
    >>> result.pairwise()[["selector", "rival", "test"]].values.tolist()
    [['mRMR', 'JMI', 'Wilcoxon']]
    """

    scores: pd.DataFrame
    n_columns: Mapping[str, int]
    scoring: str
    controls: tuple[str, ...] = CONTROLS

    @property
    def failures(self) -> pd.DataFrame:
        """The fits that raised an error, with its message."""
        failed = self.scores[self.scores.error != ""]
        return failed[["dataset", "selector", "fold", "error"]].drop_duplicates(ignore_index=True)

    def curves(self, **only: Any) -> pd.DataFrame:
        """Return a row per dataset, estimator, selector and size, over the folds.

        Parameters
        ----------
        **only
            `dataset`, `classifier` or `size`, to narrow the rows down.

        Returns
        -------
        pandas.DataFrame
            `vs_random` is the gain over as many random columns, and `vs_all` over all of them.
            `stability` is Nogueira's index, and `fit_time` the median seconds for one fit. A
            numeric target adds `mae`, the mean absolute error in its own units.
        """
        groups = self._rows(**only).groupby(
            ["dataset", "classifier", "selector", "size"], sort=False, dropna=False
        )
        table = groups.agg(
            n_selected=("n_selected", _mean),
            score=("score", _mean),
            std=("score", lambda scores: scores.std(skipna=False)),
            **({"mae": ("mae", _mean)} if "mae" in self.scores else {}),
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
        """Return each selector's mean over `curves`, by falling gain over random columns.

        Parameters
        ----------
        **only
            `dataset`, `classifier` or `size`, to narrow the rows down.

        Returns
        -------
        pandas.DataFrame
            `mae` is left out if it would be a mean over the units of several datasets.
        """
        by_dataset = self.curves(**only).drop(columns=["classifier", "size"])
        if by_dataset.dataset.nunique() > 1:
            by_dataset = by_dataset.drop(columns="mae", errors="ignore")
        how = dict.fromkeys(by_dataset.columns[2:], _mean) | {"stability": "mean"}
        means = by_dataset.groupby(["selector", "dataset"], sort=False).agg(how)
        summary = means.groupby("selector", sort=False).agg(how)
        order = summary.vs_random.round(9).sort_values(ascending=False, kind="stable").index
        return summary.loc[order]

    def table(self, **only: Any) -> pd.DataFrame:
        """Return the mean score of each selector (column) on each dataset, or on one's folds.

        Parameters
        ----------
        **only
            `dataset`, `classifier` or `size`, to narrow the rows down.

        Returns
        -------
        pandas.DataFrame
        """
        rows = self._rows(**only)
        block = "dataset" if rows.dataset.nunique() > 1 else "fold"
        table = rows.groupby([block, "selector"]).score.agg(_mean).unstack()
        return table.loc[rows[block].unique(), rows.selector.unique()]

    def rank_test(
        self, alpha: float = 0.05, *, controls: bool = False, mixed_sizes: bool = False, **only: Any
    ) -> RankTest:
        """Test whether any of the selectors differ.

        Over several datasets the tests are Friedman's, Iman and Davenport's, and Nemenyi's. One
        dataset's folds share training rows, so there the tests are those of `pairwise`.

        Parameters
        ----------
        alpha : float, default=0.05
            The level of significance.
        controls : bool, default=False
            Let the controls take part. They differ from any selector, which says nothing of
            whether the selectors differ.
        mixed_sizes : bool, default=False
            Let selectors take part that kept another number of columns than the rest.
        **only
            `dataset`, `classifier` or `size`, to narrow the rows down.

        Returns
        -------
        RankTest
        """
        table, test_to_train = self._contest(controls, mixed_sizes, only)
        return rank_test(table, alpha, test_to_train)

    def pairwise(
        self,
        against: str | None = None,
        *,
        controls: bool = False,
        mixed_sizes: bool = False,
        **only: Any,
    ) -> pd.DataFrame:
        """Test each pair of selectors, with Holm's correction for the number of pairs.

        The test is Wilcoxon's over several datasets, and Nadeau and Bengio's corrected resampled
        t-test over one dataset's folds.

        Parameters
        ----------
        against : str, optional
            Test only this selector against each other one.
        controls, mixed_sizes : bool, default=False
            As for `rank_test`.
        **only
            `dataset`, `classifier` or `size`, to narrow the rows down.

        Returns
        -------
        pandas.DataFrame
            A row per pair: `selector`, `rival`, the former's `wins`, `ties` and `losses`, its mean
            `difference`, the `test`, its `statistic`, the two-sided `p_value`, and `p_holm`.
        """
        table, test_to_train = self._contest(controls, mixed_sizes, only)
        return pairwise_tests(table, test_to_train, against)

    def plot_critical_difference(
        self,
        alpha: float = 0.05,
        *,
        ax: Any = None,
        title: str = "",
        controls: bool = False,
        mixed_sizes: bool = False,
        **only: Any,
    ) -> Figure:
        """Draw the mean ranks, with a bar over the selectors that `rank_test` does not tell apart.

        Parameters
        ----------
        alpha : float, default=0.05
            The level of significance.
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default in a new figure.
        title : str, optional
            By default there is none.
        controls, mixed_sizes : bool, default=False
            As for `rank_test`.
        **only
            `dataset`, `classifier` or `size`, to narrow the rows down.

        Returns
        -------
        matplotlib.figure.Figure
            Its `savefig` writes PDF without Type 3 fonts.
        """
        from fsrepro.comparison.plots import plot_ranks

        table, test_to_train = self._contest(controls, mixed_sizes, only)
        others = self._other_sizes(self._rows(**only), list(table))
        table = table.rename(columns={name: f"{name} (own size)" for name in others})
        return plot_ranks(rank_test(table, alpha, test_to_train), ax, title)

    def plot_curves(self, *, ax: Any = None, title: str = "", **only: Any) -> Figure:
        """Draw the score by size, with a panel for each dataset and estimator.

        Parameters
        ----------
        ax : matplotlib.axes.Axes or array of them, optional
            Where to draw, one for each panel. By default in a new figure.
        title : str, optional
            By default there is none.
        **only
            `dataset`, `classifier` or `size`, to narrow the rows down.

        Returns
        -------
        matplotlib.figure.Figure
            Its `savefig` writes PDF without Type 3 fonts.
        """
        from fsrepro.comparison.plots import plot_curves

        return plot_curves(self.curves(**only), self._score_name, ax, title)

    def to_csv(self, path: str | Path | None = None) -> str:
        """Return `scores` as CSV.

        Parameters
        ----------
        path : str or Path, optional
            A file to write it to.

        Returns
        -------
        str
        """
        columns = self.scores["columns"].map(lambda kept: " ".join(map(str, kept or ())))
        return _written(export.to_csv(self.scores.assign(columns=columns)), path)

    def to_latex(
        self,
        path: str | Path | None = None,
        kind: str = "summary",
        *,
        percent: bool = False,
        controls: bool = False,
        mixed_sizes: bool = False,
        **only: Any,
    ) -> str:
        """Return a LaTeX `tabular`. It needs no package, and uses booktabs if that is loaded.

        Parameters
        ----------
        path : str or Path, optional
            A file to write it to.
        kind : {"summary", "table"}, default="summary"
            "table" gives datasets by selectors, as mean ± standard deviation over the folds, with
            the best in bold and the mean ranks. It alone reads the next three options.
        percent : bool, default=False
            Write 0.783 as 78.3.
        controls, mixed_sizes : bool, default=False
            As for `rank_test`.
        **only
            `dataset`, `classifier` or `size`, to narrow the rows down.

        Returns
        -------
        str
        """
        check_choice(kind, "kind", ["summary", "table"])
        if kind == "summary":
            words = _HEADINGS | {"score": self._score_name.capitalize()}
            table = self.summary(**only).rename(columns=words).rename_axis("Selector")
            decimals = {words[name]: places for name, places in _DECIMALS.items()}
            return _written(latex.summary_table(table, decimals), path)
        rows = self._rows(**only)
        names = self._names(rows, controls)
        folds = rows.groupby(["dataset", "fold", "selector"], sort=False).score.agg(_mean).unstack()
        folds = (folds[names] * (100 if percent else 1)).groupby("dataset", sort=False)
        mean, spread = folds.agg(_mean), folds.agg(lambda scores: scores.std(skipna=False))
        ranked = [name for name in names if mean[name].notna().all()]
        ranked = ranked if mixed_sizes else self._of_one_size(rows, ranked)
        text = latex.results_table(mean, spread, ranked, 1 if percent else 3)
        return _written(text, path)

    def __repr__(self) -> str:
        return export.as_text(self.summary(), _DECIMALS).to_string()

    def _repr_html_(self) -> str:
        return export.to_html(self.summary(), _DECIMALS)

    @property
    def _score_name(self) -> str:
        return "R²" if self.scoring == "r2" else self.scoring.replace("_", " ")

    def _names(self, rows: pd.DataFrame, controls: bool) -> list[str]:
        return [name for name in rows.selector.unique() if controls or name not in self.controls]

    def _contest(
        self, controls: bool, mixed_sizes: bool, only: dict[str, Any]
    ) -> tuple[pd.DataFrame, float | None]:
        """The part of `table` that is fair to test and, for folds, their ratio of test rows."""
        rows = self._rows(**only)
        table = self.table(**only)[self._names(rows, controls)]
        if lacking := list(table.columns[table.isna().any()]):
            warnings.warn(f"Left out of the test for missing scores: {lacking}.", stacklevel=3)
            table = table.drop(columns=lacking)
        if table.shape[1] < 2:
            remedy = "" if controls else " Pass controls=True to test against the controls."
            raise ValueError(f"A test needs two selectors, but has only {list(table)}.{remedy}")
        if not mixed_sizes:
            table = table[self._of_one_size(rows, list(table))]
        over_folds = table.index.name == "fold"
        return table, float(rows.n_test.sum() / rows.n_train.sum()) if over_folds else None

    def _of_one_size(self, rows: pd.DataFrame, names: list[str]) -> list[str]:
        """Those of the selectors that are fair to rank, or all if that leaves no pair."""
        if not (others := self._other_sizes(rows, names)):
            return names
        rest = [name for name in names if name not in others]
        warnings.warn(
            f"{others} kept a size of their own, and more columns tend to score better, so "
            f"{'they are left out of the ranks' if len(rest) > 1 else 'this mixes sizes'}. Run "
            f"compare with sizes={others[0]!r} for equal terms, or pass mixed_sizes=True.",
            stacklevel=4,
        )
        return rest if len(rest) > 1 else names

    def _other_sizes(self, rows: pd.DataFrame, names: list[str]) -> list[str]:
        """The selectors that did not keep as many columns as were asked for, or as most did."""
        rows = rows[rows.selector.isin(names) & ~rows.selector.isin(self.controls)]
        kept = {
            name: frozenset(zip(own.dataset, own.fold, own.n_selected, strict=True))
            for name, own in rows.groupby("selector", sort=False)
        }
        as_asked = (rows["size"] == rows.n_selected).fillna(False).groupby(rows.selector).all()
        votes = Counter(kept[name] for name in kept if as_asked[name] or not as_asked.any())
        usual, count = votes.most_common(1)[0] if votes else (None, 0)
        if count == 1 < len(kept) and not as_asked.any():
            return list(kept)
        return [name for name in kept if kept[name] != usual]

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


def joined(scores: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Stack the engine's results, each under the name of its dataset."""
    if not scores:
        raise ValueError("datasets is empty: name at least one.")
    return pd.concat(scores, names=["dataset"]).reset_index(level=0).reset_index(drop=True)
