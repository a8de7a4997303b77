"""Positions as five words each, so that a hundred million fit in memory."""

from pathlib import Path

import numpy as np

from mcts_purex.compiled.jit import inline, kernel
from mcts_purex.compiled.struct import Array
from mcts_purex.games.chess import Chess
from mcts_purex.games.chess.attacks import BACK_RANKS
from mcts_purex.games.chess.board import BISHOP, KING, KNIGHT, PAWN, QUEEN, ROOK, Board
from mcts_purex.games.evaluator import Evaluator
from mcts_purex.training import shards

WORDS = 5
LABELS = "best", "score", "result"
MIDDLE_RANKS = 0xFFFF << 24  # where a pawn that takes en passant stands


@inline
def pack(board: Board, boards: Array, i: int) -> None:
    """All that the features and the legal moves depend on."""
    p, at = board.pieces, WORDS * i
    boards[at], boards[at + 1] = p[PAWN] | p[BISHOP] | p[QUEEN], p[KNIGHT] | p[BISHOP] | p[KING]
    boards[at + 2], boards[at + 3] = p[ROOK] | p[QUEEN] | p[KING], board.sides[0]
    boards[at + 4] = board.castling | board.passers | board.passant << 8 | board.turn << 16


@inline
def unpack(board: Board, boards: Array, i: int) -> None:
    p, at = board.pieces, WORDS * i
    ones, twos, fours, rest = boards[at], boards[at + 1], boards[at + 2], boards[at + 4]
    p[PAWN], p[KNIGHT], p[ROOK] = (
        ones & ~twos & ~fours,
        twos & ~ones & ~fours,
        fours & ~ones & ~twos,
    )
    p[BISHOP], p[QUEEN], p[KING] = ones & twos, ones & fours, twos & fours
    board.sides[0], board.sides[1] = boards[at + 3], (ones | twos | fours) ^ boards[at + 3]
    board.castling, board.passers = rest & BACK_RANKS, rest & MIDDLE_RANKS
    board.passant, board.turn, board.halfmove = rest >> 8 & 63, rest >> 16 & 1, 0


@kernel
def _replay(rules: Evaluator, board: Board, plies: Array, moves: Array, boards: Array) -> None:
    """Pack each position of the game that starts from `board`."""
    for i in range(len(plies)):
        if i:
            parent = i - 1
            while plies[parent] >= plies[i]:
                parent -= 1
            unpack(board, boards, parent)
            rules.play(board, moves[i])
        pack(board, boards, i)


def read_games(path: Path) -> dict[str, Array]:
    """A shard of `selfplay`: its `boards`, and their `best`, `score` and `result`."""
    starts, plies, moves, *labels = shards.read(path, "starts", "ply", "move", *LABELS)
    game, boards = Chess(chess960=True), np.empty(WORDS * len(plies), np.int64)
    rules = game.with_rules(Evaluator())
    firsts = np.flatnonzero(plies == 0).tolist()
    for fen, first, end in zip(starts, firsts, [*firsts[1:], len(plies)], strict=True):
        rows = slice(first, end)
        _replay(rules, game.setup(fen.decode()), plies[rows], moves[rows], boards[WORDS * first :])
    return {"boards": boards, **dict(zip(LABELS, labels, strict=True))}
