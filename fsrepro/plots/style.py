"""One look for every figure, and one colour and marker for each method."""

from collections.abc import Iterable
from itertools import cycle
from typing import Any

import matplotlib as mpl
from cycler import cycler

# Okabe and Ito's colour-blind-safe palette, extended from Paul Tol's.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PINK, SKY, INDIGO, WINE = "#CC79A7", "#56B4E9", "#332288", "#882255"
OLIVE, TEAL, BROWN, PURPLE = "#999933", "#44AA99", "#663300", "#AA4499"
INK, GREY, LIGHT = "#222222", "#8A8A8A", "#DDDDDD"
PALETTE = [BLUE, ORANGE, GREEN, RED, PINK, SKY, INDIGO, WINE]

# Twelve hues cannot all differ for every reader, so each method has its own marker too.
_METHODS = {
    "SFSDFC": (RED, "o"),
    "FSCSH": (WINE, "D"),
    "CalibratedFSCSH": (PURPLE, "d"),
    "FRMRRP": (INDIGO, "*"),
    "MRMR": (BLUE, "s"),
    "MIFS": (SKY, "p"),
    "CFS": (ORANGE, "^"),
    "ReliefF": (GREEN, "v"),
    "RFS": (PINK, "P"),
    "FuzzyRoughEntropy": (TEAL, "X"),
    "FisherScore": (OLIVE, "<"),
    "LaplacianScore": (BROWN, ">"),
    "All columns": (INK, "_"),
    "Random": (GREY, "x"),
}
_ALIASES = {
    "All features": "All columns",
    "Full": "All columns",
    "Zhang et al.": "FuzzyRoughEntropy",
    "Fisher": "FisherScore",
    "FS": "FisherScore",
    "Laplacian": "LaplacianScore",
    "LS": "LaplacianScore",
}
_CONTROL_LINES = {INK: "--", GREY: ":"}
_GUESTS = ["#EE3377", "#117733", "#6699CC", "#997700", "#004488", "#CC6677", "#225555"]


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, str(name))).lower()


_LOOKS = {_plain(name): _METHODS[_ALIASES.get(name, name)] for name in [*_METHODS, *_ALIASES]}


def method_colour(name: str) -> str:
    """Return the colour of a selector or control; "FS-CSH", "mRMR" and "LS" are understood."""
    return _LOOKS[_plain(name)][0]


def method_styles(names: Iterable[str]) -> dict[str, dict[str, Any]]:
    """Return `plot` keywords for each method. Methods that are not ours get spare colours."""
    guests = zip(cycle(_GUESTS), cycle("hH8o"))
    styles = {}
    for name in names:
        colour, marker = _LOOKS.get(_plain(name)) or next(guests)
        line = _CONTROL_LINES.get(colour, "-")
        styles[name] = {"color": colour, "marker": marker, "linestyle": line}
    return styles


def literal(text: Any) -> str:
    """Keep matplotlib from reading a user's label as mathematics."""
    return str(text).replace("$", r"\$")


STYLE: dict[Any, Any] = {
    "figure.figsize": (7.5, 4.0),
    "figure.dpi": 110,
    "figure.facecolor": "white",
    "figure.constrained_layout.use": True,
    "figure.titlesize": 12,
    "figure.titleweight": "bold",
    "font.family": "DejaVu Sans",
    "font.size": 10,
    "text.color": INK,
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.titlesize": 10.5,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.labelcolor": INK,
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.grid": True,
    "grid.color": "#ECECEC",
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "xtick.labelsize": 9,
    "ytick.labelsize": 9,
    "lines.linewidth": 1.6,
    "lines.markersize": 5,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "image.cmap": "cividis",
}


def use_style() -> None:
    """Draw all later figures in the project's style, whatever the user's matplotlibrc says."""
    mpl.rcdefaults()
    mpl.rcParams.update(STYLE)
