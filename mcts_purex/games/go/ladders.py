"""Reading ladders: a chain is caught if a run of ataris takes it without a ko."""

from collections.abc import Callable
from typing import Self

import numpy as np

from mcts_purex.compiled.jit import callback, inline
from mcts_purex.compiled.struct import Array, array, buffer, copy_bytes, function
from mcts_purex.games.go.board import EMPTY, SIDES, Goban, at, last_liberty
from mcts_purex.games.go.rules import breathes
from mcts_purex.games.go.tactics import GoEvaluator

MAX_PLIES, MAX_REPLIES = 160, 8
PATIENCE = 500  # moves tried for one ladder, after which the chain is taken to escape
BOARD_BYTES = Goban.changing_bytes()


class Reader(GoEvaluator):
    caught: Callable[..., int] = function(int, Self, int, int, int)
    scratch: Goban
    saved: Array = buffer(np.uint8)  # the scratch board at each ply that has a choice
    replies: Array = array(np.uint16, MAX_PLIES * MAX_REPLIES)
    patience: int


@inline
def _attacks(reader: Reader, board: Goban, replies: Array) -> int:
    """Of the two liberties in `found`, those that do not drive the chain into the open."""
    count = 0
    for k in range(2):
        atari, way_out, room = reader.found[k], reader.found[1 - k], 0
        for step in SIDES:
            room += board.colour[at(way_out + step)] == EMPTY and way_out + step != atari
        replies[count] = atari
        count += room < 3
    return count


@inline
def _defences(board: Goban, stone: int, replies: Array) -> int:
    """The extension, and the captures of neighbours."""
    replies[0], count, attacker = last_liberty(board, stone), 1, 3 - board.colour[stone]
    for _ in range(board.chains[board.head[stone]].stones):
        for step in SIDES:
            if board.colour[at(stone + step)] == attacker and count < MAX_REPLIES:
                point = replies[count] = last_liberty(board, stone + step)
                fresh = point != 0
                for k in range(count):
                    fresh &= replies[k] != point
                count += fresh
        stone = board.link[stone]
    return count


@callback
def caught(reader: Reader, stone: int, move: int, ply: int) -> int:
    """Whether a stone's chain is caught after a move on the scratch board, which is spoilt."""
    board, replies = reader.scratch, reader.replies[ply * MAX_REPLIES :]
    defended = board.turn == board.colour[stone]
    if move and (move == board.ko or not breathes(board, move, board.turn)):
        return defended
    reader.patience -= 1
    if ply == MAX_PLIES or reader.patience < 0:
        return False
    reader.play(board, move)
    liberties = reader.liberties(reader, board, stone, 0, 0)
    if defended and liberties != 2:
        return liberties == 1
    if not defended and (liberties > 1 or board.ko):
        return False
    count = _attacks(reader, board, replies) if defended else _defences(board, stone, replies)
    saved = reader.saved[ply * BOARD_BYTES :]
    if count > 1:
        copy_bytes(saved, board, BOARD_BYTES)
    for k in range(count):
        if k:
            copy_bytes(board, saved, BOARD_BYTES)
        if reader.caught(reader, stone, replies[k], ply + 1) == defended:
            return defended
    return not defended


@inline
def catches(reader: Reader, board: Goban, stone: int, move: int) -> bool:
    """Whether a move by its opponent catches a chain. For one in atari, ask about a pass."""
    scratch, reader.patience = reader.scratch, PATIENCE
    copy_bytes(scratch, board, BOARD_BYTES)
    scratch.turn, scratch.playing_out = 3 - board.colour[stone], True
    return reader.caught(reader, stone, move, 0) != 0
