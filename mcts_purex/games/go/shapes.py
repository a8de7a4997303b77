"""3x3 shapes for playouts, after MoGo's: hane, cuts, and moves on the edge."""

import functools
import itertools

import numpy as np

from mcts_purex.compiled.jit import inline
from mcts_purex.compiled.struct import Array
from mcts_purex.games.go.board import BLACK, EDGE, EMPTY, STRIDE, WHITE, Goban, at

# Rows from top to bottom around the move. X and O are either colour, x is anything but X,
# o anything but O, # is off the board.
GOOD = (
    "XOX ... ???",
    "XO. ... ?.?",
    "XO? X.. ?.?",
    "XOO ... ?.?",
    "XO? O.? ???",
    "?X? O.O ooo",
    "X.? O.? ###",
    "?X? x.O ###",
    "?XO x.x ###",
    "?OX X.O ###",
)
BAD = ("XO? O.O ?.?",)  # a cutting stone that is taken at once
AROUND = np.array([STRIDE * dy + dx for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dx or dy])


@functools.cache
def table() -> Array:
    """Whether a move is in shape, by `surroundings`."""
    shapes = np.zeros((4,) * 8, np.bool_)
    for pictures, verdict in ((GOOD, True), (BAD, False)):
        for picture, (x, o), turns in itertools.product(
            pictures, ((BLACK, WHITE), (WHITE, BLACK)), range(4)
        ):
            meaning = {
                "X": [x],
                "O": [o],
                "x": [EMPTY, o],
                "o": [EMPTY, x],
                ".": [EMPTY],
                "#": [EDGE],
            }
            grid = np.rot90([list(row) for row in picture.split()], turns)
            for cells in (grid, grid.T):
                ring = np.delete(cells.ravel(), 4)
                shapes[np.ix_(*(meaning.get(cell, range(4)) for cell in ring))] = verdict
    return shapes.ravel()


@inline
def surroundings(board: Goban, point: int) -> int:
    code = 0
    for k in range(8):
        code = code << 2 | board.colour[at(point + AROUND[k])]
    return code & 65535
