"""A Go position, and putting a stone on it.

A point is `row * STRIDE + column`, counted from 1, whatever the board's size. A chain keeps its
pseudo-liberties (one for each touch of an empty point) as a count, a sum and a sum of squares,
which is enough to know when they are all one point, and which.
"""

import numpy as np

from mcts_purex.compiled.jit import inline, kernel
from mcts_purex.compiled.struct import Array, array
from mcts_purex.games.evaluator import Position

MAX_SIZE, STRIDE = 19, 21
POINTS = STRIDE * STRIDE
PASS = 0
EMPTY, BLACK, WHITE, EDGE = range(4)
SIDES = (-STRIDE, -1, 1, STRIDE)
CORNERS = (-STRIDE - 1, -STRIDE + 1, STRIDE - 1, STRIDE + 1)
HISTORY = 1024  # the latest positions, against which superko is checked
RING = 2 * HISTORY  # so that a line of the search never overwrites what its root still needs

ZOBRIST = np.random.default_rng(1).integers(-(2**63), 2**63, 4 * 512)
CHAIN = np.dtype(
    [("touches", np.int16), ("stones", np.int16), ("sum", np.int32), ("squares", np.int32)],
    align=True,
)


class Goban(Position):
    size: int
    komi: float
    turn: int  # BLACK or WHITE
    passes: int
    last: int
    ko: int  # a point that may not be retaken at once, or PASS
    key: int
    vacant: int
    recorded: int
    playing_out: int  # a playout heeds only the simple ko, and records nothing
    colour: Array = array(np.int8, 512)  # all that `at` can give, so reading past the edge is safe
    head: Array = array(np.uint16, POINTS)  # the point that stands for a stone's chain
    link: Array = array(np.uint16, POINTS)  # to the next stone, in a ring
    chains: Array = array(CHAIN, POINTS)  # by head
    empties: Array = array(np.uint16, POINTS)  # the first `vacant` of them
    places: Array = array(np.uint16, POINTS)  # of each in `empties`
    filter: Array = array(np.int64, 64)  # a bit for each position so far; spares most searches
    history: Array = array(np.int64, RING)
    # A search leaves a move out until it is so many plies deep: Black's by point, and then White's.
    barred: Array = array(np.uint8, 2 * POINTS)
    longest_bar: int

    @classmethod
    def changing_bytes(cls) -> int:
        return cls.fields["history"].offset


def empty_board(size: int, komi: float) -> Goban:
    points = [row * STRIDE + column for row in range(1, size + 1) for column in range(1, size + 1)]
    board = Goban(size=size, komi=komi, turn=BLACK, vacant=len(points), colour=EDGE)
    board.colour[points], board.empties[: len(points)] = EMPTY, points
    board.places[points] = range(len(points))
    return board


@inline
def at(point: int) -> int:
    """As an index that Numba knows not to be negative."""
    return point & 511


@inline
def last_liberty(board: Goban, stone: int) -> int:
    """The only liberty of a stone's chain, or PASS if it has more."""
    chain = board.chains[board.head[at(stone)]]
    if chain.touches > 4 or chain.touches * chain.squares != chain.sum * chain.sum:
        return PASS
    return chain.sum // chain.touches


@inline
def touch(board: Goban, stone: int, point: int, change: int) -> None:
    """Empty points and the edge have head 0, whose record absorbs this without a branch."""
    chain = board.chains[board.head[at(stone)]]
    chain.touches += change
    chain.sum += change * point
    chain.squares += change * point * point


@inline
def merge(board: Goban, a: int, b: int) -> None:
    if board.chains[a].stones < board.chains[b].stones:
        a, b = b, a
    large, small, stone = board.chains[a], board.chains[b], b
    large.touches += small.touches
    large.stones += small.stones
    large.sum += small.sum
    large.squares += small.squares
    for _ in range(small.stones):
        board.head[stone] = a
        stone = board.link[stone]
    board.link[a], board.link[b] = board.link[b], board.link[a]


@inline
def remove(board: Goban, stone: int) -> int:
    """Take a stone's chain off the board; return its size."""
    count = board.chains[board.head[stone]].stones
    for _ in range(count):
        board.key ^= ZOBRIST[at(stone) << 2 | board.colour[stone] & 3]
        board.colour[stone], board.head[stone] = EMPTY, 0
        board.places[stone], board.empties[at(board.vacant)] = board.vacant, stone
        board.vacant += 1
        for step in SIDES:
            touch(board, stone + step, stone, 1)
        stone = board.link[stone]
    return count


@kernel
def play(board: Goban, move: int) -> None:
    us, point = board.turn, at(move)
    if not board.playing_out:
        board.history[board.recorded & RING - 1] = board.key
        board.filter[board.key >> 6 & 63] |= 1 << (board.key & 63)
        board.recorded += 1
    board.turn, board.last, board.ko = 3 - us, point, PASS
    board.passes = 0 if point else board.passes + 1
    if not point:
        return
    board.vacant -= 1
    moved = board.empties[board.places[point]] = board.empties[at(board.vacant)]
    board.places[moved] = board.places[point]
    board.key ^= ZOBRIST[point << 2 | us & 3]
    board.colour[point], board.head[point], board.link[point] = us, point, point
    chain = board.chains[point]
    chain.stones, chain.touches, chain.sum, chain.squares = 1, 0, 0, 0
    for step in SIDES:
        touch(board, point, point + step, board.colour[at(point + step)] == EMPTY)
        touch(board, point + step, point, -1)
    captured = taken = 0
    for step in SIDES:
        near = at(point + step)
        if board.colour[near] == us:
            if board.head[near] != board.head[point]:
                merge(board, board.head[near], board.head[point])
        elif board.colour[near] == 3 - us and not board.chains[board.head[near]].touches:
            captured, taken = captured + remove(board, near), near
    if captured == 1 and board.link[point] == point and chain.touches == 1:
        board.ko = taken
