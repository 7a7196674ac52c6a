import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from fsrepro import FisherScore, load_dataset
from fsrepro.tabular.encoding import encode_table
from fsrepro.tabular.frames import distinct_names

FRAMES = pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])


@pytest.fixture(scope="module")
def wine():
    X, y = load_dataset("wine")
    return {name: column.to_numpy() for name, column in X.items()}, y.to_numpy()


@FRAMES
def test_a_frame_is_matched_by_name_and_keeps_its_kind(frame, wine):
    columns, y = wine
    selector = FisherScore(n_features_to_select=3).fit(frame(columns), y)
    kept = ["Flavanoids", selector.get_feature_names_out()[1], "Proline"]
    expected = frame({name: columns[name] for name in kept})
    for names in columns, reversed(columns), kept[::-1]:
        given = frame({"new": y} | {name: columns[name] for name in names})
        assert selector.transform(given).equals(expected)
    with pytest.raises(ValueError, match="lacks the kept column 'Flavanoids', 'Proline'"):
        selector.transform(frame({kept[1]: y}))


@pytest.mark.parametrize("frame", [pl.DataFrame, pa.table])
def test_other_frames_are_typed_as_pandas_frames_are(frame):
    columns = {
        "count": [3, None, 1],
        "huge": [2**62 + 1, None, 2**62],
        "text": ["b", None, "b"],
        "flag": [True, None, False],
        "day": [datetime.date(1970, 1, 3), None, datetime.date(1970, 1, 1)],
        "wait": [datetime.timedelta(hours=12), None, datetime.timedelta(days=2)],
    }
    ours, plain = encode_table(frame(columns)), encode_table(pd.DataFrame(columns, dtype=object))
    assert ours.nominal.tolist() == [False, False, True, True, False, False]
    np.testing.assert_array_equal(ours.values, plain.values)


def test_whole_numbers_are_names_too(wine):
    X = pd.DataFrame(wine[0]).set_axis(range(13), axis=1)
    selector = FisherScore(n_features_to_select=3).fit(X.iloc[:, ::-1], wine[1])
    assert selector.get_feature_names_out().tolist() == [12, 11, 6]
    assert selector.transform(X).equals(X[[12, 11, 6]])


def test_repeated_names(wine):
    assert distinct_names(["a", "a", "a (2)", "a", 1, "1"]) == [
        "a", "a (3)", "a (2)", "a (4)", "1", "1 (2)",
    ]  # fmt: skip
    X = pd.DataFrame(wine[0]).iloc[:, [2, 6, 4]].set_axis(["a", "a", "a (2)"], axis=1)
    selector = FisherScore(n_features_to_select=1).fit(X, wine[1])
    assert selector.transform(X.iloc[:, [2, 0, 1]]).equals(X.iloc[:, [1]])
    with pytest.raises(ValueError, match="unclear which"):
        selector.transform(X.iloc[:, 1:])


def test_only_a_reordered_index_is_refused(wine):
    X, y = pd.DataFrame(wine[0]), pd.Series(wine[1])
    with pytest.raises(ValueError, match="same index in different orders"):
        FisherScore().fit(X.sample(frac=1, random_state=0), y)
    unrelated = FisherScore().fit(X.set_axis(X.index + 5), y)
    assert unrelated.ranking_.tolist() == FisherScore().fit(X, pl.Series(wine[1])).ranking_.tolist()
