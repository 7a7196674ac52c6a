"""The docs' examples run, and their links lead somewhere."""

import re
from pathlib import Path

import matplotlib as mpl
import pytest
from bs4 import BeautifulSoup

from tools.site.build import build_site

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


def test_the_site_builds_and_its_front_page_links_every_notebook(tmp_path):
    build_site(ROOT, tmp_path)
    front = BeautifulSoup((tmp_path / "index.html").read_text(encoding="utf-8"), "html.parser")
    linked = {anchor["href"] for anchor in front.select("a[href]")}
    for notebook in ROOT.glob("notebooks/[!.]*/*.ipynb"):
        page = f"{notebook.parent.name}/{notebook.stem}.html"
        assert page in linked
        assert (tmp_path / page).is_file()


@pytest.mark.parametrize("target", ["gone.md", "README.md#gone"])
def test_a_broken_link_stops_the_site(tmp_path, target):
    (tmp_path / "README.md").write_text(f"# Title\n\n[link]({target})")
    with pytest.raises(ValueError, match=f"broken link: {target}"):
        build_site(tmp_path, tmp_path / "site")
