"""Training of FS-CSH's ring-shaped self-organising map (Zhao et al. 2023, Algorithm 2).

One ring's step is too short to vectorise, so the innermost loops run across the rings of many
attributes. Only plain single-precision additions and multiplications are used, so every
processor gives the same bits.
"""

import numpy as np
from numpy.typing import NDArray

from fsrepro.jit import kernel

LANES = 16  # Rings are trained in multiples of this, so that the vector loops have no tail.

# Far below single precision on the unit circle. Keeping coordinates above it, and dropping rates
# below it, avoids subnormal numbers, which some processors handle a hundred times more slowly.
_NEGLIGIBLE = 1e-9


def ring_draws(
    n_neurons: int, n_rows: int, random: np.random.RandomState
) -> tuple[NDArray[np.float64], int]:
    """Return all of the algorithm's randomness: the first weights, and the row to start at."""
    return random.random_sample((n_neurons, 2)), int(random.randint(n_rows, dtype=np.int64))


def ring_schedule(n_neurons: int, n_passes: int, learning_rate: float) -> NDArray[np.float64]:
    """Return the learning rate η (Eq. 15) and the width σ (Eq. 13) of each pass: (n_passes, 2).

    Eq. 14 is used without its minus sign, so that σ shrinks as the paper's prose says.
    """
    progress = np.arange(1, n_passes + 1) / n_passes
    first_width = n_neurons // 2
    widths = first_width * np.exp(-1.5 * np.log(first_width) * progress)
    return np.column_stack([learning_rate * np.exp(-3 * progress), widths])


def neighbourhood(n_neurons: int, width: float | NDArray[np.float64]) -> NDArray[np.float64]:
    """Return Eq. 11 for each neuron when neuron 0 wins: (*width.shape, n_neurons)."""
    neurons = np.arange(n_neurons)
    around_the_ring = np.minimum(neurons, n_neurons - neurons)
    return np.exp(-(around_the_ring**2) / (2 * np.asarray(width)[..., None] ** 2))


def train_ring(
    points: NDArray[np.float64],
    weights: NDArray[np.float64],
    schedule: NDArray[np.float64],
    first_row: int = 0,
) -> NDArray[np.float64]:
    """Train one ring per attribute and return its weights: (..., n_neurons, 2).

    `points` is (..., n_rows, 2), and every ring starts from `weights`, (n_neurons, 2). Each row of
    `schedule` is one pass over the points, beginning at `first_row`.
    """
    n_neurons, stack = len(weights), points.reshape(-1, *points.shape[-2:])
    n_rings = len(stack) + -len(stack) % LANES
    by_axis = np.ones((2, stack.shape[1], n_rings), np.float32)
    by_axis[..., : len(stack)] = np.roll(stack.T, -first_row, axis=1)
    np.maximum(by_axis[0], _NEGLIGIBLE, out=by_axis[0])
    rings = np.repeat(weights.T[..., None], n_rings, axis=2).astype(np.float32, order="C")

    rates = schedule[:, :1] * neighbourhood(n_neurons, schedule[:, 1])
    rates[rates < _NEGLIGIBLE] = 0
    _train(*by_axis, *rings, rates.astype(np.float32, order="C"))
    return rings.T[: len(stack)].reshape(*points.shape[:-2], -1, 2).astype(np.float64, order="C")


@kernel
def _train(
    point_x: NDArray[np.float32],
    point_y: NDArray[np.float32],
    weight_x: NDArray[np.float32],
    weight_y: NDArray[np.float32],
    rates: NDArray[np.float32],
) -> None:
    """Points are (rows, rings), and weights (neurons, rings). `rates` are as if neuron 0 won."""
    n_neurons, n_rings = weight_x.shape
    least, winner = np.empty(n_rings, np.float32), np.empty(n_rings, np.int32)
    rate, twice_round = np.empty_like(weight_x), np.empty(2 * n_neurons, np.float32)
    for sweep in range(len(rates)):
        for neuron in range(2 * n_neurons):
            twice_round[neuron] = rates[sweep, neuron % n_neurons]
        for row in range(len(point_x)):
            least[:], winner[:] = np.inf, 0
            for neuron in range(n_neurons):  # Eq. 10.
                for ring in range(n_rings):
                    dx = point_x[row, ring] - weight_x[neuron, ring]
                    dy = point_y[row, ring] - weight_y[neuron, ring]
                    squared, so_far = dx * dx + dy * dy, least[ring]
                    # An `if` would become a masked store, which is very slow on some processors.
                    leader = np.int32(np.int32(neuron) & -np.int32(squared < so_far))
                    winner[ring], least[ring] = max(winner[ring], leader), min(squared, so_far)
            for ring in range(n_rings):
                start = np.uint64(n_neurons - winner[ring])
                for place in range(np.uint64(n_neurons)):
                    rate[place, ring] = twice_round[start + place]
            for neuron in range(n_neurons):  # Line 6 of Algorithm 2.
                for ring in range(n_rings):
                    x, y = weight_x[neuron, ring], weight_y[neuron, ring]
                    x += rate[neuron, ring] * (point_x[row, ring] - x)
                    y += rate[neuron, ring] * (point_y[row, ring] - y)
                    weight_x[neuron, ring], weight_y[neuron, ring] = x, y
