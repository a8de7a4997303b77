"""The learned network: a residual tower, and a head for policy, ownership, value and score.

`training/go/student.py` defines the same in PyTorch. Its depth and width come from the weights.
"""

import functools
import math
from pathlib import Path

import numpy as np

from mcts_purex.compiled.floats import LANES, load, maximum, splat
from mcts_purex.compiled.jit import inline, kernel
from mcts_purex.compiled.struct import Array, Struct, aligned, array, buffer
from mcts_purex.compiled.vectors import store
from mcts_purex.games.go import layers
from mcts_purex.games.go.board import POINTS
from mcts_purex.games.go.features import KOMI, KOMI_UNIT, PLANES, SCALARS
from mcts_purex.games.go.layers import ROWS, SIDE, TERMS, affine, cell_of, convolve, multiply, pool

SUMMARY = 64  # units between the pooled head and the value
COUNT_SCALES = (2, 8, 32)  # points; the value sees the sum of the ownership at each of them
MAX_WIDTH = 256
SYMMETRIES = 8


class Network(Struct):
    """One thread's. All that it says is for the player to move."""

    width: int
    stem: Array = buffer(np.float32)
    stem_scalars: Array = buffer(np.float32)
    stem_scalars_bias: Array = buffer(np.float32)
    tower: Array = buffer(np.float32)
    tower_bias: Array = buffer(np.float32)
    mixes: Array = buffer(np.float32)
    head: Array = buffer(np.float32)
    head_mix: Array = buffer(np.float32)
    head_mix_bias: Array = buffer(np.float32)
    pointwise: Array = buffer(np.float32)
    pointwise_bias: Array = buffer(np.float32)
    summary: Array = buffer(np.float32)
    summary_bias: Array = buffer(np.float32)
    overall: Array = buffer(np.float32)
    overall_bias: Array = buffer(np.float32)

    size: int  # of the board that the grids last held
    cells: Array = array(np.uint16, POINTS)  # where each point is in them
    inputs: Array = array(np.float32, SIDE**2 * PLANES)
    trunk: Array = buffer(np.float32)
    hidden: Array = buffer(np.float32)
    outputs: Array = array(np.float32, SIDE**2 * LANES)
    scratch: Array = buffer(np.float32)
    pooled: Array = array(np.float32, 2 * MAX_WIDTH + SCALARS + len(COUNT_SCALES))
    units: Array = array(np.float32, MAX_WIDTH)

    logits: Array = array(np.float32, POINTS)  # by point, and then the pass
    ownership: Array = array(np.float32, POINTS)
    chance: float  # of winning
    lead: float
    deviation: float  # of the final score


@functools.cache
def _load_weights(path: Path) -> dict[str, Array]:
    weights = {}
    with np.load(path) as file:
        for name, stored in file.items():
            table = layers.terms(stored) if name in ("stem", "tower") else stored
            table = layers.panels(table[..., None, :] if name.endswith("bias") else table)
            weights[name] = aligned(table.size, np.float32)
            weights[name][:] = table.ravel()
    return weights


def load_network(path: Path) -> Network:
    weights = _load_weights(path)
    width = len(weights["head_mix_bias"])
    grids = {name: aligned(SIDE**2 * width, np.float32) for name in ("trunk", "hidden")}
    scratch = aligned(layers.scratch_size(max(width, PLANES)), np.float32)
    return Network(width=width, scratch=scratch, **grids, **weights)


@inline
def _place(net: Network, size: int, planes: Array, symmetry: int) -> None:
    if size != net.size:
        net.size = size
        for grid in (net.inputs, net.trunk, net.hidden):
            for i in range(len(grid)):
                grid[i] = 0
    for row in range(size):
        for column in range(size):
            y = size - 1 - row if symmetry & 1 else row
            x = size - 1 - column if symmetry & 2 else column
            cell = net.cells[row * size + column] = cell_of(x, y) if symmetry & 4 else cell_of(y, x)
            bits, channels = planes[row * size + column], net.inputs[cell * PLANES :]
            for plane in range(PLANES):
                channels[plane] = bits >> plane & 1


@inline
def _run_tower(net: Network, scalars: Array) -> None:
    size, width = net.size, net.width
    affine(scalars, SCALARS, net.stem_scalars, net.stem_scalars_bias, net.units, width)
    source, inputs, filters, bias, target = net.inputs, PLANES, net.stem, net.units, net.trunk
    for layer in range(-1, len(net.tower_bias) // width):  # the stem is first
        if layer >= 0:
            source, inputs, target = target, width, net.trunk if layer & 1 else net.hidden
            filters, bias = net.tower[layer * TERMS * width**2 :], net.tower_bias[layer * width :]
        if layer & 3 == 2:
            pool(size, source, width, net.pooled)
            mix = net.mixes[layer // 4 * 2 * width**2 :]
            affine(net.pooled, 2 * width, mix, bias, net.units, width)
            bias = net.units
        residual = layer > 0 and layer & 1 == 1
        convolve(size, source, inputs, filters, bias, target, width, residual, net.scratch)


@inline
def _run_head(net: Network) -> None:
    size, width = net.size, net.width
    pool(size, net.trunk, width, net.pooled)
    affine(net.pooled, 2 * width, net.head_mix, net.head_mix_bias, net.units, width)
    for row in range(size):
        for column in range(0, size, ROWS):
            cell = cell_of(row, column)
            multiply(net.trunk[cell * width :], width, net.head, net.scratch, width)
            for start in range(0, min(size - column, ROWS) * width, width):
                for panel in range(0, width, LANES):
                    total = load(net.scratch, start + panel) + load(net.units, panel)
                    store(net.hidden, cell * width + start + panel, maximum(total, splat(0)))
            outputs = net.outputs[cell * LANES :]
            multiply(net.hidden[cell * width :], width, net.pointwise, outputs, LANES)


@kernel
def forward(net: Network, size: int, planes: Array, scalars: Array, symmetry: int) -> None:
    """Evaluate what `features.encode` made, in one of the board's orientations."""
    _place(net, size, planes, symmetry)
    _run_tower(net, scalars)
    _run_head(net)
    count, seen, units = float(scalars[KOMI] * KOMI_UNIT), net.pooled, net.units
    for i in range(size**2):
        outputs = net.outputs[net.cells[i] * LANES :]
        net.logits[i] = outputs[0] + net.pointwise_bias[0]
        net.ownership[i] = math.tanh((outputs[1] + net.pointwise_bias[1]) / 2)
        count += net.ownership[i]
    pool(size, net.hidden, net.width, seen)
    inputs = 2 * net.width
    for i in range(SCALARS):
        seen[inputs], inputs = scalars[i], inputs + 1
    for scale in COUNT_SCALES:
        seen[inputs], inputs = math.tanh(count / scale), inputs + 1
    affine(seen, inputs, net.summary, net.summary_bias, units, SUMMARY)
    for i in range(SUMMARY):
        units[i] = max(units[i], 0)
    affine(units, SUMMARY, net.overall, net.overall_bias, seen, LANES)
    net.logits[size**2], net.chance = seen[0], 1 / (1 + math.exp(-seen[1]))
    net.lead, net.deviation = count + size * seen[2], max(math.expm1(seen[3]), 0)
