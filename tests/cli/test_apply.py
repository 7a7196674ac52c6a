import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fsrepro import read_table

pytestmark = pytest.mark.filterwarnings("ignore::fsrepro.reading.ReadWarning")

# Written by version 0.2.0. It must never be regenerated: later versions have to read it.
FORMAT_1 = Path(__file__).with_name("selection-format-1.json")
NEXT = """y;note;sold;price;zip;region;count;ok;other
yes;007;01/02/2024;1.250;01234;NA;3;true;mend me
;12;03/04/2024;980;75001;NA;;FALSE;1
no;1.50;05/06/2024;7;10115;NA;9007199254740993;true;2
"""
KEPT = ["count", "note", "ok", "price", "region", "sold", "zip"]


def first_file():
    rng, n = np.random.default_rng(0), 60
    columns = {
        "price": rng.uniform(1, 2000, n).round(2),
        "sold": [f"{day}/01/2024" for day in rng.integers(1, 29, n)],
        "note": rng.choice(["A1", "B2"], n),
        "zip": rng.choice(["01234", "75001"], n),
        "region": rng.choice(["NA", "EU"], n),
        "count": rng.integers(9, size=n),
        "ok": rng.random(n) < 0.5,
        "other": rng.random(n),
        "y": ["yes", "no"] * 30,
    }
    pd.DataFrame(columns).to_csv("first.csv", sep=";", decimal=",", index=False)


@pytest.fixture(params=["stored", "fresh"])
def selection(request, run):
    if request.param == "stored":
        return shutil.copy(FORMAT_1, "selection.json")
    first_file()
    keep = " ".join(f"--keep {name}" for name in KEPT)
    run(f"select first.csv --target y --nominal zip --max-features 7 {keep} --out .")
    return "selection.json"


def test_three_rows_get_the_first_files_types_and_keep_their_values(selection, run):
    Path("next.csv").write_text(NEXT)
    run(f"apply {selection} next.csv --out reduced.csv")
    assert pd.read_csv("reduced.csv", dtype=str, na_filter=False).to_dict("list") == {
        "count": ["3", "", "9007199254740993"],
        "note": ["007", "12", "1.50"],
        "ok": ["True", "False", "True"],
        "price": ["1250", "980", "7"],
        "region": ["NA"] * 3,
        "sold": ["2024-02-01", "2024-04-03", "2024-06-05"],
        "zip": ["01234", "75001", "10115"],
        "y": ["yes", "", "no"],
    }
    run(f"apply {selection} next.csv --out reduced.parquet")
    table = pd.read_parquet("reduced.parquet")
    assert table.columns.tolist() == [*json.loads(Path(selection).read_bytes())["columns"], "y"]
    types = "Int64 category bool float64 category datetime64[us] category".split()  # noqa: SIM905
    assert table[KEPT].dtypes.astype(str).tolist() == types
    assert table["count"][2] == 9007199254740993
    assert table["note"].tolist() == ["007", "12", "1.50"]

    # Another format, and no target.
    table.drop(columns="y").to_parquet("next.parquet")
    run(f"apply {selection} next.parquet --out again.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet("again.parquet"), table.drop(columns="y"))
    run(f"apply {selection} reduced.csv --out again.csv")
    assert Path("again.csv").read_text() == Path("reduced.csv").read_text()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("price", "cost", "lacks the kept column 'price'"),
        ("980", "free", "'price' has 'free' on line 3.*--missing free"),
        ("1.250", "5 kg", "'price' has '5 kg' on line 2"),
        ("03/04/2024", "31/02/2024", "'sold' has '31/02/2024' on line 3"),
    ],
)
def test_a_file_that_does_not_fit_is_named_and_nothing_is_written(old, new, message, run):
    Path("next.csv").write_text(NEXT.replace(old, new))
    output = run(f"apply {shutil.copy(FORMAT_1, 's.json')} next.csv --out out.csv", exit_code=1)
    assert re.search(message, output)
    assert not Path("out.csv").exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [('{"format": 2}', "has format 2.*Upgrade"), ("{}", "lacks 'format'"), ("[1", "is not a sel")],
)
def test_a_later_or_foreign_selection_is_refused(content, message, run):
    Path("s.json").write_text(content)
    Path("next.csv").write_text(NEXT)
    output = run("apply s.json next.csv --out out.csv", exit_code=1)
    assert re.search(message, output)


def test_the_input_is_never_overwritten(run):
    Path("next.csv").write_text(NEXT)
    Path("link.csv").symlink_to("next.csv")
    shutil.copy(FORMAT_1, "s.json")
    for out in "next.csv", "link.csv", "s.json":
        assert "would overwrite" in run(f"apply s.json next.csv --out {out}", exit_code=2)
    assert Path("next.csv").read_text() == NEXT


def test_columns_by_position_must_not_shift(run):
    rows = [f"{'ab'[n % 2]},{n % 7},{n % 2 + n % 3}.5\n" for n in range(40)]
    Path("t.data").write_text("".join(rows))
    run("select t.data --target 1 --keep 2")
    run("apply t-report/selection.json t.data --out out.csv")
    assert read_table("out.csv")["column_2"].equals(read_table("t.data")["column_2"])
    Path("next.data").write_text("".join(row[2:] for row in rows))
    assert "by position" in run("apply t-report/selection.json next.data --out o.csv", exit_code=1)


def test_empty_columns_keep_their_types_and_this_files_own_mark_counts_first(run):
    Path("next.csv").write_text(";".join([*KEPT, "other"]) + "\n;;;1.250;;;;0.5\n")
    run(f"apply {shutil.copy(FORMAT_1, 's.json')} next.csv --out out.parquet")
    table = pd.read_parquet("out.parquet")[["count", "ok", "sold", "price"]]
    assert table.dtypes.astype(str).tolist() == ["Int64", "boolean", "datetime64[us]", "float64"]
    assert table["price"].tolist() == [1.25]
