"""A slow, obvious version of each fast path. None shares code with the package."""

from collections import Counter
from itertools import combinations

import numpy as np
from scipy.special import digamma
from scipy.stats.contingency import association, crosstab


def scaled(X):
    return (X - X.min(axis=0)) / np.ptp(X, axis=0)


def argmax(scores):
    return int(np.argmax(np.round(scores, 9)))


def entropy(*columns):
    shares = np.array(list(Counter(zip(*columns, strict=True)).values())) / len(columns[0])
    return -(shares * np.log2(shares)).sum()


def information(a, b):
    return entropy(a) + entropy(b) - entropy(a, b)


def uncertainty(a, b):
    return 2 * information(a, b) / (entropy(a) + entropy(b))


def quantile_bins(column, n_bins):
    """Cap each value's count at one bin's worth, then cut the capped counts evenly."""
    _, inverse, counts = np.unique(column, return_inverse=True, return_counts=True)
    if len(counts) <= n_bins:
        return inverse
    cap = counts.sum() / n_bins
    for _ in range(500):
        cap = np.minimum(counts, cap).sum() / n_bins
    weights = np.minimum(counts, cap)
    return np.floor((np.cumsum(weights) - weights / 2) / cap + 1e-9).astype(int)[inverse]


def forward(n_columns, size, worth):
    picks = []
    while len(picks) < size:
        picks.append(argmax([-np.inf if j in picks else worth(picks, j) for j in range(n_columns)]))
    return picks


def mrmr(X, y, size, beta=None):
    def worth(picks, j):
        redundancy = sum(information(X[:, j], X[:, i]) for i in picks)
        return information(X[:, j], y) - redundancy * (beta or 1 / max(len(picks), 1))

    return forward(X.shape[1], size, worth)


def cfs_merit(X, y, subset, correlation=uncertainty):
    k = len(subset)
    with_class = np.mean([correlation(X[:, j], y) for j in subset])
    between = np.mean([correlation(X[:, i], X[:, j]) for i, j in combinations(subset, 2)] or [0])
    return k * with_class / np.sqrt(k + k * (k - 1) * between)


def cfs_best_first(X, y):
    waiting = {(j,): cfs_merit(X, y, [j]) for j in range(X.shape[1])}
    done, best, best_merit, stale = set(), None, -1, 0
    while waiting and stale < 5:
        subset = list(waiting)[argmax(list(waiting.values()))]
        merit = waiting.pop(subset)
        done.add(subset)
        stale += 1
        if merit > best_merit + 1e-9:
            best, best_merit, stale = subset, merit, 0
        for j in range(X.shape[1]):
            child = tuple(sorted({*subset, j}))
            if child not in done and child not in waiting:
                waiting[child] = cfs_merit(X, y, child)
    return list(best)


def differences(X, nominal):
    """(rows, rows, columns): 0 or 1 for a nominal column, a share of the range otherwise."""
    gaps = np.abs(scaled(X)[:, None] - scaled(X)[None])
    return np.where(nominal, gaps > 0, gaps)


def relieff(X, y, nominal, k=10):
    gaps, weights = differences(X, nominal), np.zeros(X.shape[1])
    for i in range(len(X)):
        order = [j for j in np.argsort(gaps[i].sum(axis=1).round(9), kind="stable") if j != i]
        for label in set(y):
            if near := [j for j in order if y[j] == label][:k]:
                share = -1 if label == y[i] else np.mean(y == label) / np.mean(y != y[i])
                weights += share * gaps[i, near].mean(axis=0)
    return weights / len(X)


def indicators(column):
    return (column[:, None] == np.unique(column)).astype(float)


def laplacian(X, nominal, k=5):
    squared = (differences(X, nominal) ** 2).sum(axis=2)
    joined = np.zeros_like(squared, dtype=bool)
    for i in range(len(X)):
        joined[i, [j for j in np.argsort(squared[i], kind="stable") if j != i][:k]] = True
    joined |= joined.T
    S = np.where(joined, np.exp(-squared / squared[joined].mean()), 0)
    D = np.diag(S.sum(axis=1))
    scores = []
    for column, is_nominal in zip(X.T, nominal, strict=True):
        f = indicators(column) if is_nominal else column[:, None]
        f = f - D.diagonal() @ f / D.sum()
        scores.append(np.trace(f.T @ (D - S) @ f) / np.trace(f.T @ D @ f))
    return np.array(scores)


def rfs(X, y, gamma=1.0, steps=400):
    """Nie's Algorithm 1 as printed, on standardised columns. Returns row norms and objective."""
    X, Y = (X - X.mean(axis=0)) / X.std(axis=0), 2 * indicators(y) - 1
    A = np.hstack([X, gamma * np.eye(len(X))])
    norms = np.ones(A.shape[1])
    for _ in range(steps):
        U = norms[:, None] * (A.T @ np.linalg.solve((A * norms) @ A.T, Y))
        norms = np.linalg.norm(U, axis=1) + 1e-9
    W = U[: X.shape[1]]
    norms = np.linalg.norm(W, axis=1)
    return norms, np.linalg.norm(X @ W - Y, axis=1).sum() + gamma * norms.sum()


