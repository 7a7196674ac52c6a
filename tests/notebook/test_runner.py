"""The runner and the notebook tests, on small notebooks in a checkout of their own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from click.testing import CliRunner
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from fsrepro.cli import main
from fsrepro.cli import reproduce as commands
from fsrepro.notebook import catalog
from fsrepro.notebook.catalog import Notebook, RequestError, parse_overrides

PARAMETERS = "size = 300\nrate = 0.5\nloud = True\nnames = ['a']\nsolver = 'som'"
TABLE = """import pandas as pd
from fsrepro.notebook import Claim, save_table, verdict
save_table(pd.DataFrame({"x": [n + 0.25 for n in range(size)]}))
verdict(Claim.close("It is 300", paper=300, ours=size, within=0))"""
NO_DATA = """class DatasetUnavailableError(OSError): pass
raise DatasetUnavailableError("'lsvt' is unavailable. Set FSREPRO_DATA.")"""


def write(path, *sources):
    cells = [new_markdown_cell("# A title"), new_code_cell(PARAMETERS)]
    cells[1].metadata.tags = ["parameters"]
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=[*cells, *map(new_code_cell, sources)]), path)


def fsrepro(root, *arguments, ci=""):
    with pytest.MonkeyPatch.context() as patch:
        for module in (catalog, commands):
            patch.setattr(module, "resource_dir", root.joinpath)
        patch.chdir(root)
        return CliRunner().invoke(main, arguments, env={"CI": ci})


def contents(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    root = tmp_path_factory.mktemp("check{out}")
    (root / "pyproject.toml").touch()
    write(root / "notebooks/paper/table01_good.ipynb", TABLE)
    write(root / "notebooks/paper/table02_broken.ipynb", "1", "1 / 0")
    write(root / "notebooks/paper/table03_no_data.ipynb", NO_DATA, "print(never_defined)")
    (root / "figures/paper").mkdir(parents=True)
    (root / "figures/paper/table02_broken.csv").write_text("the old result")
    before = contents(root)
    return root, before, fsrepro(root, "reproduce", "-j", "2")


def test_a_failure_is_named_and_harms_nothing(first_run):
    root, before, result = first_run
    assert result.exit_code == 1
    assert "paper/table02_broken: cell 3: ZeroDivisionError" in result.output
    assert "skipped paper/table03_no_data: 'lsvt' is unavailable. Set FSREPRO" in result.output
    changed = {path.name for path, now in contents(root).items() if before.get(path) != now}
    assert changed == {"table01_good.ipynb", "table01_good.csv", "table01_good.tex"}
    assert (root / "figures/paper/table01_good.csv").read_text().endswith("\n299.25\n")
    assert "reproduced" in fsrepro(root, "list", "paper/table01").output


def test_a_rerun_changes_no_byte_and_a_skip_fails_only_in_ci(first_run):
    root = first_run[0]
    before = contents(root)
    assert fsrepro(root, "reproduce", "paper/table01", "paper/table03").exit_code == 0
    assert contents(root) == before
    write(root / "notebooks/other/fine.ipynb")
    assert fsrepro(root, "reproduce", "other", "paper/table03", ci="true").exit_code == 1


def test_overrides_run_elsewhere(first_run):
    root = first_run[0]
    before = contents(root / "notebooks") | contents(root / "figures")
    result = fsrepro(root, "reproduce", "paper/table01", "-p", "size", "1")
    assert "not reproduced" in result.output
    assert (root / "fsrepro-runs/figures/paper/table01_good.csv").read_text() == "x\n0.25\n"
    assert contents(root / "notebooks") | contents(root / "figures") == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("paper/tabel01", "Did you mean paper/table01"),
        ("-p sise 3", "Did you mean size"),
        ("-p size 2.5", "size must be"),
        ("-p size true", "size must be"),
        ("-p loud no", "loud must be"),
        ("-p names [1]", "names must be"),
        ("-p size 3 --out .", "would overwrite"),
    ],
)
def test_bad_requests_are_refused_before_anything_runs(tmp_path, arguments, message):
    write(tmp_path / "notebooks/paper/table01_good.ipynb", "open('ran', 'w')")
    result = fsrepro(tmp_path, "reproduce", *arguments.split())
    assert result.exit_code == 2
    assert message in result.output
    assert len(contents(tmp_path)) == 1


def test_overrides_take_the_type_of_the_default(tmp_path):
    write(tmp_path / "one.ipynb")
    notebooks = [Notebook("one", tmp_path / "one.ipynb")]
    given = {"rate": "1", "loud": "false", "names": "x y, 7", "solver": "3"}
    parsed = parse_overrides(notebooks, given)["one"]
    assert repr(parsed) == repr({"rate": 1.0, "loud": False, "names": ["x y", "7"], "solver": "3"})
    with pytest.raises(RequestError, match="rate"):
        parse_overrides(notebooks, {"rate": "fast"})


def test_the_suite_fails_on_an_altered_number_or_an_unexecuted_notebook(first_run, tmp_path):
    stored = first_run[0] / "notebooks/paper"
    good = (stored / "table01_good.ipynb").read_text()
    shutil.copy(Path(__file__).parents[2] / "conftest.py", tmp_path)
    (tmp_path / "intact.ipynb").write_text(good)
    # One cell in the middle of a long table, where pandas would have printed dots.
    (tmp_path / "altered.ipynb").write_text(good.replace("<td>150.25<", "<td>150.26<"))
    write(tmp_path / "unexecuted.ipynb")
    lacking = nbformat.read(stored / "table03_no_data.ipynb", 4)
    for cell in lacking.cells[1:]:
        cell.execution_count = 1
    nbformat.write(lacking, tmp_path / "lacking.ipynb")
    output = subprocess.run(
        [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "-ra", "--color=no"],
        cwd=tmp_path,
        env=os.environ | {"CI": "", "COLUMNS": "200"},
        capture_output=True,
        text=True,
    ).stdout
    assert "FAILED altered.ipynb::Cell 1" in output
    assert "ERROR unexecuted.ipynb::Cell 0" in output
    assert "lacking.ipynb: 'lsvt' is unavailable" in output
    assert "1 failed, 4 passed, 2 skipped" in output
