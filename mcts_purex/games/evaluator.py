"""What the compiled search knows of a game: a position, three rules and an evaluator."""

from collections.abc import Callable
from typing import Self

import numba
import numpy as np

from mcts_purex.compiled.jit import callback
from mcts_purex.compiled.random import below
from mcts_purex.compiled.struct import Array, Struct, array, function

MAX_MOVES = 511  # in one position; a move is any number below 65,536
MAX_TRAIL = 1024
MAX_PLAYOUT = 100_000  # plies; a game that can go on for ever is then called a draw


class Position(Struct):
    """A game adds its state. The search copies it whole at the start of each simulation."""

    depth: int  # plies below the search's root, kept by the search


class Evaluator(Struct):
    """One thread's rules and judgement. Rewards lie in [0, 1], for the player to move."""

    # Lists the legal moves and returns their number, which is 0 if and only if the game is over.
    legal: Callable[..., int] = function(int, Position, numba.uint16[::1])
    play: Callable[..., None] = function(None, Position, int)  # players alternate
    result: Callable[..., float] = function(float, Position)  # after `legal` has returned 0

    # Both are called with the legal moves in `moves[:count]`.
    value: Callable[..., float] = function(float, Self, Position)  # may play on in the position
    policy: Callable[..., None] = function(None, Self, Position)  # fills `logits`
    has_policy: int

    random: int
    count: int
    moves: Array = array(np.uint16, MAX_MOVES + 1)
    logits: Array = array(np.float32, MAX_MOVES + 1)
    length: int
    trail: Array = array(np.uint16, MAX_TRAIL)  # the first `length` moves of a playout, for RAVE


@callback
def playout(evaluator: Evaluator, position: Position) -> float:
    """Uniformly random moves to the end of the game."""
    position.depth = 1
    moves, count = evaluator.moves, evaluator.count
    for ply in range(MAX_PLAYOUT):
        if not count:
            evaluator.length = min(ply, MAX_TRAIL)
            reward = evaluator.result(position)
            return 1 - reward if ply & 1 else reward
        move = evaluator.trail[min(ply, MAX_TRAIL - 1)] = moves[below(evaluator, count)]
        evaluator.play(position, move)
        count = evaluator.legal(position, moves)
    return 0.5
