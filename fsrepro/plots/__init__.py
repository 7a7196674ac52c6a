"""The look of the figures, and the plots that several notebooks share."""

from fsrepro.plots.ranks import plot_critical_difference
from fsrepro.plots.style import literal, method_colour, method_styles, use_style
