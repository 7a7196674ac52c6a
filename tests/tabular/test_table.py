import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import fsrepro as fs
from fsrepro.tabular.encoding import encode_table
from fsrepro.tabular.identifiers import find_identifiers
from fsrepro.tabular.screening import group_levels
from fsrepro.tabular.target import Target

nan = np.nan


@pytest.mark.parametrize(
    ("column", "nominal", "encoded"),
    [
        (pd.array([3, None, 1], dtype="Int64"), False, [3, nan, 1]),
        (pd.Series([Decimal("1.5"), None, Decimal(2)]), False, [1.5, nan, 2]),
        (pd.Series([1, pd.NA, 2.5], dtype=object), False, [1, nan, 2.5]),
        (pd.to_datetime(["1970-01-03", None, "1969-12-31"]), False, [2, nan, -1]),
        ([datetime.date(1970, 1, 2), None, datetime.date(1970, 1, 5)], False, [1, nan, 4]),
        (pd.PeriodIndex(["1970-01", None, "1970-02"], freq="M"), False, [30, nan, 58]),
        (pd.to_timedelta(["12h", None, "48h"]), False, [0.5, nan, 2]),
        (["b", None, "b"], True, [0, 1, 0]),
        (pd.Series([None, "a", nan], dtype=object), True, [0, 1, 0]),
        ([True, False, True], True, [0, 1, 0]),
        (pd.array([True, None, False], dtype="boolean"), True, [0, 1, 2]),
        (pd.Categorical([5, 2, 5], categories=[1, 2, 5]), True, [0, 1, 0]),
        (pd.Categorical([None, 5, 2], categories=[2, 5]), True, [0, 1, 2]),
        (pd.array([None, "b", "a"], dtype="string[pyarrow]"), True, [0, 1, 2]),
        (pd.array(["b", None, "a"], dtype="string[python]"), True, [0, 1, 2]),
        (pd.Series([pd.NA, "a", pd.NaT], dtype=object), True, [0, 1, 0]),
    ],
)
def test_each_kind_of_column(column, nominal, encoded):
    table = encode_table(pd.DataFrame({"x": column}))
    assert table.nominal.tolist() == [nominal]
    np.testing.assert_array_equal(table.values[:, 0], encoded)


@pytest.mark.parametrize("declared", [["code"], "code", [1], [-3], [False, True, False, False]])
def test_a_declaration_wins_but_text_stays_nominal(declared):
    X = pd.DataFrame(
        {"x": [0.5, 2], "code": [7, 3], "grade": pd.Categorical([4, 9]), "text": ["a", "b"]}
    )
    table = encode_table(X, declared)
    assert table.nominal.tolist() == [False, True, False, True]
    assert table.values.tolist() == [[0.5, 0, 4, 0], [2, 1, 9, 1]]


@pytest.mark.parametrize(
    ("declared", "message"),
    [(["colour"], "Near names: color"), ([2], "position 2"), ([True], "mask of 1")],
)
def test_a_bad_declaration(declared, message):
    with pytest.raises(ValueError, match=message):
        encode_table(pd.DataFrame({"color": [1, 2], "x": [3, 4]}), declared)


def test_lists_and_masked_arrays():
    assert encode_table([[1.5, "a"], [2, "b"]]).nominal.tolist() == [False, True]
    assert encode_table(np.ma.masked_equal([[1, 9], [2, 3]], 9)).has_missing.tolist() == [
        False,
        True,
    ]
    with pytest.raises(TypeError, match="'tags' holds lists"):
        encode_table(pd.DataFrame({"tags": [[1], [2]]}))
    with pytest.raises(ValueError, match="missing label"):
        Target.of(["a", nan, "b"], 3)


