"""The learned evaluator: a value network and a policy network, in 16-bit integers.

Each adds up the position's rows and clips the sum to [0, 1]. The value squares that and weighs it
by an output row chosen by the number of pieces. The policy weighs it by each move's own rows.
"""

import functools
from pathlib import Path

import numpy as np

from mcts_purex.compiled.bits import popcount
from mcts_purex.compiled.jit import callback, inline
from mcts_purex.compiled.struct import Array, aligned, buffer
from mcts_purex.compiled.vectors import add, clip, dot, load, multiply
from mcts_purex.games.chess.board import Board
from mcts_purex.games.chess.features import Observer, find_checks, move_rows

WEIGHTS = Path(__file__).with_name("networks.npz")
VALUE_WIDTH, POLICY_WIDTH, BUCKETS = 256, 128, 8
# What 1.0 is in each table. With weights under MAX_WEIGHT, no sum can overflow.
INPUT_ONE, VALUE_ONE, POLICY_ONE = 255, 64, 256
MAX_WEIGHT = 1.98


class Networks(Observer):
    value_input: Array = buffer(np.int16)
    value_output: Array = buffer(np.int16)
    policy_input: Array = buffer(np.int16)
    policy_output: Array = buffer(np.int16)


@functools.cache
def load_weights(path: Path = WEIGHTS) -> dict[str, Array]:
    with np.load(path) as file:
        tables = {name: table.ravel() for name, table in file.items()}
    for name, table in tables.items():
        tables[name] = aligned(table.size, np.int16)
        tables[name][:] = table
    return tables


@inline
def bucket(board: Board) -> int:
    return (popcount(board.sides[0] | board.sides[1]) - 1) >> 2


@callback
def score(nets: Networks, board: Board) -> float:
    count, table = nets.observe(nets, board), nets.value_input
    total = load(table, nets.rows[0] * VALUE_WIDTH, VALUE_WIDTH)
    for k in range(1, count):
        total = add(total, load(table, nets.rows[k] * VALUE_WIDTH, VALUE_WIDTH))
    hidden = clip(total, INPUT_ONE)
    weights = load(nets.value_output, bucket(board) * VALUE_WIDTH, VALUE_WIDTH)
    return float(dot(multiply(hidden, weights), hidden) * (1 / (INPUT_ONE**2 * VALUE_ONE)))


@callback
def policy(nets: Networks, board: Board) -> None:
    count, table, output = nets.observe(nets, board), nets.policy_input, nets.policy_output
    total = load(table, nets.rows[0] * POLICY_WIDTH, POLICY_WIDTH)
    for k in range(1, count):
        total = add(total, load(table, nets.rows[k] * POLICY_WIDTH, POLICY_WIDTH))
    hidden = clip(total, INPUT_ONE)
    find_checks(nets, board)
    for i in range(nets.count):
        arriving, leaving, doing = move_rows(nets, board, nets.moves[i])
        weights = load(output, arriving * POLICY_WIDTH, POLICY_WIDTH)
        weights = add(weights, load(output, leaving * POLICY_WIDTH, POLICY_WIDTH))
        weights = add(weights, load(output, doing * POLICY_WIDTH, POLICY_WIDTH))
        nets.logits[i] = dot(hidden, weights) * (1 / (INPUT_ONE * POLICY_ONE))
