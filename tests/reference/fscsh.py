"""FS-CSH line by line, as slow and obvious as the paper prints it."""

import math

import numpy as np
from scipy.spatial.distance import pdist


def map_labels(values, labels):
    scaled = [(value - min(values)) / (max(values) - min(values)) for value in values]
    mean = sum(scaled) / len(scaled)
    pairs = [(a, (-1) ** int(label) * mean) for a, label in zip(scaled, labels, strict=True)]
    return np.array([(a / math.hypot(a, y), y / math.hypot(a, y)) for a, y in pairs])


def nearest(point, weights):
    return int(np.argmin([(point[0] - x) ** 2 + (point[1] - y) ** 2 for x, y in weights]))


def train(points, weights, first_row, n_passes, learning_rate=0.2):
    weights, n_neurons = weights.copy(), len(weights)
    sigma0 = n_neurons // 2
    for ite in range(1, n_passes + 1):
        eta = learning_rate * math.exp(-ite / (n_passes / 3))
        sigma = sigma0 * math.exp(-ite * 1.5 * math.log(sigma0) / n_passes)
        for point in [*points[first_row:], *points[:first_row]]:
            winner = nearest(point, weights)
            for n in range(n_neurons):
                d = min(abs(n - winner), n_neurons - abs(n - winner))
                weights[n] += eta * math.exp(-(d**2) / (2 * sigma**2)) * (point - weights[n])
    return weights


def two_clusters(points, weights):
    """A list of (centre, member rows)."""
    clusters = [(centre, []) for centre in weights]
    for row, point in enumerate(points):
        clusters[nearest(point, weights)][1].append(row)
    clusters = [cluster for cluster in clusters if cluster[1]]
    while (count := len(clusters)) > 2:
        gaps = [math.dist(clusters[i][0], clusters[(i + 1) % count][0]) for i in range(count)]
        i = int(np.argmin(gaps))
        (left, a), (right, b) = clusters[i], clusters[(i + 1) % count]
        clusters[i] = ((len(a) * left + len(b) * right) / (len(a) + len(b)), a + b)
        del clusters[(i + 1) % count]
    return clusters


def within(points, groups):
    return sum(len(g) / len(points) * pdist(points[g]).mean() for g in groups if len(g) > 1)


def criterion(points, labels, clusters):
    (first, a), (second, b) = clusters
    matches = (sum(labels[a] == 0) + sum(labels[b] == 1)) / len(points)
    return within(points, [a, b]) / (max(matches, 1 - matches) * math.dist(first, second))


def closed_form(values, labels):
    scores = []
    for target in np.unique(labels):
        members = labels == target
        points = map_labels(values, members)
        groups = [np.flatnonzero(members), np.flatnonzero(~members)]
        scores.append(criterion(points, members, [(points[g].mean(axis=0), g) for g in groups]))
    return np.mean(scores)


def calibrated(values, labels):
    folded = map_labels(values, np.zeros(len(values)))
    chance = pdist(folded).mean()
    ratios = [
        len(group) / len(values) * (pdist(group).mean() / chance if len(group) > 1 else 1)
        for target in np.unique(labels)
        for group in (folded[labels == target], folded[labels != target])
    ]
    return sum(ratios) / len(np.unique(labels))
