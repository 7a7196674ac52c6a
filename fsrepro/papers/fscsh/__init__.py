"""Zhao, Rui and Duan (2023): feature selection by class labelling, SOM and clustering."""

from fsrepro.papers.fscsh.claims import against_all_attributes, numbered, picks, standings
from fsrepro.papers.fscsh.data import gaussians, outlier_limits, papers_ranking, prepared, rectangle
from fsrepro.papers.fscsh.drawing import (
    CLASS_COLOURS,
    circle_panels,
    draw_clusters,
    draw_points,
    draw_ring,
    draw_samples,
    tile_faces,
)
from fsrepro.papers.fscsh.plots import plot_accuracy, plot_criterion
from fsrepro.papers.fscsh.protocol import (
    EXPERIMENTS,
    READINGS,
    RIVALS,
    criterion,
    on_ranked_rows,
    splits,
)
