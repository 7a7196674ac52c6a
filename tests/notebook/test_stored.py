"""nbval proves that a rerun equals the stored notebooks; this, that figures/ equals them too."""

from importlib import import_module
from inspect import signature

import numpy as np
import pytest

from fsrepro.datasets.resources import resource_dir
from fsrepro.notebook.catalog import INDEX, find_notebooks
from fsrepro.notebook.stored import PDF, saved_files, stored_verdict
from fsrepro.papers.experiments import experiments
from fsrepro.papers.readings import describe

NOTEBOOKS = find_notebooks()
FIGURES = resource_dir("notebooks").parent / "figures"


@pytest.mark.parametrize("notebook", NOTEBOOKS, ids=lambda notebook: notebook.name)
def test_it_was_run_in_order_at_its_defaults_with_every_output_checked(notebook):
    cells = [cell for cell in notebook.read().cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert {tag for cell in cells for tag in cell.metadata.get("tags", ())} <= {"parameters"}
    assert not any("NBVAL_" in cell.source for cell in cells)
    assert not any(output.get("name") == "stderr" for cell in cells for output in cell.outputs)
    assert notebook.defaults or notebook.name == INDEX


@pytest.mark.parametrize("name", [n.name for n in NOTEBOOKS if n.is_result])
def test_a_papers_notebook_saves_a_result_and_gives_a_verdict(name):
    [notebook] = find_notebooks([name])
    assert saved_files(notebook.read(), notebook.name)
    assert stored_verdict(notebook.read())["claims"]


def test_the_figures_folder_holds_exactly_what_the_notebooks_save():
    saved = {}
    for notebook in NOTEBOOKS:
        saved |= saved_files(notebook.read(), notebook.name)
    found = {path.relative_to(FIGURES).as_posix(): path for path in FIGURES.rglob("[!.]*.*")}
    assert sorted(found.keys() - {"README.md"}) == sorted(saved)
    # A checkout may have turned the text files' line ends into CRLF.
    lines = {
        name: (found[name].read_bytes().splitlines(), saved[name].splitlines()) for name in saved
    }
    assert [name for name, (kept, fresh) in lines.items() if kept != fresh] == []


@pytest.mark.parametrize("notebook", NOTEBOOKS, ids=lambda notebook: notebook.name)
def test_every_picture_has_alt_text_and_no_pdf_is_stored(notebook):
    outputs = [output for cell in notebook.read().cells for output in cell.get("outputs", ())]
    for output in outputs:
        if "image/png" in output.get("data", ()):
            assert output.metadata["image/png"]["alt"]
            assert PDF not in output.data


@pytest.mark.parametrize("name", experiments())
def test_rerun_has_the_notebooks_defaults_and_each_reading_is_judged(name):
    [notebook] = find_notebooks([name])
    defaults = {key: p.default for key, p in signature(experiments()[name]).parameters.items()}
    for key in defaults.keys() & notebook.defaults.keys() - {"sizes"}:
        assert np.array_equal(defaults[key], notebook.defaults[key]), key
    questions = import_module(f"fsrepro.papers.{name.partition('/')[0]}").READINGS
    judged = {reading["reading"] for reading in stored_verdict(notebook.read())["readings"]}
    assert questions.keys() & notebook.defaults.keys()
    for key in questions.keys() & notebook.defaults.keys():
        assert notebook.defaults[key] == questions[key][0]
        assert {describe({key: answer}) for answer in questions[key][1:]} <= judged
