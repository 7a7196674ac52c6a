"""What a figure shows, read back from its own artists, as text that nbval can compare."""

import hashlib
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import Collection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.text import Annotation, Text
from matplotlib.ticker import FixedLocator

_NUDGE = 3.1415e-10  # Moves round numbers off the edge at which their last bits would tip them.


def describe(figure: Figure) -> str:
    """Return a line per panel: its words, and a count and a digest of all the numbers drawn.

    Positions are in data units, so fonts and the layout do not show in it.
    """
    legends = [*figure.legends, *filter(None, (ax.get_legend() for ax in figure.axes))]
    texts = [*figure.texts, *(text for legend in legends for text in legend.texts)]
    words = [text.get_text() for text in texts]
    lines = [f"<Figure> {'; '.join(words)}".strip()]
    for ax in figure.axes:
        digest, count = hashlib.sha256(), 0
        for part in _contents(ax):
            if not isinstance(part, str):
                numbers: np.ndarray = np.ma.filled(np.ma.asarray(part, dtype=float), np.nan).ravel()
                count += len(numbers)
                part = repr((np.round(numbers + _NUDGE, 4) + 0.0).tolist())
            digest.update(part.encode())
        lines.append(f"{_caption(ax) or 'panel'}: {count} numbers, {digest.hexdigest()[:12]}")
    return "\n".join(lines)


def default_alt(figure: Figure) -> str:
    """Return a figure's titles and axis labels, for readers who cannot see it."""
    parts = [figure.get_suptitle(), *map(_caption, figure.axes)]
    return ". ".join(dict.fromkeys(filter(None, parts))) or "A figure"


def _caption(ax: Axes) -> str:
    title = " ".join(ax.get_title(side) for side in ("left", "center")).strip()
    axes = " against ".join(filter(None, [ax.get_ylabel(), ax.get_xlabel()]))
    return " ".join(", ".join(filter(None, [title, axes])).split())


def _contents(ax: Axes) -> Iterator[Any]:
    for axis in (ax.xaxis, ax.yaxis):
        yield from (axis.get_scale(), axis.get_view_interval())
        # Ticks that matplotlib places itself follow the panel's size.
        if axis.units is not None or isinstance(axis.get_major_locator(), FixedLocator):
            yield from (label.get_text() for label in axis.get_majorticklabels())
    for artist in (*ax.lines, *ax.collections, *ax.patches, *ax.images, *ax.texts):
        if artist.get_visible():
            label = str(artist.get_label())
            yield "" if label.startswith("_") else label
            yield from _drawn(artist)


def _drawn(artist: Artist) -> Iterator[Any]:
    if isinstance(artist, Line2D):
        yield getattr(artist, "get_data_3d", artist.get_xydata)()
        yield to_rgba_array(artist.get_color())
        yield f"{artist.get_marker()} {artist.get_linestyle()}"
    elif isinstance(artist, Patch):
        yield artist.get_patch_transform().transform(artist.get_path().vertices)
        yield artist.get_facecolor()
    elif isinstance(artist, Text):
        yield artist.get_text()
        yield artist.xy if isinstance(artist, Annotation) else artist.get_unitless_position()
    elif isinstance(artist, AxesImage):
        yield from (artist.get_array(), artist.get_clim(), artist.get_cmap().name)
    elif isinstance(artist, Collection):
        yield artist.get_offsets()
        yield from (path.vertices for path in artist.get_paths())
        yield artist.get_facecolor() if artist.get_array() is None else artist.get_array()
