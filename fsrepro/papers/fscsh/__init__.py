"""Zhao, Rui and Duan (2023): feature selection by class labelling, SOM and clustering."""

from fsrepro.papers.fscsh.claims import numbered, places, standing_claims, standings
from fsrepro.papers.fscsh.data import (
    gaussians,
    outlier_limits,
    prepared,
    rectangle,
)
from fsrepro.papers.fscsh.drawing import (
    CLASS_COLOURS,
    circle_panels,
    draw_clusters,
    draw_points,
    draw_ring,
    draw_samples,
    tile_faces,
)
from fsrepro.papers.fscsh.plots import accuracy_data, plot_accuracy, plot_criterion
from fsrepro.papers.fscsh.protocol import (
    classifiers,
    held_out,
    mean_and_spread,
    rank_attributes,
    rivals,
    som_criterion,
    ten_fold,
    training_part,
)

__all__ = [
    "CLASS_COLOURS",
    "accuracy_data",
    "circle_panels",
    "classifiers",
    "draw_clusters",
    "draw_points",
    "draw_ring",
    "draw_samples",
    "gaussians",
    "held_out",
    "mean_and_spread",
    "numbered",
    "outlier_limits",
    "places",
    "plot_accuracy",
    "plot_criterion",
    "prepared",
    "rank_attributes",
    "rectangle",
    "rivals",
    "som_criterion",
    "standing_claims",
    "standings",
    "ten_fold",
    "tile_faces",
    "training_part",
]
