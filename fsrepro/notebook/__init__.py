"""What every notebook uses to show, save and judge its results.

Importing it sets the project's plot style.
"""

from fsrepro.comparison.export import fixed
from fsrepro.notebook.output import plus_minus, save_figure, save_table, show, verdict
from fsrepro.papers.verdicts import Claim
from fsrepro.plots import use_style

use_style()

__all__ = ["Claim", "fixed", "plus_minus", "save_figure", "save_table", "show", "verdict"]
