"""What the network sees: sixteen planes, as the bits of a word for each point, and a few scalars.

All is from the side of the player to move. Points run from A1 along the first row, then the second.
"""

from collections.abc import Callable
from typing import Any, Self

import numpy as np

from mcts_purex.compiled.jit import callback, inline
from mcts_purex.compiled.struct import Array, aligned, array, function
from mcts_purex.games.go import benson, ladders, tactics
from mcts_purex.games.go.board import (
    EMPTY,
    PASS,
    POINTS,
    SIDES,
    STRIDE,
    WHITE,
    Goban,
    at,
)
from mcts_purex.games.go.rules import breathes, repeats

PLANES, SCALARS = 16, 5
ON_BOARD, OURS, THEIRS = range(3)
LIBERTIES = 3  # and the next three: a chain has one, two, three or four
KO, LAST, CAUGHT, CATCHES, OUR_AREA, THEIR_AREA, SELF_ATARI, CRAMPED, THEIR_SELF_ATARI = range(
    7, 16
)
KOMI, PARITY, PASSED, PASS_WINS, SIZE = range(SCALARS)
KOMI_UNIT = 16  # points


class Encoder(ladders.Reader):
    encode: Callable[..., None] = function(None, Self, Goban)
    life: benson.Life
    planes: Array = array(np.uint16, POINTS)
    scalars: Array = array(np.float32, SCALARS)
    by_head: Array = array(np.uint16, POINTS)  # a chain's liberties, and then its planes
    area: Array = array(np.int8, POINTS)


@inline
def point_of(index: int, size: int) -> int:
    return (index // size + 1) * STRIDE + index % size + 1


@inline
def index_of(point: int, size: int) -> int:
    return (point // STRIDE - 1) * size + point % STRIDE - 1


@inline
def komi_of(board: Goban) -> float:
    """In the mover's favour. More than the board's points would change nothing."""
    most = board.size**2 + 1.0
    return max(-most, min(most, board.komi if board.turn == WHITE else -board.komi))


@inline
def _count_liberties(encoder: Encoder, board: Goban) -> None:
    for point in range(STRIDE * (board.size + 1)):
        encoder.by_head[point] = 0
    for k in range(board.vacant):
        counted = 0, 0, 0
        for step in SIDES:
            head = at(board.head[board.empties[k] + step])
            encoder.by_head[head] += head not in counted
            counted = head, counted[0], counted[1]


@inline
def _chain_planes(encoder: Encoder, board: Goban, head: int) -> int:
    """Also marks the mover's ataris that catch the chain."""
    liberties, theirs = at(encoder.by_head[head]), board.colour[head] != board.turn
    planes = 1 << OURS + theirs | (liberties <= 4) << LIBERTIES + min(liberties, 4) - 1
    if liberties == 1:
        planes |= ladders.catches(encoder, board, head, PASS) << CAUGHT
    elif liberties == 2:
        encoder.liberties(encoder, board, head, 0, 0)
        for atari in (at(encoder.found[0]), at(encoder.found[1])):
            if ladders.catches(encoder, board, head, atari):
                planes |= 1 << CAUGHT
                encoder.planes[index_of(atari, board.size)] |= theirs << CATCHES
    return planes


@inline
def _empty_planes(encoder: Encoder, board: Goban, point: int) -> int:
    us = board.turn
    return (
        (breathes(board, point, us) and repeats(board, point)) << KO
        | (not encoder.roomy(encoder, board, point, us, 2)) << SELF_ATARI
        | (not encoder.roomy(encoder, board, point, us, 3)) << CRAMPED
        | (not encoder.roomy(encoder, board, point, 3 - us, 2)) << THEIR_SELF_ATARI
    )


@callback
def encode(encoder: Encoder, board: Goban) -> None:
    size, planes, scalars = board.size, encoder.planes, encoder.scalars
    for i in range(size * size):
        planes[i] = 1 << ON_BOARD
    _count_liberties(encoder, board)
    for point in range(STRIDE, STRIDE * (size + 1)):
        if board.head[point] == point:
            encoder.by_head[point] = _chain_planes(encoder, board, point)
    benson.mark_area(encoder.life, board, encoder.area)
    komi = lead = komi_of(board)
    for row in range(size):
        for column in range(size):
            point = at((row + 1) * STRIDE + column + 1)
            ours, theirs = encoder.area[point] == board.turn, encoder.area[point] == 3 - board.turn
            bits = ours << OUR_AREA | theirs << THEIR_AREA | (point == board.last) << LAST
            if board.colour[point] == EMPTY:
                bits |= _empty_planes(encoder, board, point)
            else:
                bits |= encoder.by_head[board.head[point]]
            planes[row * size + column] |= bits
            lead += ours - theirs
    # Area scores move in twos, so half a point of komi matters only beside a possible draw.
    scalars[PARITY] = 0.5 - abs((komi - size + 0.5) % 2 - 1)
    scalars[KOMI], scalars[SIZE] = komi / KOMI_UNIT, (size - 9) / 10
    scalars[PASSED] = board.passes > 0
    scalars[PASS_WINS] = ((lead > 0) - (lead < 0)) * (board.passes > 0)


def equipment() -> dict[str, Any]:
    """The fields of an `Encoder`, besides the game's rules."""
    return {
        "encode": encode,
        "caught": ladders.caught,
        "liberties": tactics.liberties,
        "roomy": tactics.roomy,
        "life": benson.Life(),
        "scratch": Goban(),
        "saved": aligned(ladders.MAX_PLIES * ladders.BOARD_BYTES, np.uint8),
    }
