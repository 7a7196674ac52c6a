"""What every notebook uses to show, save and judge its results.

Importing it sets the project's plot style.
"""

from fsrepro.comparison.export import fixed
from fsrepro.notebook.output import save_figure, save_table, show, verdict
from fsrepro.papers.readings import judge_readings
from fsrepro.papers.tables import plus_minus
from fsrepro.papers.verdicts import Claim, leads
from fsrepro.plots import use_style

use_style()
