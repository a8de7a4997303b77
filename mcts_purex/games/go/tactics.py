"""The little reading that playouts and priors share."""

from collections.abc import Callable
from typing import Self

import numpy as np

from mcts_purex.compiled.jit import callback, inline
from mcts_purex.compiled.struct import Array, array, buffer, function
from mcts_purex.games.evaluator import Evaluator
from mcts_purex.games.go.board import CORNERS, EDGE, EMPTY, SIDES, Goban, at, last_liberty
from mcts_purex.games.go.rules import breathes
from mcts_purex.games.go.shapes import AROUND, surroundings

MAX_OFFERS = 64


class Reader(Evaluator):
    choose: Callable[..., int] = function(int, Self, Goban)  # a playout's next move
    room: Callable[..., int] = function(int, Self, Goban, int, int)
    answer: Callable[..., None] = function(None, Self, Goban, int)
    shapes: Array = buffer(np.bool_)
    offered: int
    offers: Array = array(np.uint16, MAX_OFFERS)
    noted: int
    ataris: Array = array(np.uint16, MAX_OFFERS)  # stones that a playout has seen in atari
    found: Array = array(np.uint16, 4)  # liberties


@inline
def is_eye(board: Goban, point: int, us: int) -> bool:
    for step in SIDES:
        if not board.colour[at(point + step)] & us:  # the edge has both colours' bits
            return False
    spoilt = edge = 0
    for step in CORNERS:
        spoilt += board.colour[at(point + step)] == 3 - us
        edge |= board.colour[at(point + step)] == EDGE
    return spoilt + edge < 2


@inline
def playable(board: Goban, point: int) -> bool:
    """Playouts heed the simple ko only."""
    return (
        point != board.ko
        and breathes(board, point, board.turn)
        and not is_eye(board, point, board.turn)
    )


@inline
def add_liberties(
    reader: Reader, board: Goban, stone: int, stones: int, count: int, besides: int
) -> int:
    """Extend `found` by the liberties of `stones` stones of a chain, up to three in all."""
    found = reader.found
    for _ in range(stones):
        for step in SIDES:
            point = at(stone + step)
            if board.colour[point] == EMPTY and point != besides:
                if (count < 1 or found[0] != point) and (count < 2 or found[1] != point):
                    found[count & 3], count = point, count + 1
                    if count == 3:
                        return 3
        stone = board.link[at(stone)]
    return count


@callback
def room(reader: Reader, board: Goban, point: int, us: int) -> int:
    """The liberties, up to three, of a stone's chain, or of the one that a stone here would be
    part of. A capture counts as two."""
    if board.colour[at(point)] != EMPTY:
        chain = board.chains[board.head[at(point)]]
        return 3 if chain.touches > 8 else add_liberties(reader, board, point, chain.stones, 0, 0)
    count = 0
    captures = False
    for k in range(5):
        stone, stones = point, 1
        if k:
            stone = at(point + SIDES[k - 1])
            captures |= board.colour[stone] == 3 - us and last_liberty(board, stone) != 0
            stones = board.chains[board.head[stone]].stones if board.colour[stone] == us else 0
        count = add_liberties(reader, board, stone, stones, count, point)
        if count == 3:
            break
    return max(count, 2 * captures)


@inline
def offer(reader: Reader, board: Goban, point: int, least: int) -> None:
    """List a move if it may be played and leaves the stone at least so many liberties."""
    if (
        point != board.ko
        and reader.offered < MAX_OFFERS
        and reader.room(reader, board, point, board.turn) >= least
    ):
        reader.offers[reader.offered] = point
        reader.offered += 1


ATARI, SQUEEZE, SHAPE = range(3)


@callback
def answer(reader: Reader, board: Goban, kind: int) -> None:
    """Offer the replies of one kind to the last move.

    ATARI: take its chain, or save a neighbour by a capture or an extension. SQUEEZE: the same for
    chains with two liberties. SHAPE: make a good shape beside it.
    """
    us, last, reader.offered = board.turn, board.last, 0
    if kind == SHAPE:
        for step in AROUND:
            point = at(last + step)
            if board.colour[point] == EMPTY and reader.shapes[surroundings(board, point)]:
                offer(reader, board, point, 2)
        return
    for k in range(5):
        stone = at(last + SIDES[k - 1]) if k else last
        if k and board.colour[stone] != us:
            continue
        if kind == ATARI:
            if not last_liberty(board, stone):
                continue
            offer(reader, board, last_liberty(board, stone), 2)
        else:
            if reader.room(reader, board, stone, us) != 2:
                continue
            liberties = reader.found[0], reader.found[1]
            for point in liberties:  # an atari is worth giving only if the way out is narrow
                other = liberties[0] + liberties[1] - point
                if k or reader.room(reader, board, other, 3 - us) < 3:
                    offer(reader, board, point, 3 if k else 2)
        for _ in range(board.chains[board.head[stone]].stones if k else 0):
            for step in SIDES:
                if board.colour[at(stone + step)] == 3 - us and last_liberty(board, stone + step):
                    offer(reader, board, last_liberty(board, stone + step), 2)
            stone = board.link[stone]
