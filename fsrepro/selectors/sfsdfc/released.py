"""The clustering of the authors' released program, which differs from the printed Algorithm 1."""

import numpy as np

from fsrepro.measures.ties import TOLERANCE, first_best
from fsrepro.selectors.sfsdfc.clustering import Clustering
from fsrepro.selectors.sfsdfc.distances import ColumnDistance

_REACH = 0.01  # Of the largest distance.


def cluster_as_released(distance: ColumnDistance, gamma: float, *, discrete: bool) -> Clustering:
    """Make nearly every column a centre, then merge neighbours with no valley of density between.

    Written from a description of XuyangAbert/SFSDFC; docs/methods/sfsdfc.md has the steps.
    """
    D = distance(slice(None), slice(None))
    np.fill_diagonal(D, 0)
    m = len(D)
    beta = D.max() if discrete else (np.sqrt(D).sum() / (m * (m + 1))) ** 2
    kernel = np.exp(-gamma * D**2 / (beta or 1))
    np.fill_diagonal(kernel, 0)
    density, reach = kernel.sum(axis=1), _REACH * D.max()

    found, heights = _share_fitness(D, density, reach)
    centres, n_reads = found, D.size
    while True:
        kept = _merge_across_ridges(D, density, centres, heights)
        n_reads += m * len(centres)
        settled = len(kept) == len(centres)
        centres, heights = kept, density[kept]
        if settled:
            break

    temporary = np.unique(found)
    first_labels, labels = _nearest(D, temporary), _nearest(D, centres)
    every = np.arange(m)
    radii = np.bincount(first_labels, D[every, temporary[first_labels]]) / np.bincount(first_labels)
    merges = [(int(centres[labels[lost]]), int(lost)) for lost in np.setdiff1d(temporary, centres)]
    return Clustering(
        density, reach, temporary, first_labels, radii, merges, centres, labels,
        D[every, centres[labels]], n_reads,
    )  # fmt: skip


def _share_fitness(
    D: np.ndarray, density: np.ndarray, reach: float
) -> tuple[np.ndarray, np.ndarray]:
    """The centres in order of discovery, repeats included, and their densities at that time."""
    working, uncovered = density.copy(), np.ones(len(D), dtype=bool)
    centres, heights, n_covers = [], [], 0
    while n_covers < len(D):
        centre = first_best(working)
        centres.append(centre)
        heights.append(working[centre])
        covers = np.flatnonzero(uncovered & (D[centre] <= reach)).tolist() or [centre]
        working[covers] /= 1 + working[covers].sum()
        uncovered[covers] = False
        n_covers += len(covers)
    return np.array(centres), np.array(heights)


def _merge_across_ridges(
    D: np.ndarray, density: np.ndarray, centres: np.ndarray, heights: np.ndarray
) -> np.ndarray:
    """One pass. Neighbours merge if the column on their border is as dense as the lower one."""
    if len(centres) == 1:
        return centres
    labels = _nearest(D, centres)
    merged, kept = np.zeros(len(centres), dtype=bool), []
    for own, centre in enumerate(centres):
        if merged[own]:
            continue
        other = first_best(np.where(np.arange(len(centres)) == own, -np.inf, -D[centre, centres]))
        pair = [own, other]
        members = np.append(np.flatnonzero(labels == own), np.flatnonzero(labels == other))
        border = members[first_best(-np.abs(D[centre, members] - D[centres[other], members]))]
        if density[border] >= heights[pair].min() * (1 - TOLERANCE):
            merged[pair] = True
            kept.append(centres[pair[first_best(heights[pair])]])
        else:
            kept.append(centre)
    return np.unique(kept)


def _nearest(D: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """For each column, the index of its nearest centre. A centre is its own."""
    distances = D[:, centres]
    distances[centres, np.arange(len(centres))] = -1
    return np.argmax(distances <= distances.min(axis=1, keepdims=True) + TOLERANCE, axis=1)
