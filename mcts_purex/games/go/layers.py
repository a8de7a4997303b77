"""The layers of the network, in 32-bit floats.

A grid holds the channels of each cell together, in rows of `SIDE` cells, with zeros around the
board. A matrix is stored in panels of `LANES` columns, so that a product reads it in order.

Convolution is Winograd's F(3x3, 3x3), after Lavin and Gray (2016): a tile of 3x3 outputs takes 25
products for each pair of channels in place of 81, and nine tiles cover a 9x9 board.
"""

import numpy as np

from mcts_purex.compiled.bits import unsigned
from mcts_purex.compiled.floats import LANES, Floats, fma, load, maximum, splat
from mcts_purex.compiled.jit import inline
from mcts_purex.compiled.struct import Array
from mcts_purex.compiled.vectors import store

SIDE = 23  # seven tiles and a border
ROWS = 9  # of one product; as many sums as this fit the registers of AVX2
TERMS = 25
type Three = tuple[Floats, Floats, Floats]
type Five = tuple[Floats, Floats, Floats, Floats, Floats]

# Six times the filter's transform, for the points 0, 1, -1, 2 and infinity. In whole numbers it
# is exact, in whatever order NumPy adds.
_FILTER = np.array([[3, 0, 0], [-3, -3, -3], [-1, 1, -1], [1, 2, 4], [0, 0, 6]], float)


def panels(matrices: Array) -> Array:
    """Of the last two axes, which are inputs and outputs. Outputs are padded with zeros."""
    padded = np.pad(matrices, [(0, 0)] * (matrices.ndim - 1) + [(0, -matrices.shape[-1] % LANES)])
    return padded.reshape(*padded.shape[:-1], -1, LANES).swapaxes(-2, -3)


def terms(filters: Array) -> Array:
    """What `convolve` takes. The last axes of `filters` are rows, columns, inputs and outputs."""
    return np.einsum("ay,bx,...yxio->...abio", _FILTER, _FILTER, filters, optimize=True) / 36


@inline
def cell_of(row: int, column: int) -> int:
    return (row + 1) * SIDE + column + 1


@inline
def affine(source: Array, inputs: int, matrix: Array, bias: Array, target: Array, out: int) -> None:
    for panel in range(0, out, LANES):
        total = load(bias, panel)
        for i in range(inputs):
            total = fma(splat(source[i]), load(matrix, panel * inputs + i * LANES), total)
        store(target, panel, total)


@inline
def _add_three(sums: Three, source: Array, start: int, step: int, weights: Floats) -> Three:
    return (
        fma(splat(source[unsigned(start)]), weights, sums[0]),
        fma(splat(source[unsigned(start + step)]), weights, sums[1]),
        fma(splat(source[unsigned(start + 2 * step)]), weights, sums[2]),
    )


@inline
def _store_three(target: Array, start: int, step: int, sums: Three) -> None:
    for k in range(3):
        store(target, start + k * step, sums[k])


@inline
def multiply(source: Array, inputs: int, matrix: Array, target: Array, outputs: int) -> None:
    """`ROWS` rows, one after another in `source`, times a matrix."""
    for panel in range(0, outputs, LANES):
        top = middle = bottom = splat(0), splat(0), splat(0)
        for i in range(inputs):
            weights = load(matrix, panel * inputs + i * LANES)
            top = _add_three(top, source, i, inputs, weights)
            middle = _add_three(middle, source, i + 3 * inputs, inputs, weights)
            bottom = _add_three(bottom, source, i + 6 * inputs, inputs, weights)
        _store_three(target, panel, outputs, top)
        _store_three(target, panel + 3 * outputs, outputs, middle)
        _store_three(target, panel + 6 * outputs, outputs, bottom)


@inline
def _load_five(source: Array, start: int, step: int) -> Five:
    return (
        load(source, start),
        load(source, start + step),
        load(source, start + 2 * step),
        load(source, start + 3 * step),
        load(source, start + 4 * step),
    )


