"""Pictures of the method at work: samples, points on the circle, the ring and its clusters."""

from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fsrepro.measures.ring_clusters import Clusters
from fsrepro.plots.style import BLUE, GREY, INK, LIGHT, ORANGE, PALETTE

CLASS_COLOURS = BLUE, ORANGE


def draw_samples(ax: Axes, X: pd.DataFrame, y: np.ndarray) -> None:
    """Scatter an artificial problem's two classes."""
    for label, colour, marker in zip((1, 2), CLASS_COLOURS, "o^", strict=True):
        rows = X[y == label]
        style: dict[str, Any] = {"s": 11, "color": colour, "marker": marker, "linewidths": 0}
        ax.scatter(rows["X"], rows["Y"], alpha=0.75, label=f"class {label}", **style)
    ax.set(xlabel="X", ylabel="Y")


def circle_panels(titles: Sequence[str], n_rows: int = 1) -> tuple[Figure, list[Axes]]:
    """A panel for each title, showing the right half of the unit circle."""
    n_columns = -(-len(titles) // n_rows)
    size = (1.5 * n_columns + 0.9, 2.9 * n_rows + 0.7)
    figure, grid = plt.subplots(
        n_rows, n_columns, figsize=size, sharex=True, sharey=True, squeeze=False
    )
    angles = np.linspace(-np.pi / 2, np.pi / 2, 100)
    for ax, title in zip(grid.flat, titles, strict=False):
        ax.plot(np.cos(angles), np.sin(angles), color=LIGHT, linewidth=1, zorder=0)
        ax.set(aspect="equal", xlim=(-0.12, 1.12), ylim=(-1.12, 1.12))
        ax.set(xticks=[0, 1], yticks=[-1, 0, 1], xlabel="value a*", ylabel="label y*")
        ax.set_title(title, fontsize=9.5)
        ax.label_outer()
    for ax in grid.flat[len(titles) :]:
        ax.remove()
    return figure, list(grid.flat[: len(titles)])


def draw_points(ax: Axes, points: np.ndarray) -> None:
    """Mapped points, coloured by class; darker where they crowd."""
    colours = np.where(points[:, 1] > 0, *CLASS_COLOURS)
    ax.scatter(points[:, 0], points[:, 1], s=34, c=colours, alpha=0.13, linewidths=0)


def draw_ring(ax: Axes, weights: np.ndarray) -> None:
    """Neurons at their weights, joined in ring order."""
    closed = np.vstack([weights, weights[:1]])
    ax.plot(*closed.T, "o-", color=INK, linewidth=0.7, markersize=2.8)


def draw_clusters(ax: Axes, points: np.ndarray, clusters: Clusters) -> None:
    """Points coloured by cluster, with the centres joined in ring order."""
    colours = np.array(PALETTE)[clusters.assignments % len(PALETTE)]
    if np.count_nonzero(clusters.sizes) == 2:
        upper = clusters.centres[clusters.assignments, 1] > 0
        colours = np.where(upper, *CLASS_COLOURS)
    ax.scatter(points[:, 0], points[:, 1], s=50, c=colours, linewidths=0)
    centres = clusters.centres[clusters.sizes > 0]
    ax.plot(*np.vstack([centres, centres[:1]]).T, color=GREY, linewidth=0.7)
    ax.plot(*centres.T, "o", color=INK, markersize=2.8)


def tile_faces(images: np.ndarray, per_row: int) -> np.ndarray:
    """Lay (n, 64, 64) images out as one picture; unused tiles are NaN."""
    n_rows = -(-len(images) // per_row)
    tiles = np.full((n_rows * per_row, 64, 64), np.nan)
    tiles[: len(images)] = images
    return tiles.reshape(n_rows, per_row, 64, 64).swapaxes(1, 2).reshape(n_rows * 64, -1)
