"""FS-CSH's label mapping, and its criterion when the two clusters are the two classes.

Equation numbers are those of Zhao et al. 2023. Points at angles α ≤ θ on the unit circle are
2 sin((θ − α)/2) = 2 (sin θ/2 · cos α/2 − cos θ/2 · sin α/2) apart, so over sorted points running
sums of the half-angle sines and cosines give the sum of all pair distances without a pair matrix.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fsrepro.jit import kernel


def map_labels(values: ArrayLike, labels: ArrayLike) -> NDArray[np.float64]:
    """Put an attribute on the unit circle (Eqs. 5-9): (..., n_rows) -> (..., n_rows, 2).

    Rows labelled 0 land on the upper arc and rows labelled 1 on its mirror image.
    """
    halves = np.asarray(values, dtype=np.float64, order="C") / 2  # The range cannot overflow.
    labels = np.asarray(labels)
    if not np.isin(labels, (0, 1)).all():
        raise ValueError("labels must be 0 or 1 (or boolean); compare them with one class first")
    spans = np.ptp(halves, axis=-1, keepdims=True)
    if not (np.isfinite(spans) & (spans > 0)).all():
        raise ValueError(
            "a constant attribute, or one with missing values, has no place on the circle"
        )
    scaled = (halves - halves.min(axis=-1, keepdims=True)) / spans
    heights = np.where(labels, -1.0, 1.0) * scaled.mean(axis=-1, keepdims=True)
    lengths = np.sqrt(scaled * scaled + heights * heights)
    return np.stack([scaled / lengths, heights / lengths], axis=-1)


def mean_pair_distance(
    points: NDArray[np.float64], members: NDArray[np.bool_]
) -> NDArray[np.float64]:
    """Return Eq. 19 over the `members` (..., n_rows) of mapped `points` (..., n_rows, 2).

    Fewer than two members have no pairs, and give 0.
    """
    cosines = np.sqrt((1 + points[..., 0]) / 2)
    sines = points[..., 1] / (2 * cosines)
    order = np.argsort(sines, axis=-1, kind="stable")
    sines, cosines = (np.take_along_axis(v * members, order, -1) for v in (sines, cosines))
    total = 2 * (sines * cosines.cumsum(-1) - cosines * sines.cumsum(-1)).sum(-1)
    size = members.sum(-1)
    return np.maximum(total, 0) / np.maximum(size * (size - 1) / 2, 1)


class ClassCriteria(NamedTuple):
    """Two criteria per column, each averaged over one-against-rest problems. Lower is better."""

    published: NDArray[np.float64]
    calibrated: NDArray[np.float64]


def class_criteria(columns: NDArray[np.float64], labels: NDArray[np.integer]) -> ClassCriteria:
    """Score each row of `columns` (n_columns, n_rows) in O(n log n), however many classes.

    `labels` are the codes 0..c-1, all present. `published` is Eq. 22 with the classes as clusters.
    `calibrated` is its numerator over that numerator's mean under shuffled labels. A constant
    column gets infinity.
    """
    columns = np.ascontiguousarray(columns, dtype=np.float64)
    labels = np.ascontiguousarray(labels, dtype=np.intp)
    criteria = np.full((2, len(columns)), np.inf)
    sizes = np.bincount(labels).astype(np.float64)
    _class_criteria(columns, columns.argsort(axis=1), labels, sizes, criteria)
    return ClassCriteria(*criteria)


@kernel
def _class_criteria(
    columns: NDArray[np.float64],
    orders: NDArray[np.intp],
    labels: NDArray[np.intp],
    sizes: NDArray[np.float64],
    criteria: NDArray[np.float64],
) -> None:
    n_rows, n_classes = len(labels), len(sizes)
    scaled = np.empty(n_rows)
    sums = np.empty((n_classes, 6))
    SINE, COSINE, X, Y, WITHIN, DOWNWARDS = 0, 1, 2, 3, 4, 5
    for column in range(len(columns)):
        values, order = columns[column], orders[column]
        lowest = values[order[0]] / 2
        span = values[order[-1]] / 2 - lowest
        if span == 0:
            continue
        mean = 0.0
        for place in range(n_rows):
            scaled[place] = (values[order[place]] / 2 - lowest) / span
            mean += scaled[place]
        mean /= n_rows

        # Both arcs are folded onto the upper one. All members of a run of equal values see the
        # same running sums, so the order in which the sort left them cannot change a bit.
        sums.fill(0.0)
        sines = cosines = xs = ys = all_pairs = 0.0
        x = y = sine = cosine = to_lower = 0.0
        for place in range(n_rows):
            value = scaled[place]
            if place == 0 or value != scaled[place - 1]:
                length = np.sqrt(value * value + mean * mean)
                x, y = value / length, mean / length
                cosine = np.sqrt((1 + y) / 2)
                sine = x / (2 * cosine)
                to_lower = 2 * (sine * cosines - cosine * sines)
            k = labels[order[place]]
            sums[k, WITHIN] += 2 * (sine * sums[k, COSINE] - cosine * sums[k, SINE])
            sums[k, DOWNWARDS] += to_lower
            sums[k, SINE] += sine
            sums[k, COSINE] += cosine
            sums[k, X] += x
            sums[k, Y] += y
            sines, cosines, xs, ys = sines + sine, cosines + cosine, xs + x, ys + y
            all_pairs += to_lower

        shuffled = all_pairs / (n_rows * (n_rows - 1) / 2)
        published = calibrated = 0.0
        for k in range(n_classes):
            size, rest = sizes[k], n_rows - sizes[k]
            # Signed distances are downward minus upward ones, which recovers the upward ones.
            signed = 2 * (sums[k, SINE] * cosines - sums[k, COSINE] * sines)
            to_all = 2 * sums[k, DOWNWARDS] - signed
            spread = lone = 0.0
            for count, total in (
                (size, sums[k, WITHIN]),
                (rest, all_pairs - to_all + sums[k, WITHIN]),
            ):
                if count < 2:
                    lone += count / n_rows  # No pairs: count it as chance, not as tight.
                elif total > 0:
                    spread += 2 * total / ((count - 1) * n_rows)
            across = sums[k, X] / size - (xs - sums[k, X]) / rest
            upright = sums[k, Y] / size + (ys - sums[k, Y]) / rest
            published += spread / np.sqrt(across * across + upright * upright)
            calibrated += spread / shuffled + lone
        criteria[0, column] = published / n_classes
        criteria[1, column] = calibrated / n_classes
