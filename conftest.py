"""Rules for the unit tests and for nbval alike."""

import os
import tempfile

import pytest

_SKIPPED = pytest.StashKey[str]()
_NO_DATA = "DatasetUnavailableError"


def pytest_configure(config):
    """Start from a cold result cache, which xdist's workers and the kernels inherit."""
    if not hasattr(config, "workerinput"):
        folder = tempfile.TemporaryDirectory(prefix="fsrepro-tests-", ignore_cleanup_errors=True)
        config.add_cleanup(folder.cleanup)
        os.environ["FSREPRO_CACHE"] = folder.name


def pytest_collectstart(collector):
    """A new warning from a library changes no result, so nbval does not compare stderr."""
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += ("stderr",)


def pytest_runtest_setup(item):
    if _SKIPPED in item.parent.stash:
        pytest.skip(item.parent.stash[_SKIPPED])
    # nbval has nothing to compare an unexecuted cell with, and would pass it.
    if hasattr(item, "cell") and item.cell.execution_count is None:
        pytest.fail("This cell is stored unexecuted: run `fsrepro reproduce`.", pytrace=False)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """Skip what lacks a dataset, by name and with the remedy. In CI it stays a failure."""
    report = yield
    if call.excinfo is None or os.environ.get("CI", "").lower() not in ("", "0", "false"):
        return report
    # The last line of a kernel's traceback is the error's name and message.
    ending = (getattr(call.excinfo.value, "inner_traceback", None) or "").strip().split("\n")[-1]
    if call.excinfo.typename == _NO_DATA:
        reason = str(call.excinfo.value)
    elif _NO_DATA in ending:
        reason = item.parent.stash[_SKIPPED] = f"{item.path.name}:{ending.partition(':')[2]}"
    else:
        return report
    report.outcome, report.longrepr = "skipped", (str(item.path), 0, reason)
    return report
