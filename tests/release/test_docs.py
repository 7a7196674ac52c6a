"""The docs' examples run."""

import re
from pathlib import Path

import matplotlib as mpl
import pytest

ROOT = Path(__file__).parents[2]
EXAMPLES = {
    page.relative_to(ROOT).as_posix(): blocks
    for page in sorted([ROOT / "README.md", *ROOT.glob("docs/**/*.md")])
    if (blocks := re.findall(r"(?ms)^```python\n(.*?)^```", page.read_text(encoding="utf-8")))
}


@pytest.mark.parametrize("page", EXAMPLES)
def test_the_examples_run(page, tmp_path, monkeypatch, cold_cache):
    monkeypatch.chdir(tmp_path)
    mpl.use("agg")
    exec(compile("\n".join(EXAMPLES[page]), page, "exec"), {"__name__": "example"})
