"""The runner and the notebook tests, on small notebooks in a checkout of their own."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbformat
import psutil
import pytest
from click import UsageError
from click.testing import CliRunner
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from fsrepro.cli import main
from fsrepro.datasets import resources
from fsrepro.notebook import catalog
from fsrepro.notebook.catalog import Notebook, parse_overrides
from fsrepro.notebook.execute import execute

PARAMETERS = "size = 300\nrate = 0.5\nloud = True\nnames = ['a']\nsolver = 'som'"
TABLE = """import pandas as pd
from fsrepro.notebook import Claim, save_table, verdict
save_table(pd.DataFrame({"x": [n + 0.25 for n in range(size)]}))
verdict(Claim.close("It is 300", paper=300, ours=size, within=0))"""
FIGURE = """import os, warnings
import matplotlib.pyplot as plt
from fsrepro.notebook import save_figure
if os.environ.get("NEW_LIBRARY"):
    warnings.warn("This will change.", FutureWarning)
save_figure(plt.plot([1, 2, 3])[0].figure, pd.Series([1, 2, 3]), panel="line")"""
BUSY = """import time
from joblib import Parallel, delayed
def work():
    open("started", "w").close()
    time.sleep(100)
Parallel(2)(delayed(work)() for _ in range(2))"""
NO_DATA = """class DatasetUnavailableError(OSError): pass
raise DatasetUnavailableError("'lsvt' is unavailable. Set FSREPRO_DATA.")"""


def write(path, *sources):
    cells = [new_markdown_cell("# A title"), new_code_cell(PARAMETERS)]
    cells[1].metadata.tags = ["parameters"]
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=[*cells, *map(new_code_cell, sources)]), path)


def fsrepro(root, *arguments, ci=""):
    with pytest.MonkeyPatch.context() as patch:
        for module in (catalog, resources):
            patch.setattr(module, "resource_dir", root.joinpath)
        patch.chdir(root)
        return CliRunner().invoke(main, arguments, env={"CI": ci})


def contents(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    root = tmp_path_factory.mktemp("check{out}")
    (root / "pyproject.toml").touch()
    write(root / "notebooks/paper/table01_good.ipynb", TABLE, FIGURE)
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
    assert changed == {
        f"table01_good{end}" for end in [".ipynb", ".csv", ".tex", "-line.csv", "-line.png"]
    }
    assert (root / "figures/paper/table01_good.csv").read_text().endswith("\n299.25\n")
    assert "reproduced" in fsrepro(root, "list", "paper/table01").output


def test_a_rerun_changes_no_byte_and_a_skip_fails_only_in_ci(first_run):
    root = first_run[0]
    before = contents(root)
    assert fsrepro(root, "reproduce", "paper/table01", "paper/table03").exit_code == 0
    assert contents(root) == before
    write(root / "notebooks/other/fine.ipynb")
    assert fsrepro(root, "reproduce", "other", "paper/table03", ci="true").exit_code == 1


def test_out_adds_a_pdf_with_truetype_fonts_and_stores_no_warning(first_run, tmp_path, monkeypatch):
    monkeypatch.setenv("NEW_LIBRARY", "1")
    root, name = first_run[0], "notebooks/paper/table01_good.ipynb"
    assert fsrepro(root, "reproduce", "paper/table01", "--out", str(tmp_path)).exit_code == 0
    pdf = (tmp_path / "figures/paper/table01_good-line.pdf").read_bytes()
    assert b"/FontFile2" in pdf and b"/Type3" not in pdf
    assert (tmp_path / name).read_bytes() == (root / name).read_bytes()


def test_a_kernel_starts_under_a_long_temporary_folder(tmp_path, monkeypatch):
    (long := tmp_path / ("x" * 100)).mkdir()
    monkeypatch.setenv("TMPDIR", str(long))
    monkeypatch.setattr(tempfile, "tempdir", None)
    write(tmp_path / "one.ipynb", "print(size)")
    assert execute(tmp_path / "one.ipynb").cells[-1].outputs[0].text == "300\n"


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_leaves_no_kernel_worker_or_scratch_file(tmp_path, ending):
    write(tmp_path / "notebooks/paper/busy.ipynb", BUSY)
    (scratch := tmp_path / "t").mkdir()
    program = (
        "import pathlib, signal, fsrepro.cli, fsrepro.notebook.catalog as catalog\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "catalog.resource_dir = pathlib.Path.cwd().joinpath\n"
        "fsrepro.cli.main(['reproduce', '--out', 'out', '-j', '2'])"
    )
    environment = os.environ | {"TMPDIR": str(scratch)}
    run = psutil.Popen(
        [sys.executable, "-c", program],
        cwd=tmp_path,
        env=environment,
        stderr=subprocess.PIPE,
        text=True,
    )
    while run.poll() is None and not (tmp_path / "out/notebooks/paper/started").exists():
        time.sleep(0.1)
    children = run.children(recursive=True)
    run.send_signal(ending)
    said = run.communicate(timeout=30)[1]
    assert run.returncode != 0 and len(said.strip().splitlines()) <= 1, said
    assert len(children) >= 3
    left = psutil.wait_procs(children, timeout=3)[1]
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in left)
    assert list(scratch.iterdir()) == []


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
    with pytest.raises(UsageError, match="rate"):
        parse_overrides(notebooks, {"rate": "fast"})


def test_the_suite_fails_on_an_altered_number_or_picture_but_not_on_a_warning(first_run, tmp_path):
    stored = first_run[0] / "notebooks/paper"
    good = (stored / "table01_good.ipynb").read_text()
    shutil.copy(Path(__file__).parents[2] / "conftest.py", tmp_path)
    (tmp_path / "intact.ipynb").write_text(good)
    # One cell in the middle of a long table, where pandas would have printed dots.
    (tmp_path / "altered.ipynb").write_text(good.replace("<td>150.25<", "<td>150.26<"))
    (tmp_path / "redrawn.ipynb").write_text(good.replace("plot([1, 2, 3])", "plot([1, 3, 2])"))
    write(tmp_path / "unexecuted.ipynb")
    lacking = nbformat.read(stored / "table03_no_data.ipynb", 4)
    for cell in lacking.cells[1:]:
        cell.execution_count = 1
    nbformat.write(lacking, tmp_path / "lacking.ipynb")
    output = subprocess.run(
        [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "-ra", "--color=no"],
        cwd=tmp_path,
        env=os.environ | {"CI": "", "COLUMNS": "200", "NEW_LIBRARY": "1"},
        capture_output=True,
        text=True,
    ).stdout
    assert "FAILED altered.ipynb::Cell 1" in output
    assert "FAILED redrawn.ipynb::Cell 2" in output
    assert "ERROR unexecuted.ipynb::Cell 0" in output
    assert "lacking.ipynb: 'lsvt' is unavailable" in output
    assert "2 failed, 8 passed, 2 skipped" in output
