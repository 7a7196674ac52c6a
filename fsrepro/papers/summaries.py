"""Summaries that more than one paper's tables use."""

import pandas as pd


def by_dataset(results: pd.DataFrame, value: str = "accuracy", how: str = "mean") -> pd.DataFrame:
    """Summarise the repeats as a table of datasets by methods, both in their original order."""
    table = results.groupby(["dataset", "method"])[value].agg(how).unstack()
    return table.loc[results.dataset.unique(), results.method.unique()].rename_axis(columns=None)
