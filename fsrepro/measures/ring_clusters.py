"""From a trained ring to FS-CSH's criterion J (Zhao et al. 2023, Algorithms 3 and 4).

Every function takes one attribute, or a stack of them along leading axes.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fsrepro.measures.circle import mean_pair_distance


class Clusters(NamedTuple):
    """Clusters in ring order, each in its first neuron's slot. A slot of size 0 is vacant."""

    centres: NDArray[np.float64]  # (..., n_neurons, 2)
    sizes: NDArray[np.intp]  # (..., n_neurons)
    slots: NDArray[np.intp]  # (..., n_neurons): the slot that now holds each neuron's points
    winners: NDArray[np.intp]  # (..., n_rows): each point's nearest neuron

    @property
    def assignments(self) -> NDArray[np.intp]:
        """The slot of each point's cluster: (..., n_rows)."""
        return np.take_along_axis(self.slots, self.winners, -1)


class Criterion(NamedTuple):
    """The parts of Eq. 22."""

    within: NDArray[np.float64]  # β1·d_in(C1) + β2·d_in(C2)
    between: NDArray[np.float64]  # d_ex
    accuracy: NDArray[np.float64]

    @property
    def J(self) -> NDArray[np.float64]:
        """Eq. 22; infinite where the ring found a single cluster."""
        with np.errstate(divide="ignore"):
            return self.within / (self.accuracy * self.between)


def primary_clusters(points: NDArray[np.float64], weights: NDArray[np.float64]) -> Clusters:
    """Algorithm 3: give each point (..., n_rows, 2) to its nearest neuron (..., n_neurons, 2)."""
    neurons = np.arange(weights.shape[-2])
    winners = np.zeros(points.shape[:-1], np.intp)
    least = np.full(winners.shape, np.inf)
    for neuron in neurons:
        distances = _squared_length(points - weights[..., neuron, None, :])
        winners[distances < least] = neuron
        np.minimum(least, distances, out=least)
    sizes = np.stack([(winners == neuron).sum(-1) for neuron in neurons], axis=-1)
    return Clusters(weights, sizes, np.broadcast_to(neurons, sizes.shape), winners)


def merge_closest(clusters: Clusters) -> Clusters:
    """One turn of Algorithm 4: merge the closest ring neighbours, unless only two are left.

    The new centre is the size-weighted mean: Eq. 18 with a plus for its minus.
    """
    n_neurons = clusters.sizes.shape[-1]
    centres = clusters.centres.reshape(-1, n_neurons, 2).copy()
    sizes = clusters.sizes.reshape(-1, n_neurons).copy()
    slots = clusters.slots.reshape(-1, n_neurons).copy()

    # The first occupied slot after each slot, found by going round the ring twice.
    occupied = np.where(np.tile(sizes > 0, 2), np.arange(2 * n_neurons), 2 * n_neurons)
    following = np.minimum.accumulate(occupied[:, ::-1], axis=1)[:, ::-1]
    following = following[:, 1 : n_neurons + 1] % n_neurons
    apart = _squared_length(centres - np.take_along_axis(centres, following[..., None], 1))

    ring = np.flatnonzero((sizes > 0).sum(1) > 2)
    left = np.where(sizes > 0, apart, np.inf).argmin(1)[ring]
    right = following[ring, left]
    share = (sizes[ring, left] / (sizes[ring, left] + sizes[ring, right]))[:, None]
    centres[ring, left] = share * centres[ring, left] + (1 - share) * centres[ring, right]
    sizes[ring, left] += sizes[ring, right]
    sizes[ring, right] = 0
    slots[ring] = np.where(slots[ring] == right[:, None], left[:, None], slots[ring])

    shape = clusters.sizes.shape
    return Clusters(
        centres.reshape(*shape, 2), sizes.reshape(shape), slots.reshape(shape), clusters.winners
    )


def merge_clusters(clusters: Clusters) -> Clusters:
    """Algorithm 4, lines 1-18: merge ring neighbours until two clusters remain."""
    while ((clusters.sizes > 0).sum(-1) > 2).any():
        clusters = merge_closest(clusters)
    return clusters


def criterion(points: NDArray[np.float64], labels: ArrayLike, clusters: Clusters) -> Criterion:
    """Evaluate Eqs. 19-22 on the two clusters that `merge_clusters` leaves.

    Accuracy is the share of points whose cluster matches their class, under the better pairing.
    """
    occupied = clusters.sizes > 0
    if (occupied.sum(-1) > 2).any():
        raise ValueError("J is defined on two clusters; call merge_clusters first")
    first = occupied.argmax(-1)[..., None]
    last = occupied.shape[-1] - 1 - occupied[..., ::-1].argmax(-1)[..., None]
    in_first = clusters.assignments == first
    within = np.add(*(m.mean(-1) * mean_pair_distance(points, m) for m in (in_first, ~in_first)))
    ends = [np.take_along_axis(clusters.centres, slot[..., None], -2) for slot in (first, last)]
    between = np.sqrt(_squared_length(ends[0] - ends[1]))[..., 0]
    agreement = (in_first == np.asarray(labels, dtype=bool)).mean(-1)
    return Criterion(within, between, np.maximum(agreement, 1 - agreement))


def _squared_length(offsets: NDArray[np.float64]) -> NDArray[np.float64]:
    return offsets[..., 0] ** 2 + offsets[..., 1] ** 2
