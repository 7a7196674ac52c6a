"""The site and the report, opened from disk in a real browser with no network."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from tools.site.build import build_site

ROOT = Path(__file__).parents[2]
WIDTHS = pytest.mark.parametrize("width", [1280, 390])
TABLE_II = "notebooks/sfsdfc/table02_accuracy_knn.html"


@pytest.fixture(scope="module")
def browser():
    names = "chromium", "chromium-browser", "google-chrome"
    program = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)
    if program is None:
        remedy = "Install Chromium, or name a copy in CHROMIUM."
        pytest.fail(remedy) if os.environ.get("CI") else pytest.skip(remedy)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    build_site(ROOT, out := tmp_path_factory.mktemp("site"))
    return out


@pytest.fixture
def visit(browser):
    """Open a file. A failed request, a script's error or a page that is too wide fails the test."""
    context, problems = browser.new_context(offline=True), []

    def open_page(path, width=1280, query=""):
        page = context.new_page()
        page.on("requestfailed", lambda request: problems.append(request.url))
        page.on("pageerror", problems.append)
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(path.as_uri() + query)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        return page

    yield open_page
    context.close()
    assert not problems


def test_the_scorecard_links_every_result_and_every_picture_has_a_text(site, visit):
    tiles = visit(site / "notebooks/index.html").locator(".tiles a")
    targets = [tile.get_attribute("href") for tile in tiles.all()]
    assert len(set(targets)) == 45
    assert all((site / "notebooks" / target).is_file() for target in targets)
    for path in site.rglob("*.html"):
        assert 'alt="../' not in (html := path.read_text(encoding="utf-8")), (
            path
        )  # Sphinx's stand-in.
        assert 'alt="_images' not in html and 'alt=""' not in html, path


@WIDTHS
def test_the_scorecards_verdicts_are_on_screen(site, visit, width):
    cells = visit(site / "notebooks/index.html", width).locator("table.claims td:last-child")
    edges = cells.evaluate_all("cells => cells.map(cell => cell.getBoundingClientRect().right)")
    assert len(edges) >= 45
    assert max(edges) <= width


@WIDTHS
def test_a_result_opens_with_its_verdict_and_table(site, visit, width):
    page = visit(site / TABLE_II, width)
    table = page.locator("table.dataframe").first
    assert page.locator(".verdict").bounding_box()["y"] < table.bounding_box()["y"] < 800
    assert table.locator(".printed").count() > 50
    table.evaluate("table => table.closest('.output').scrollBy(2000, 0)")
    assert table.locator("tbody th").first.bounding_box()["x"] >= 0
    assert width < 1280 or table.evaluate("table => table.closest('.output').scrollLeft") == 0
    offered = [link.get_attribute("href") for link in page.locator("a.download").all()]
    assert {Path(link).suffix for link in offered} >= {".ipynb", ".csv", ".tex"}
    assert all((site / TABLE_II).parent.joinpath(link).is_file() for link in offered)
    page.get_by_text("Show the code").locator("visible=true").first.click()
    assert page.locator("details[open] button.copybtn").count()


@pytest.mark.parametrize("path", ["notebooks/sfsdfc/table04_complexity", "docs/methods/fscsh"])
def test_mathematics_is_typeset(site, visit, path):
    page = visit(site / f"{path}.html", 390)
    page.locator("mjx-container svg").first.wait_for()
    page.evaluate("MathJax.startup.promise")
    assert page.locator("[data-mjx-error]").count() == 0
    assert "$" not in page.locator("article").inner_text()


def test_search_finds_a_class_whose_page_gives_its_options(site, visit):
    page = visit(site / "search.html", query="?q=MRMR")
    page.locator("ul.search a[href^='api/MRMR']").first.click()
    page.get_by_text("n_bins").first.wait_for()
    assert "Parameters" in page.locator("article").inner_text()


def test_the_report_is_legible_on_a_desk_and_a_phone(visit, tmp_path):
    select = ["select", ROOT / "data/pima.csv.gz", "--target", "target", "--out", tmp_path]
    subprocess.run([sys.executable, "-m", "fsrepro", *select], check=True)
    for width in 1280, 390:
        labels = visit(tmp_path / "report.html", width).locator("svg text").locator("visible=true")
        heights = labels.evaluate_all("all => all.map(text => text.getBoundingClientRect().height)")
        assert min(heights) >= 9
