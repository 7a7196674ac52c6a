"""Which rows and columns take part: leaks, identifiers, drift and impossible requests."""

import numpy as np
import pandas as pd
import pytest

from fsrepro import load_dataset
from fsrepro.report.problem import frame_problem
from fsrepro.report.time_order import folds_in_time
from tests.report.tables import customers, days, noise


def flags(table, target="left"):
    return {f.column: (f.kind, f.set_aside) for f in frame_problem(table, target).flags}


@pytest.mark.parametrize(
    ("name", "make", "kind"),
    [
        ("no", lambda t: np.arange(len(t)), "identifier"),
        ("email", lambda t: pd.Categorical([f"{i}@x" for i in t.index]), "identifier"),
        ("household_id", lambda t: t.index // 4, "identifier"),
        ("status", lambda t: pd.Categorical(t["left"].map({"yes": "gone", "no": "here"})), "leak"),
        ("partly", lambda t: t["left"].astype("category").where(t.index % 10 > 2), "leak"),
        ("code", lambda t: 2 * (t.index % 20) + (t["left"] == "yes"), "leak"),
        ("refund", lambda t: (t["left"] == "yes") * (1 + t["shoe"]), "leak"),
        ("closed", lambda t: t["age"].where(t["left"] == "yes"), "leak"),
        ("seen", lambda t: pd.date_range("2020-01-01", periods=len(t)), "leak"),
    ],
)
def test_identifiers_and_the_target_in_disguise_are_set_aside_unless_kept(name, make, kind):
    table = customers().assign(**{name: make})
    assert flags(table) == {name: (kind, True)}
    assert frame_problem(table, "left").X.columns.tolist() == ["spend", "age", "shoe"]
    assert name in frame_problem(table, "left", keep=[name]).X


@pytest.mark.parametrize("drop_first", [False, True])
def test_one_hot_copies_of_the_target_are_set_aside(drop_first):
    table = noise(200, 2).assign(left=np.random.default_rng(0).choice([*"abcd"], 200))
    dummies = pd.get_dummies(table["left"], drop_first=drop_first)
    assert flags(table.join(dummies)) == dict.fromkeys(dummies, ("leak", True))


@pytest.mark.parametrize(
    "make",
    [
        lambda t: 4.4 * (t["left"] == "yes") + t["age"],
        lambda t: 40 * (t["left"] == "yes") + t["age"],
        lambda t: (t["left"] == "yes") ^ (t.index % 70 == 0),
        lambda t: (t["left"] == "yes") ^ (t.index % 25 == 0),
    ],
)
def test_a_very_good_column_is_flagged_and_takes_part(make):
    assert flags(customers().assign(good=make)) == {"good": ("leak", False)}


def test_a_column_that_marks_one_class_of_three_takes_part():
    table = customers().assign(left=np.arange(200) % 3)
    table["closed"] = table["shoe"].where(table["left"] == 2)
    assert flags(table) == {"closed": ("leak", False)}
    soybean = frame_problem(pd.concat(load_dataset("soybean_large"), axis=1), -1)
    assert soybean.X.shape[1] == 35


def test_a_numeric_target_in_disguise():
    table = noise(200, 3).assign(left=lambda t: np.exp(t["x0"] + t["x1"] + t["x2"]))
    table["log"], table["band"] = np.log(table["left"]), pd.qcut(table["left"], 8)
    table["estimate"] = table["log"] + noise(200, 1, seed=1)["x0"] / 10
    leak, doubtful = ("leak", True), ("leak", False)
    assert flags(table) == {"log": leak, "band": leak, "estimate": doubtful}


def test_copied_rows_make_no_column_a_code():
    table = noise(60, 3).assign(left=np.arange(60) % 2)
    assert flags(pd.concat([table] * 4, ignore_index=True)) == {}


def test_a_key_and_a_rank_take_part():
    rng = np.random.default_rng(0)
    assert flags(customers().assign(key=np.arange(200) % 12, class_rank=rng.permutation(200))) == {}


@pytest.mark.parametrize("name", ["wdbc", "wine", "german_credit", "autos", "hepatitis"])
def test_honest_columns_are_not_flagged(name):
    assert flags(pd.concat(load_dataset(name), axis=1), -1) == {}


@pytest.mark.parametrize("seed", range(3))
def test_drift_is_found_whatever_the_row_order(seed):
    table = days(seed).sample(frac=1, random_state=0)
    problem = frame_problem(table, "y")
    assert problem.drifts
    assert "date" not in problem.X
    as_text = table.assign(date=table["date"].astype(str).astype("category"))
    assert frame_problem(as_text, "y", ignore=["date"]).drifts
    assert not frame_problem(table, "y", keep=["date"]).drifts


def test_dates_that_change_nothing_are_no_drift():
    in_order = pd.date_range("2020", periods=200)
    for dates in in_order, np.random.default_rng(0).permutation(in_order):
        assert frame_problem(customers().assign(date=dates), "left").times is None


def test_folds_in_time_keep_groups_apart():
    times, units = np.arange(300) // 10, np.arange(300) % 10
    for train, test in folds_in_time(times, np.arange(300) // 7 % 2, units):
        assert times[train].max() < times[test].min()
        assert not set(units[train]) & set(units[test])


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({}, {"target": "lefft"}, "Did you mean 'left'"),
        ({}, {"task": "regression"}, "needs numbers, but the target 'left' holds"),
        ({"left": "yes"}, {}, "The target 'left' holds only one"),
        ({"left": np.nan}, {}, "empty in every row"),
        ({"left": [1] + [0] * 199}, {}, "two classes of at least 3 rows"),
        ({}, {"keep": ["age"], "ignore": ["age"]}, "'age' cannot be kept"),
        ({}, {"group": "left"}, "both the target and the group"),
        ({"shoe": 1}, {"group": "shoe"}, "under 3 groups"),
        ({"shoe": "May"}, {"time": "shoe"}, "must hold dates or numbers"),
        ({"shoe": 1}, {"time": "shoe"}, "cannot be scored forward along 'shoe'"),
        ({}, {"scoring": "auc_roc"}, "no scorer 'auc_roc'"),
        ({}, {"scoring": "r2"}, "it is for quantities"),
        ({}, {"target": "age", "scoring": "accuracy"}, "it is for classes"),
        ({"left": np.arange(200) % 3}, {"scoring": "roc_auc"}, "`scoring='roc_auc_ovr'`"),
        ({}, {"ignore": ["1", "2", "3"]}, "No column is left"),
        ({"age": np.inf}, {}, "infinity.*'age'"),
        ({"spend": ["class", *"x" * 199]}, {"target": "class"}, "`transpose=True`"),
    ],
)
def test_an_impossible_request_names_the_cause(change, options, message):
    with pytest.raises(ValueError, match=message):
        frame_problem(customers().assign(**change), **{"target": "left", **options})


def test_nearly_exact_recodings_and_rounded_measurements_are_flagged():
    rng = np.random.default_rng(0)
    left = rng.integers(4, size=300)
    typed = np.where(np.arange(300) < 3, (left + 1) % 4, left)
    for column in (
        pd.Series(typed).where(rng.random(300) > 0.3),
        rng.permutation(40)[10 * typed + rng.integers(10, size=300)],
        (2 * left + rng.random(300)).round(1),
    ):
        assert flags(noise(300, 4).assign(c=column, left=left)) == {"c": ("leak", False)}


def test_a_row_entered_twice_is_one_row_whatever_its_dates():
    table = pd.concat([noise(50, 3).assign(y=np.arange(50) % 2)] * 2, ignore_index=True)
    dates = np.random.default_rng(0).permutation(pd.date_range("2020", periods=100))
    units = frame_problem(table.assign(date=dates), "y").units
    assert units[:50].tolist() == units[50:].tolist()
