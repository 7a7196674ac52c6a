"""One look for every figure, and one colour and marker for each method."""

import re
from collections.abc import Iterable
from itertools import cycle
from pathlib import Path
from typing import Any

import matplotlib as mpl
from cycler import cycler
from matplotlib import font_manager

# Okabe and Ito's colour-blind-safe palette, extended from Paul Tol's.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PINK, SKY, INDIGO, WINE = "#CC79A7", "#56B4E9", "#332288", "#882255"
OLIVE, VIOLET, BROWN, PURPLE = "#999933", "#7B4FD0", "#663300", "#AA4499"
INK, GREY, LIGHT = "#222222", "#8A8A8A", "#DDDDDD"
PALETTE = [BLUE, ORANGE, GREEN, RED, PINK, SKY, INDIGO, WINE]

# So many hues cannot all differ for every reader, so each method has a marker too. A method that
# is not listed gets a spare look.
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
    "FuzzyRoughEntropy": (VIOLET, "X"),
    "FisherScore": (OLIVE, "<"),
    "LaplacianScore": (BROWN, ">"),
    "JMI": ("#004488", "h"),
    "CMIM": ("#44AA99", "H"),
    "DISR": ("#CC6677", "8"),
    "FCBF": ("#997700", "d"),
    "AllRelevant": ("#225555", "D"),
    "All columns": (INK, "_"),
    "Random": (GREY, "x"),
    "Guess the mean": (GREY, "_"),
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
_SPARE_COLOURS = ["#EE3377", "#117733", "#6699CC", "#AA7744", "#555555", "#BB5566", "#00A6C0"]
# The usual fonts of Linux, macOS and Windows for the scripts that DejaVu Sans lacks.
_FALLBACK_FONTS = re.compile(
    r"Noto Sans (CJK \w+|JP|KR|SC|TC|Devanagari|Thai)|Source Han Sans.*|WenQuanYi \w+ Hei"
    r"|IPA\w*Gothic|Nanum ?Gothic|Droid Sans Fallback|Arial Unicode MS|Hiragino Sans( GB)?"
    r"|PingFang \w+|Apple SD Gothic Neo|Microsoft (YaHei|JhengHei)|(Yu|Malgun) Gothic|Nirmala UI"
)


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, str(name))).lower()


_LOOKS = {_plain(name): _METHODS[_ALIASES.get(name, name)] for name in [*_METHODS, *_ALIASES]}


def method_colour(name: str) -> str:
    """Return the colour of a selector or control; "FS-CSH", "mRMR" and "LS" are understood."""
    return method_styles([name])[name]["color"]


def method_styles(names: Iterable[str]) -> dict[str, dict[str, Any]]:
    """Return `plot` keywords for each method. Unlisted methods get spare colours, in turn."""
    spare = zip(cycle(_SPARE_COLOURS), cycle("osD^"))
    styles = {}
    for name in names:
        colour, marker = _LOOKS.get(_plain(name)) or next(spare)
        line = _CONTROL_LINES.get(colour, "-")
        styles[name] = {"color": colour, "marker": marker, "linestyle": line}
    return styles


def literal(text: Any) -> str:
    """Keep matplotlib from reading a user's label as mathematics."""
    return str(text).replace("$", r"\$")


def _fonts() -> list[str]:
    """matplotlib takes each character from the first font that has it, and all must exist."""
    installed = font_manager.fontManager.get_font_names()
    return ["DejaVu Sans", *sorted(filter(_FALLBACK_FONTS.fullmatch, installed))]


_SHEET = Path(__file__).with_name("figures.mplstyle")
STYLE: dict[Any, Any] = dict(mpl.rc_params_from_file(_SHEET, use_default_template=False))
STYLE |= {"font.family": _fonts(), "axes.prop_cycle": cycler(color=PALETTE)}


def use_style() -> None:
    """Draw all later figures in the project's style, whatever the user's matplotlibrc says."""
    mpl.rcdefaults()
    mpl.rcParams.update(STYLE)
