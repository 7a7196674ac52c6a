"""Sphinx's settings. Nothing on the site needs a network."""

from importlib.metadata import version as installed_version
from typing import Any

project = "fsrepro"
release = installed_version("fsrepro")
extensions = [
    "myst_nb",
    "numpydoc",
    "sphinx.ext.autodoc",
    "sphinx_copybutton",
    "sphinx-mathjax-offline",
]
exclude_patterns = ["data/*.md", "figures"]

myst_enable_extensions = ["dollarmath", "amsmath"]
myst_heading_anchors = 4
smartquotes = False  # Options such as "auto" must be right to copy.
nb_execution_mode = "off"
nb_code_prompt_show, nb_code_prompt_hide = "Show the code", "Hide the code"

autodoc_typehints = "none"
numpydoc_show_class_members = False

html_theme = "sphinx_book_theme"
html_title = f"fsrepro {release}"
html_static_path = ["static"]
html_css_files = ["site.css"]
html_js_files = ["site.js"]
html_copy_source = html_show_copyright = html_use_index = False
html_show_search_summary = False  # Summaries are fetched, which a page on disk may not do.
html_context = {"default_mode": "light"}  # The figures are drawn on white.
html_theme_options = {
    "home_page_in_toc": True,
    "use_download_button": False,
    "article_header_end": [],
    "footer_content_items": [],
    "navbar_persistent": [],
}
copybutton_exclude = ".linenos, .gp, .go"


def setup(app: Any) -> None:
    app.config.mathjax_path = "mathjax/tex-svg.js"  # Browsers may refuse to load fonts from disk.
