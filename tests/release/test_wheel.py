"""The built wheel works far from the checkout, with only the dependencies that it declares."""

import os
import subprocess
import sys
import venv
from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement

import fsrepro

ROOT = Path(__file__).parents[2]


def declared_closure(requirements, extras=("",)):
    """The installed distributions that these requirements pull in."""
    found = {}
    for requirement in map(Requirement, requirements or []):
        marker = requirement.marker
        if marker is None or any(marker.evaluate({"extra": extra}) for extra in extras):
            package = distribution(requirement.name)
            found[package.name] = package
            found |= declared_closure(package.requires, ("", *requirement.extras))
    return found


def test_the_wheel_reproduces_a_figure_and_reports_on_a_table(tmp_path):
    def run(*command):
        outside = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHON", "FSREPRO"))}
        outside |= {"FSREPRO_OFFLINE": "1", "FSREPRO_CACHE": str(tmp_path / "cache")}
        return subprocess.check_output(command, cwd=tmp_path, env=outside, text=True)

    # `build` makes the wheel from the source archive, so that is tested too.
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", "dist", ROOT)
    [wheel] = (tmp_path / "dist").glob("*.whl")
    venv.create(tmp_path / "env", symlinks=True)
    python, command = tmp_path / "env/bin/python", tmp_path / "env/bin/fsrepro"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", wheel)

    # Link the dependencies in, so that no network is needed.
    [packages] = (tmp_path / "env").glob("lib/*/site-packages")
    [metadata] = packages.glob("fsrepro-*.dist-info")
    for package in declared_closure(distribution("fsrepro").at(metadata).requires).values():
        for top in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
            if not (packages / top).exists():
                (packages / top).symlink_to(package.locate_file(top))

    run(command, "reproduce", "fscsh/fig08", "--out", "run")
    [ours] = (tmp_path / "run/figures/fscsh").glob("fig08_pima_criterion.csv")
    assert ours.read_text() == (ROOT / "figures/fscsh" / ours.name).read_text()

    X, y = fsrepro.load_dataset("wine")
    X.assign(cultivar=y).to_csv(tmp_path / "wine.csv", index=False)
    assert "Flavanoids" in run(command, "select", "wine.csv", "--target", "cultivar", "--out", "r")
    assert "Flavanoids" in (tmp_path / "r/report.html").read_text(encoding="utf-8")
    run(command, "apply", "r/selection.json", "wine.csv", "--out", "reduced.csv")
    assert "Flavanoids" in (tmp_path / "reduced.csv").read_text().splitlines()[0]
