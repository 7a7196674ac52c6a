import shlex

import pytest
from click.testing import CliRunner

from fsrepro.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a command line in an empty folder, and return what it printed."""
    monkeypatch.chdir(tmp_path)

    def run(line, *, exit_code=0):
        result = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
        assert result.exit_code == exit_code, result.output
        return result.output

    return run
