"""nbval proves that a rerun equals the stored notebooks; this, that figures/ equals them too."""

import pytest

from fsrepro.datasets.resources import resource_dir
from fsrepro.notebook.catalog import INDEX, PAPERS, find_notebooks
from fsrepro.notebook.stored import saved_files, stored_verdict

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


@pytest.mark.parametrize("name", [n.name for n in NOTEBOOKS if n.name.startswith(tuple(PAPERS))])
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
    assert [name for name in saved if found[name].read_bytes() != saved[name]] == []
