import csv
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import nbformat
import numpy as np
import pytest
from bs4 import BeautifulSoup

from fsrepro.report import FILES, MARK
from fsrepro.report.flags import with_option_flags
from tests.report.tables import customers, days, noise

AWKWARD = ["<script>alert(1)</script>", "=1+1", "`keep`", "{{ 7 * 7 }}", "年齢"]
SELECT = [sys.executable, "-m", "fsrepro", "select"]


def page(folder):
    return BeautifulSoup(Path(folder, "report.html").read_text(encoding="utf-8"), "html.parser")


def chosen_by_the_pages_code(folder):
    exec(page(folder).select("pre")[-1].text, names := {})
    return set(names["selector"].get_feature_names_out())


def test_the_command_its_files_and_its_code_agree(run):
    table = customers(45).assign(shop=np.arange(45) % 5, note=["1", "oops", *"2" * 43])
    table.drop(columns="shoe").to_csv("my {data}.csv", sep=";", decimal=",")
    options = "--target left --group shop --ignore note --max-features 1 --seed 3 -j 1"
    output = run("select 'my {data}.csv' " + options)
    assert "Keep 1 of 5 columns:\n  spend\n" in output
    assert "'Unnamed: 0' looks like an identifier" in output

    out = Path("my {data}-report")
    assert sorted(path.name for path in out.iterdir()) == sorted(FILES)
    nbformat.validate(notebook := nbformat.read(out / "report.ipynb", 4))
    assert notebook.cells[-1].outputs[0].text in output
    assert chosen_by_the_pages_code(out) == {"spend"}
    record = json.loads((out / "selection.json").read_bytes())
    assert (record["format"], record["columns"]) == (1, ["spend"])
    assert record["set_aside"] == ["Unnamed: 0"]
    assert f"{100 * record['held_out']:.1f}%" in output
    assert all(caution in output for caution in record["cautions"])


@pytest.mark.parametrize("option", ["", "--time date", "--ignore date"])
def test_the_pages_code_repeats_a_choice_made_in_time(option, run):
    days().to_csv("t.csv", index=False)
    assert "On later rows" in run(f"select t.csv --target y {option}")
    record = json.loads(Path("t-report/selection.json").read_bytes())
    assert chosen_by_the_pages_code("t-report") == set(record["columns"])


def test_users_text_stays_text(run):
    table = customers(60).assign(copy=lambda t: 2 * t["spend"], more=lambda t: t["age"] ** 2)
    table["left"] = table["left"].map({"yes": "<u>yes</u>", "no": "=no"})
    table.loc[:2, "left"], table.loc[3:4, "left"] = None, "rare"
    table = table[["spend", "age", "shoe", "copy", "more", "left"]]
    table.to_csv("t.csv", index=False, header=[*AWKWARD, "<img src=x>"])
    output = run("select t.csv --target -1 --keep '`keep`'")
    assert "  `keep`\n" in output
    assert "3 row(s) have no label" in output
    assert "Class 'rare' has under 5 rows" in output

    html = page("t-report")
    assert not html.select("script, img, u, link")
    for name in AWKWARD:
        assert {"td", "span"} <= {text.parent.name for text in html.find_all(string=name)}
    assert all(len(chart["aria-label"]) > 50 for chart in html.select("[role=img]"))
    rows = csv.reader(Path("t-report/columns.csv").read_text(encoding="utf-8-sig").splitlines())
    assert "'=1+1" in [row[0] for row in rows]


def test_each_advised_command_can_be_run(run):
    table = customers().assign(home_id=np.arange(200) % 50, shop_id=np.arange(200) % 40)
    table.assign(**{"it's over": table["left"] == "yes"}).to_csv("my t.csv", index=False)
    lines = run("select 'my t.csv' --target left --seed 1").splitlines()
    commands = [line.removeprefix("  fsrepro ") for line in lines if line.startswith("  fsrepro ")]
    assert ["--keep" in commands[0], "--group home_id" in commands[1], len(commands)] == [1, 1, 2]
    assert "kept, as you asked" in run(commands[0])
    assert "On unseen groups" in run(commands[1])


def test_a_parquet_column_of_lists_can_be_ignored(run):
    table = customers(60)
    table.insert(0, "tags", [[1]] * 60)
    table.to_parquet("t.parquet")
    assert "'tags' holds lists" in run("select t.parquet --target 5 --ignore tags")


@pytest.mark.parametrize(("file", "html"), [("columns.csv", MARK), ("t.csv", "<p>My own page</p>")])
def test_only_an_earlier_report_is_overwritten(file, html, run):
    Path(file).write_text("a,b\n1,2\n")
    Path("report.html").write_text(html)
    assert "would overwrite" in run(f"select {file} --target b --out .", exit_code=2)
    assert Path(file).read_text() == "a,b\n1,2\n"


def test_messages_name_the_commands_own_flags():
    message = (
        "KEEL's '`keep`' or \"it's `a`\": set `skip_rows`, `header=False`, `keep=['`', 'a b']`."
    )
    flags = (
        "KEEL's '`keep`' or \"it's `a`\": set --skip-rows, --no-header, --keep '`' --keep 'a b'."
    )
    assert with_option_flags(message) == flags


def test_output_in_another_encoding(tmp_path):
    customers(40).rename(columns={"spend": "β"}).to_csv(tmp_path / "t.csv", index=False)
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    output = subprocess.check_output(
        [*SELECT, "t.csv", "--target", "left"], cwd=tmp_path, env=environment
    )
    assert rb"  \u03b2" in output


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_command_says_one_line_and_leaves_nothing(number, tmp_path):
    noise(3000, 30).assign(y=np.arange(3000) % 2).to_csv(tmp_path / "t.csv", index=False)
    command = [*SELECT, "t.csv", "--target", "y", "-j", "2"]
    options = {"cwd": tmp_path, "stderr": subprocess.PIPE, "start_new_session": True, "text": True}
    with subprocess.Popen(command, **options) as process:
        next(line for line in process.stderr if "held-out" in line)
        process.send_signal(number)
        assert process.stderr.read() == "Stopped. Nothing was written.\n"
    assert process.returncode == 128 + number
    assert [path.name for path in tmp_path.iterdir()] == ["t.csv"]
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)


def test_the_command_starts_no_process_that_a_signal_would_leave_behind(tmp_path):
    noise(300, 5).assign(y=np.arange(300) % 2).to_csv(tmp_path / "t.csv", index=False)
    script = (
        "import psutil; from fsrepro.cli import main;"
        "main('select t.csv --target y -j 2'.split(), standalone_mode=False);"
        "print(psutil.Process().children())"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert printed.splitlines()[-1] == "[]"