def fuzzy_rough(X, y, nominal, size):
    """The picks, and the entropy after each."""
    X = scaled(X)

    def unlike(j):
        gaps = np.abs(X[:, j, None] - X[:, j])
        return gaps > 0 if nominal[j] else gaps

    alike, overall = y[:, None] == y, np.zeros((len(X), len(X)))
    for j in range(X.shape[1]):
        overall = np.maximum(overall, unlike(j))
    margins = np.where(alike, 1, overall).min(axis=1)

    def left(apart):
        granules = apart < margins[:, None] - 1e-9
        own, everyone = (granules & alike).sum(axis=1), granules.sum(axis=1)
        return np.mean(margins * own * np.log2(np.maximum(everyone, 1) / np.maximum(own, 1)))

    picks, entropies, apart = [], [], np.zeros_like(overall)
    while len(picks) < size and entropies[-1:] != [0]:
        options = [
            np.inf if j in picks else left(np.maximum(apart, unlike(j))) for j in range(X.shape[1])
        ]
        picks.append(argmax(-np.array(options)))
        entropies.append(options[picks[-1]])
        apart = np.maximum(apart, unlike(picks[-1]))
    return picks, entropies


def ross(column, y, k=3):
    several = np.array([np.sum(y == label) > 1 for label in y])
    column, y, total = column[several], y[several], 0.0
    for i in range(len(y)):
        gaps, own = np.abs(column - column[i]), y == y[i]
        near = gaps <= np.sort(gaps[own])[min(k, own.sum() - 1)] + 1e-12
        total += digamma((near & own).sum() - 1) - digamma(near.sum() - 1) - digamma(own.sum())
    return max(0.0, digamma(len(y)) + total / len(y)) / np.log(2)


def compression_distance(a, b):
    """MICI is twice the smaller eigenvalue of the covariance matrix."""
    covariance = np.cov(scaled(a), scaled(b))
    return max(0.0, round(2 * np.linalg.eigvalsh(covariance)[0] / np.trace(covariance), 12))


def cluster(D, radius=2 / 3):
    """SFSDFC's centres, and each column's centre, from a full distance matrix."""
    m = len(D)
    pairs = D[np.triu_indices(m, 1)]
    density = np.exp(-5 * D**2 / np.sqrt(pairs).mean() ** 2).sum(axis=1).round(9)
    nearest = np.sort(D, axis=1)[:, 1].mean()
    reach = nearest + radius * (pairs.mean() - nearest)
    centres = []
    for j in np.argsort(-density, kind="stable"):
        if all(D[j, c] >= reach - 1e-9 for c in centres):
            centres.append(j)

    def closest(j, among):
        return min(sorted(among), key=lambda c: round(D[j, c], 9))

    home = np.array([closest(j, centres) for j in range(m)])
    spread = {c: D[c, home == c].mean() for c in centres}
    merged, kept = set(), set(centres)
    for c in centres if len(centres) > 1 else []:
        other = closest(c, set(centres) - {c})
        if D[c, other] < spread[c] + spread[other] - 1e-9 and not {c, other} & merged:
            merged |= {c, other}
            kept.remove(max(c, other, key=centres.index))
    return sorted(kept), [closest(j, kept) for j in range(m)]


def pool_rare(levels):
    counts = Counter(levels)
    (commonest, most), (_, second) = counts.most_common(2)
    return np.array([commonest if counts[v] < min(second, most / 10) else v for v in levels])


def strength(a, b, a_nominal, b_nominal):
    """|r|, the correlation ratio, or Cramér's V."""
    a, b = pool_rare(a) if a_nominal else a, pool_rare(b) if b_nominal else b
    if a_nominal and b_nominal:
        return association(crosstab(a, b).count)
    if not (a_nominal or b_nominal):
        return abs(np.corrcoef(a, b)[0, 1])
    levels, values = (a, b) if a_nominal else (b, a)
    return np.std([values[levels == level].mean() for level in levels]) / np.std(values)


def frmrrp_score(subset, relevance, weights, conflict, f=np.sqrt):
    kept = []
    for j in sorted(subset, key=lambda j: -round(relevance[j], 9)):
        if not conflict[j, kept].any():
            kept.append(j)
    return weights[kept].sum() / f(len(kept))


def subsets(m):
    return [list(s) for k in range(1, m + 1) for s in combinations(range(m), k)]


def joint_information(X, y, size, rule):
    """The picks of JMI, CMIM or DISR, as in Brown et al. (2012), and the criterion of each."""

    def worth(picks, j):
        alone = information(X[:, j], y)
        joint = [
            entropy(X[:, j], X[:, s]) + entropy(y) - entropy(X[:, j], X[:, s], y) for s in picks
        ]
        if rule == "CMIM" or not picks:
            return min([alone, *(np.array(joint) - [information(X[:, s], y) for s in picks])])
        if rule == "DISR":
            return sum(np.array(joint) / [entropy(X[:, j], X[:, s], y) for s in picks])
        return sum(joint)

    picks = forward(X.shape[1], size, worth)
    return picks, [worth(picks[:step], j) for step, j in enumerate(picks)]


def fcbf(X, y, threshold=0):
    relevance = np.round([uncertainty(column, y) for column in X.T], 9)
    kept = []
    for j in np.argsort(-relevance, kind="stable"):
        shadowed = any(uncertainty(X[:, i], X[:, j]) >= relevance[j] - 1e-9 for i in kept)
        if relevance[j] > threshold and not shadowed:
            kept.append(j)
    return kept


def rrelieff(X, y, nominal, k=10):
    """Figure 3 of Robnik-Šikonja and Kononenko (2003), with each neighbour weighing 1/k."""
    apart, y = differences(X, nominal), scaled(y)
    n_dc, n_da, n_dc_da = 0, 0, 0
    for i in range(len(X)):
        order = [j for j in np.argsort(apart[i].sum(axis=1).round(9), kind="stable") if j != i]
        for j in order[:k]:
            n_dc += abs(y[i] - y[j]) / k
            n_da += apart[i, j] / k
            n_dc_da += abs(y[i] - y[j]) * apart[i, j] / k
    return n_dc_da / n_dc - (n_da - n_dc_da) / (len(X) - n_dc)