@inline
def _spread(line: Five, target: Array, start: int, step: int) -> None:
    """The inputs' transform, along one axis."""
    a, b, c, d, e = line
    odd = d - b
    store(target, start, fma(splat(2), a - c, odd))
    store(target, start + step, odd - (b + c))
    store(target, start + 2 * step, fma(splat(3), b - c, odd))
    store(target, start + 3 * step, odd)
    store(target, start + 4 * step, fma(splat(-2), odd, e - c))


@inline
def _gather(line: Five) -> Three:
    """The outputs' transform, along one axis."""
    a, b, c, d, e = line
    return a + d + (b + c), fma(splat(2), d, b - c), fma(splat(4), d, b + c + e)


@inline
def _open_tile(source: Array, width: int, target: Array, half: Array) -> None:
    """`source` starts at the corner of the tile's border. `half` is for the half-way result."""
    for panel in range(0, width, LANES):
        for x in range(5):
            _spread(_load_five(source, x * width + panel, SIDE * width), half, x * LANES, 5 * LANES)
        for y in range(5):
            line = _load_five(half, 5 * y * LANES, LANES)
            _spread(line, target, 5 * y * ROWS * width + panel, ROWS * width)


@inline
def _close_tile(
    source: Array, width: int, bias: Array, target: Array, half: Array, room: tuple[int, int, bool]
) -> None:
    """`room` has the rows and columns that are on the board, and whether to add to `target`."""
    rows, columns, residual = room
    for panel in range(0, width, LANES):
        for x in range(5):
            line = _load_five(source, x * ROWS * width + panel, 5 * ROWS * width)
            _store_three(half, x * LANES, 5 * LANES, _gather(line))
        for y in range(min(rows, 3)):
            sums = _gather(_load_five(half, 5 * y * LANES, LANES))
            for x in range(3):
                if x < columns:
                    place, total = (y * SIDE + x) * width + panel, sums[x] + load(bias, panel)
                    total = total + load(target, place) if residual else total
                    store(target, place, maximum(total, splat(0)))


@inline
def convolve(
    size: int,
    source: Array,
    inputs: int,
    filters: Array,
    bias: Array,
    target: Array,
    outputs: int,
    residual: bool,
    scratch: Array,
) -> None:
    """A 3x3 convolution, added to `target` if it is `residual`, and then rectified."""
    across, half = (size + 2) // 3, scratch
    opened = scratch[TERMS * LANES :]
    products = opened[TERMS * ROWS * inputs :]
    for first in range(0, across**2, ROWS):
        tiles = min(ROWS, across**2 - first)
        for k in range(tiles):
            y, x = (first + k) // across * 3, (first + k) % across * 3
            _open_tile(source[cell_of(y - 1, x - 1) * inputs :], inputs, opened[k * inputs :], half)
        for term in range(TERMS):
            rows, matrix = opened[term * ROWS * inputs :], filters[term * inputs * outputs :]
            multiply(rows, inputs, matrix, products[term * ROWS * outputs :], outputs)
        for k in range(tiles):
            y, x = (first + k) // across * 3, (first + k) % across * 3
            tile, room = target[cell_of(y, x) * outputs :], (size - y, size - x, residual)
            _close_tile(products[k * outputs :], outputs, bias, tile, half, room)


def scratch_size(width: int) -> int:
    """For `convolve`, with at most so many channels."""
    return TERMS * (LANES + 2 * ROWS * width)


@inline
def pool(size: int, grid: Array, width: int, target: Array) -> None:
    """Each channel's mean, and then each one's maximum. None is negative."""
    for panel in range(0, width, LANES):
        total = top = splat(0)
        for row in range(size):
            for column in range(size):
                channels = load(grid, cell_of(row, column) * width + panel)
                total, top = total + channels, maximum(top, channels)
        store(target, panel, fma(total, splat(1 / size**2), splat(0)))
        store(target, width + panel, top)
