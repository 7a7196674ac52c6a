"""Training of FS-CSH's ring-shaped self-organising map (Zhao et al. 2023, Algorithm 2).

A training step is too short for the compiler to vectorise, so its two halves are spelt out as
vector instructions with one lane per neuron. Several attributes are trained in turn to keep the
processor busy while each waits for its winner. Only plain single-precision additions and
multiplications are used, so every processor gives the same bits.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numpy.typing import NDArray

from fsrepro.jit import kernel

# Untyped, because callers leave out an intrinsic's first argument.
intrinsic: Any = extending.intrinsic

_LANES = 32
_INT, _LONG = ir.IntType(32), ir.IntType(64)
_FLOATS, _INTS = ir.VectorType(ir.FloatType(), _LANES), ir.VectorType(_INT, _LANES)
_CACHE_LINE = 64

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
    n_neurons = len(weights)
    n_vectors = -(-n_neurons // _LANES)
    by_row = np.roll(points.reshape(-1, *points.shape[-2:]).swapaxes(0, 1), -first_row, axis=0)
    by_row = by_row.astype(np.float32, order="C")
    np.maximum(by_row[..., 0], _NEGLIGIBLE, out=by_row[..., 0])

    # Spare lanes hold NaN, which never wins.
    padded = np.full((n_vectors * _LANES, 2), np.nan)
    padded[:n_neurons] = weights
    rings = _aligned_empty((by_row.shape[1], n_vectors, 2, _LANES))
    rings[:] = padded.reshape(n_vectors, _LANES, 2).swapaxes(1, 2)

    rates = schedule[:, :1] * neighbourhood(n_neurons, schedule[:, 1])
    rates[rates < _NEGLIGIBLE] = 0
    # Unrolled past a full turn, the rates around any winner are one contiguous slice.
    unrolled = rates[:, np.arange(n_neurons + len(padded)) % n_neurons]

    _train(by_row, rings, unrolled.astype(np.float32, order="C"), n_neurons)
    trained = rings.swapaxes(2, 3).reshape(*points.shape[:-2], len(padded), 2)
    return trained[..., :n_neurons, :].astype(np.float64)


def _aligned_empty(shape: tuple[int, ...]) -> NDArray[np.float32]:
    """Allocate on a cache line, so that no vector straddles two."""
    size = int(np.prod(shape))
    spare = np.empty(size + _CACHE_LINE, np.float32)
    start = -spare.ctypes.data % _CACHE_LINE // spare.itemsize
    return spare[start : start + size].reshape(shape)


def _vector_at(context: Any, builder: Any, array_type: Any, array: Any, offset: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [offset]), _FLOATS.as_pointer())


def _broadcast(builder: Any, scalar: Any) -> Any:
    empty = ir.VectorType(scalar.type, _LANES)(ir.Undefined)
    first = builder.insert_element(empty, scalar, _INT(0))
    return builder.shuffle_vector(first, first, _INTS(None))


def _offsets(context: Any, builder: Any, signature: Any, args: Any) -> list[tuple[Any, Any, Any]]:
    """Emit, for each axis, a vector of weights' address, its value, and point − weights."""
    first = _vector_at(context, builder, signature.args[0], args[0], args[1])
    axes = []
    for axis in range(2):
        address = builder.gep(first, [_INT(axis)])
        weights = builder.load(address, align=4)
        axes.append((address, weights, builder.fsub(_broadcast(builder, args[2 + axis]), weights)))
    return axes


@intrinsic
def _compete(_: Any, rings: Any, at: Any, x: Any, y: Any) -> Any:
    """Eq. 10 for one vector of neurons: the least squared distance's bits, and its first lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        dx, dy = (offset for *_, offset in _offsets(context, builder, signature, args))
        # As unsigned integers, non-negative floats keep their order and NaN comes last.
        bits = builder.bitcast(builder.fadd(builder.fmul(dx, dx), builder.fmul(dy, dy)), _INTS)
        minimum = builder.module.declare_intrinsic(
            f"llvm.vector.reduce.umin.v{_LANES}i32", (), ir.FunctionType(_INT, [_INTS])
        )
        least = builder.call(minimum, [bits])
        winners = builder.icmp_unsigned("==", bits, _broadcast(builder, least))
        lane = builder.cttz(builder.bitcast(winners, ir.IntType(_LANES)), ir.IntType(1)(1))
        results = [builder.zext(least, _LONG), builder.zext(lane, _LONG)]
        return context.make_tuple(builder, signature.return_type, results)

    return types.UniTuple(types.int64, 2)(rings, types.int64, x, y), emit


@intrinsic
def _adapt(_: Any, rings: Any, at: Any, x: Any, y: Any, rates: Any, rates_at: Any) -> Any:
    """Line 6 of Algorithm 2 for one vector of neurons: weights += rates · (point − weights)."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = _vector_at(context, builder, signature.args[4], args[4], args[5])
        rate = builder.load(address, align=4)
        for address, weights, offset in _offsets(context, builder, signature, args):
            builder.store(builder.fadd(weights, builder.fmul(rate, offset)), address, align=4)

    return types.void(rings, types.int64, x, y, rates, types.int64), emit


@kernel
def _train(
    points: NDArray[np.float32],
    rings: NDArray[np.float32],
    rates: NDArray[np.float32],
    n_neurons: int,
) -> None:
    n_rings, n_vectors = rings.shape[:2]
    stride = 2 * _LANES
    winners = np.empty(n_rings, np.int64)
    least = np.empty(n_rings, np.int64)
    for sweep in range(len(rates)):
        for row in range(len(points)):
            for vector in range(n_vectors):
                for ring in range(n_rings):
                    x, y = points[row, ring, 0], points[row, ring, 1]
                    distance, lane = _compete(rings, (ring * n_vectors + vector) * stride, x, y)
                    if vector == 0 or distance < least[ring]:
                        least[ring], winners[ring] = distance, vector * _LANES + lane
            for vector in range(n_vectors):
                unturned = sweep * rates.shape[1] + n_neurons + vector * _LANES
                for ring in range(n_rings):
                    x, y = points[row, ring, 0], points[row, ring, 1]
                    at = (ring * n_vectors + vector) * stride
                    _adapt(rings, at, x, y, rates, unturned - winners[ring])
