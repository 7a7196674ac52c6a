"""Extremely randomised trees (Geurts, Ernst and Wehenkel, 2006) on columns coded as bytes.

A search fits a hundred small forests, on which a library's set-up costs more than the trees. All
counting is in whole numbers, so that a seed gives one forest on every machine.
"""

from typing import NamedTuple

import numpy as np

from fsrepro.jit import kernel


class Trees(NamedTuple):
    """A fitted forest. Row r of `nodes` is a split, or a leaf if its column is -1."""

    nodes: np.ndarray  # Column, lowest code, highest code, child; or -1, start, stop in `outputs`.
    roots: np.ndarray
    outputs: np.ndarray  # Each leaf lists the classes that it holds...
    values: np.ndarray  # ... and their shares. For a numeric target, 0 and the mean.
    gains: np.ndarray  # By column: the squared error that its splits removed.


@kernel
def _draw(state: np.ndarray, below: int) -> np.int64:
    """A random number under `below`, from the top bits of a linear congruential generator."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.int64(((state[0] >> np.uint64(32)) * np.uint64(below)) >> np.uint64(32))


@kernel
def grow(
    codes: np.ndarray,
    nominal: np.ndarray,
    samples: np.ndarray,
    classes: np.ndarray,
    amounts: np.ndarray,
    weights: np.ndarray,
    n_tried: int,
    leaf_rows: int,
    seed: int,
) -> Trees:
    """Grow a tree on each row of `samples`, which lists row numbers in order of class.

    `codes` is (columns, rows). For classes, `amounts` is empty and `weights` holds one per class.
    For a numeric target there is one class, and `amounts` holds the target in whole numbers.
    A node keeps the best of `n_tried` random splits.
    """
    n_trees, n_rows = samples.shape
    n_columns, numeric = len(codes), len(amounts) > 0
    nodes = np.empty((n_trees * (2 * n_rows // leaf_rows + 1), 4), np.int32)
    outputs, values = np.empty(samples.size, np.int32), np.empty(samples.size)
    roots, gains = np.empty(n_trees, np.int32), np.zeros(n_columns)
    state = np.full(1, seed, np.uint64)
    columns, tops = np.arange(n_columns), np.array([column.max() for column in codes])
    spare, stack = np.empty(n_rows, np.uint32), np.empty((n_rows + 1, 3), np.int64)
    ends, sums = np.empty(len(weights), np.int64), np.empty(len(weights))
    shares = np.empty(len(weights))
    n_nodes = n_outputs = 0
    for tree in range(n_trees):
        rows = samples[tree]
        roots[tree] = n_nodes
        stack[0, 0], stack[0, 1], stack[0, 2] = n_nodes, 0, n_rows
        n_nodes, depth = n_nodes + 1, 1
        while depth:
            depth -= 1
            node, start, stop = stack[depth, 0], stack[depth, 1], stack[depth, 2]
            size, n_runs, total, unsplit, at, mixed = stop - start, 0, 0.0, 0.0, start, False
            while at < stop:  # Rows stay in order of class, so each class is one run.
                label, end, amount = classes[rows[at]], at, 0
                while end < stop and classes[rows[np.uint64(end)]] == label:
                    if numeric:
                        amount += amounts[rows[np.uint64(end)]]
                        mixed |= amounts[rows[np.uint64(end)]] != amounts[rows[start]]
                    end += 1
                ends[n_runs], sums[n_runs] = end, amount if numeric else end - at
                shares[n_runs] = weights[label]
                total += (end - at) * weights[label]
                unsplit += (sums[n_runs] * weights[label]) ** 2
                n_runs, at = n_runs + 1, end
            best, best_column, best_low, best_high = 0.0, -1, np.int64(0), np.int64(0)
            tries = n_tried if size >= 2 * leaf_rows and (mixed or n_runs > 1) else 0
            for attempt in range(min(4 * tries + 4, 2 * n_columns + 2)):
                if tries == 0:
                    break
                place = attempt % n_columns
                other = place + _draw(state, n_columns - place)
                j = columns[other]
                columns[other], columns[place] = columns[place], j
                # A split sends left the codes from `low` to `high`.
                low = high = np.int64(codes[j, rows[start + _draw(state, size)]])
                if not nominal[j]:
                    second = np.int64(codes[j, rows[start + _draw(state, size)]])
                    high = min(min(low, second) + _draw(state, abs(low - second)), tops[j] - 1)
                    low = np.int64(0)
                n_left, left_total, left, right, at = 0, 0.0, 0.0, 0.0, start
                first, width = np.uint8(low), np.uint8(high - low)
                for run in range(n_runs):
                    count = amount = 0
                    if numeric:
                        for i in range(np.uint64(at), np.uint64(ends[run])):
                            inside = np.uint8(codes[j, rows[i]] - first) <= width
                            count += int(inside)
                            amount += inside * amounts[rows[i]]
                    else:
                        for i in range(np.uint64(at), np.uint64(ends[run])):
                            count += int(np.uint8(codes[j, rows[i]] - first) <= width)
                        amount = count
                    left += (amount * shares[run]) ** 2
                    right += ((sums[run] - amount) * shares[run]) ** 2
                    n_left, left_total = n_left + count, left_total + count * shares[run]
                    at = ends[run]
                if leaf_rows <= n_left <= size - leaf_rows:
                    tries -= 1
                    score = left / left_total + right / (total - left_total)
                    if best_column < 0 or score > best:
                        best, best_column, best_low, best_high = score, j, low, high
            if best_column < 0:
                nodes[node, 0], nodes[node, 1], nodes[node, 2] = -1, n_outputs, n_outputs + n_runs
                for run in range(n_runs):
                    outputs[n_outputs] = classes[rows[ends[run] - 1]]
                    values[n_outputs] = sums[run] / size
                    n_outputs += 1
                continue
            gains[best_column] += best - unsplit / total
            middle, n_right = start, 0
            first, width = np.uint8(best_low), np.uint8(best_high - best_low)
            for i in range(np.uint64(start), np.uint64(stop)):
                row = rows[i]
                inside = np.uint8(codes[best_column, row] - first) <= width
                rows[np.uint64(middle)] = spare[np.uint64(n_right)] = row
                middle, n_right = middle + int(inside), n_right + 1 - int(inside)
            for i in range(n_right):
                rows[np.uint64(middle + i)] = spare[i]
            nodes[node, 0], nodes[node, 1] = best_column, best_low
            nodes[node, 2], nodes[node, 3] = best_high, n_nodes
            stack[depth, 0], stack[depth, 1], stack[depth, 2] = n_nodes, start, middle
            stack[depth + 1, 0], stack[depth + 1, 1] = n_nodes + 1, middle
            stack[depth + 1, 2] = stop
            n_nodes, depth = n_nodes + 2, depth + 2
    return Trees(nodes[:n_nodes], roots, outputs[:n_outputs], values[:n_outputs], gains)


@kernel
def predict(trees: Trees, codes: np.ndarray, n_outputs: int) -> np.ndarray:
    """The mean over the trees of each row's leaf, as (rows, outputs)."""
    nodes, n_rows = trees.nodes, codes.shape[1]
    totals, places = np.zeros((n_rows, n_outputs)), np.empty(n_rows, np.uint32)
    waiting = np.empty(n_rows, np.uint32)
    for root in trees.roots:
        for row in range(n_rows):
            places[row], waiting[row] = root, row
        n_waiting = n_rows if nodes[root, 0] >= 0 else 0
        while n_waiting:  # All rows step down together, so that no branch has to be guessed.
            n_left = 0
            for i in range(n_waiting):
                row = waiting[i]
                node = places[row]
                code = codes[np.uint32(nodes[node, 0]), row]
                node = np.uint32(
                    nodes[node, 3] + ((code < nodes[node, 1]) | (code > nodes[node, 2]))
                )
                places[row], waiting[np.uint64(n_left)] = node, row
                n_left += nodes[node, 0] >= 0
            n_waiting = n_left
        for row in range(n_rows):
            for entry in range(nodes[places[row], 1], nodes[places[row], 2]):
                totals[row, trees.outputs[entry]] += trees.values[entry]
    return totals / len(trees.roots)