@pytest.mark.parametrize("order", "CF")
def test_scaling_fills_gaps_with_the_median(order):
    rng = np.random.default_rng(0)
    X = np.array(rng.exponential(size=(3001, 7)), order=order)
    X[rng.random(X.shape) < np.linspace(0, 0.5, 7)] = nan
    filled = np.where(np.isnan(X), np.nanmedian(X, axis=0), X)
    expected = (filled - filled.min(axis=0)) / np.ptp(filled, axis=0)
    np.testing.assert_allclose(encode_table(X).scaled(), expected)


def test_many_levels_are_dropped_as_noise_but_kept_as_signal():
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=1500)
    assert all(group_levels(rng.integers(n, size=1500), y) is None for n in range(40, 1400, 40))
    postcode = 3 * rng.integers(100, size=1500) + np.where(rng.random(1500) < 0.9, y, 0)
    X = pd.DataFrame({"weak": rng.normal(0.5 * y), "postcode": postcode.astype(str)})
    assert fs.MRMR().fit(X, y).ranking_.tolist() == [2, 1]


def test_whole_numbers_are_an_identifier_only_under_such_a_name():
    names = ["id", "userId", "Unnamed: 0", "year", "paid", "tax_id"]
    X = pd.DataFrame(dict.fromkeys(names, np.arange(20))).assign(tax_id=np.arange(20) // 2 * 9)
    why = fs.FisherScore().fit(X, np.arange(20) > 9).explain().why
    assert why.str.startswith("identifier").tolist() == [True] * 3 + [False] * 3


def test_a_column_that_only_says_present_or_not_is_used():
    y = np.arange(40) % 2
    X = np.column_stack([np.random.default_rng(0).random(40), np.where(y, 1.0, nan)])
    assert fs.FisherScore().fit(X, y).ranking_.tolist() == [2, 1]


@pytest.mark.parametrize("mark", ["?", " NA", "", "n/a"])
@pytest.mark.parametrize("as_text", [False, True])
@pytest.mark.parametrize("step", [1, 0.25])
def test_a_missing_mark_does_not_turn_measurements_into_categories(mark, as_text, step):
    numbers = step * np.arange(1.0, 61)
    cells = pd.Series([f"{x:g}" for x in numbers] if as_text else numbers, dtype=object)
    cells[7], numbers[7] = mark, nan
    np.testing.assert_array_equal(encode_table(cells.to_frame()).values[:, 0], numbers)


def test_a_word_among_measurements_is_named_but_codes_stay_nominal():
    dose = pd.Series(np.linspace(0, 1, 50), dtype=object, name="dose").mask(
        lambda x: x > 0.99, "<2"
    )
    with pytest.raises(ValueError, match="'dose' holds numbers, but also '<2' at position 49"):
        encode_table(dose.to_frame())
    assert encode_table(dose.to_frame(), ["dose"]).nominal.all()
    codes = {
        "chromosome": [*map(str, range(1, 23)), "X", "Y"],
        "postcode": [*(f"0{n}" for n in range(1000, 1023)), "?"],
        "diagnosis": [*(f"250.{n}" for n in range(18)), *(f"V{n}" for n in range(6))],
    }
    assert encode_table(pd.DataFrame(codes)).nominal.all()


@pytest.mark.parametrize("dtype", ["int64", "uint64", "Int64", object])
def test_huge_whole_numbers_keep_their_differences(dtype):
    X = pd.DataFrame({"x": pd.array([2**62 + 3, 2**62, 2**62 + 1], dtype=dtype), "z": 0.5})
    assert encode_table(X).values[:, 0].tolist() == [3, 0, 1]


def test_likely_identifiers_are_counters_and_keys_with_many_values():
    rows = np.arange(300)
    X = pd.DataFrame(
        {"No": rows + 1, "user_id": rows // 3, "key": rows % 12, "class_rank": rows + 1}
    ).assign(place=np.random.default_rng(0).permutation(300))
    assert list(find_identifiers(encode_table(X), X, likely=True)) == [0, 1]
    assert not find_identifiers(encode_table(X), X)
