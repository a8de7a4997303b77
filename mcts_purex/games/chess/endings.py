"""The endings that are written down: hunting a bare king, and having too little to mate."""

import math
from pathlib import Path

from mcts_purex.compiled.bits import lowest, popcount, without_lowest
from mcts_purex.compiled.jit import callback, inline
from mcts_purex.compiled.struct import Array
from mcts_purex.games.chess.attacks import DARK, KING_STEPS
from mcts_purex.games.chess.board import BISHOP, KING, KNIGHT, PAWN, QUEEN, ROOK, Board
from mcts_purex.games.chess.tactics import WORTH, ChessEvaluator

WON = 4.0  # no evaluation passes this, unless against a bare king
TOOTHLESS = 0.05  # what is left of an advantage that cannot mate
DISTANCES = Path(__file__).with_name("bishop-and-knight.npy")  # see training/chess/retrograde.py
ILLEGAL, LONGEST = 255, 33  # in that file: the bare king is in check; the most moves to mate


@inline
def driven(board: Board, side: int, by_bishop: bool) -> float:
    """How well `side` has driven the other king towards a corner, and followed it."""
    kings = board.pieces[KING]
    king, hunted = lowest(kings & board.sides[side]), lowest(kings & ~board.sides[side])
    x, y = hunted & 7, hunted >> 3
    cornered = abs(x - 3.5) + abs(y - 3.5)
    if by_bishop:  # only its own corners will do
        cornered = abs(x + y - 7) if board.pieces[BISHOP] & DARK else abs(x - y)
    return 0.2 * cornered - 0.1 * (abs(x - (king & 7)) + abs(y - (king >> 3)))


@inline
def is_solved(board: Board) -> bool:
    """Whether the strong side has just bishop and knight, given that it can mate a bare king."""
    p = board.pieces
    return popcount(board.sides[0] | board.sides[1]) == 4 and p[BISHOP] != 0 and p[KNIGHT] != 0


@inline
def moves_to_mate(distances: Array, board: Board, side: int) -> int:
    """With bishop and knight, or 0 for a draw. No simple rule leads a search through that."""
    p, own = board.pieces, board.sides[side]
    king, hunted = lowest(p[KING] & own), lowest(p[KING] & ~own)
    flip = 0 if p[BISHOP] & DARK else 7
    flip ^= 63 * (king >> 5)
    at = ((king ^ flip) << 5 | (lowest(p[BISHOP]) ^ flip) >> 1) << 6 | lowest(p[KNIGHT]) ^ flip
    steps, longest = 1 << hunted if side == board.turn else KING_STEPS[hunted], 0
    while steps:
        moves = distances[at << 6 | lowest(steps) ^ flip]
        if not moves:
            return 0
        longest, steps = max(longest, moves * (moves != ILLEGAL)), without_lowest(steps)
    return longest


@callback
def mating_score(evaluator: ChessEvaluator, board: Board) -> float:
    """Where one side can force mate on a bare king, else 0."""
    side = 0 if without_lowest(board.sides[0]) else 1
    p = board.pieces
    pair = p[BISHOP] & DARK and p[BISHOP] & ~DARK
    heavy = p[ROOK] | p[QUEEN] or pair
    if without_lowest(board.sides[side ^ 1]) or not (heavy or (p[BISHOP] and p[KNIGHT])):
        return 0.0
    material = 0
    for kind in range(PAWN, KING):
        material += WORTH[kind] * popcount(p[kind])
    score = WON + 0.5 + 0.05 * min(material, 20) + driven(board, side, not heavy)
    if is_solved(board):
        moves = moves_to_mate(evaluator.distances, board, side)
        score = WON + 0.5 + 0.05 * (LONGEST - moves) if moves else TOOTHLESS
    return score if side == board.turn else -score


@inline
def toothless(board: Board, side: int) -> bool:
    """Whether a side has too little to force mate: a minor piece, or two knights."""
    p, force = board.pieces, board.sides[side] & ~board.pieces[KING]
    return not force & ~p[KNIGHT] & ~p[BISHOP] and popcount(force) < (2 if force & p[BISHOP] else 3)


@callback
def judge(evaluator: ChessEvaluator, board: Board) -> float:
    """The evaluator's score, unless the ending is a known one."""
    score = evaluator.mating_score(evaluator, board)
    if score:
        return score
    score = evaluator.score(evaluator, board)
    if toothless(board, board.turn & 1 ^ (score < 0)):
        score *= TOOTHLESS
    if abs(score) > WON / 2:  # bend towards WON, keeping the order
        return math.copysign(WON - WON * WON / 4 / abs(score), score)
    return score
