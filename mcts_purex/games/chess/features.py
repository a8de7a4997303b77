"""What the networks see of a position, as rows of a weight table, when playing and training alike.

The board is turned so that the player to move is at the bottom, with the king on the left.
"""

from collections.abc import Callable
from typing import Self

import numpy as np

from mcts_purex.compiled.bits import lowest, popcount, rotate, signed, without_lowest
from mcts_purex.compiled.jit import callback, inline, keep_rolled
from mcts_purex.compiled.struct import Array, array, function
from mcts_purex.games.chess.attacks import (
    BETWEEN,
    DARK,
    KING_STEPS,
    KNIGHT_JUMPS,
    bishop_attacks,
    pawn_attacks,
    rook_attacks,
)
from mcts_purex.games.chess.board import BISHOP, KING, KNIGHT, PAWN, QUEEN, ROOK, Board, kind_at
from mcts_purex.games.chess.tactics import ChessEvaluator

# Where each kind of row starts. All are by side first, counted from the player to move.
STATES = 8  # (safe, attacked, outnumbered, attacked by a cheaper piece) x (loose, defended)
PLACED = 0  # kind, square, state
MOBILE = 2 * 6 * 64 * STATES  # kind from knight to queen, safe moves, hits beside the enemy king
NEAR = MOBILE + 2 * 4 * 16 * 3  # the same kinds, and where they stand around that king
PASSED = NEAR + 2 * 4 * 7 * 7  # a passed pawn's square, and what stops it
RACE = PASSED + 2 * 64 * 3  # its rank, and each king's distance from the square before it
ESCAPES = RACE + 2 * 6 * 8 * 8  # the squares to which the enemy king can step
SIEGE = ESCAPES + 2 * 256  # the squares beside it that are attacked
CHECKS = SIEGE + 2 * 256  # the kinds that can give check safely, and those that can at all
SHIELD = CHECKS + 2 * 256  # whose piece alone stands between that king and a check, and its kind
ARMY = SHIELD + 2 * 2 * 6  # the pieces, counted roughly
BIAS = ARMY + 2 * 3 * 3 * 2 * 2 * 3 * 2
ROWS = BIAS + 1
MAX_ROWS = 128  # more than sixteen men a side can need


def _ahead(side: int, square: int) -> int:
    ranks = range(square // 8) if side else range(square // 8 + 1, 8)
    files = (x for x in range(8) if abs(x - square % 8) <= 1)
    return signed(sum(1 << 8 * y + x for x in files for y in ranks))


def _rings() -> Array:
    """Three by three squares as a number for the outer eight, in each way of turning the board."""
    grids = (np.arange(512)[:, None] >> np.arange(9) & 1).reshape(-1, 3, 3)
    turned = np.stack([grids, grids[..., ::-1], grids[:, ::-1], grids[:, ::-1, ::-1]])
    return (turned.reshape(-1, 9) @ [1, 2, 4, 8, 0, 16, 32, 64, 128]).astype(np.uint8)


AHEAD = np.array([_ahead(side, square) for side in range(2) for square in range(64)])
RINGS = _rings()


class Observer(ChessEvaluator):
    observe: Callable[..., None] = function(None, Self, Board)
    flip: int  # what to xor a square with
    listed: int
    rows: Array = array(np.int16, MAX_ROWS)  # the first `listed`; the very first is BIAS

    # Squares, by side << 3 | kind.
    hits: Array = array(np.int64, 2 * 8)  # attacked by that kind
    covered: Array = array(np.int64, 2 * 8)  # attacked by that kind or a cheaper one
    checks: Array = array(np.int64, 2 * 8)  # from which it would give check
    # And by side.
    twice: Array = array(np.int64, 2)  # attacked at least twice
    shields: Array = array(np.int64, 2)  # that alone keep it from giving check
    escapes: Array = array(np.int64, 2)  # of the enemy king


@inline
def note(observer: Observer, row: int) -> None:
    observer.rows[observer.listed & MAX_ROWS - 1] = row
    observer.listed += 1


@inline
def cheaper_than(kind: int) -> int:
    """The dearest kind that is worth less; 0 for a pawn."""
    return PAWN if kind == BISHOP else kind - 1 & 7


@inline
def attacks(kind: int, square: int, occupied: int) -> int:
    """Of a knight, bishop, rook or queen."""
    hits = KNIGHT_JUMPS[square] if kind == KNIGHT else 0
    if kind & 1:
        hits = bishop_attacks(square, occupied)
    if kind >= ROOK:
        hits |= rook_attacks(square, occupied)
    return hits


@inline
def distance(a: int, b: int) -> int:
    return max(abs((a & 7) - (b & 7)), abs((a >> 3) - (b >> 3)))


@inline
def state_of(observer: Observer, side: int, kind: int, square: int) -> int:
    theirs = (side ^ 1) << 3 & 8
    attacked = observer.covered[theirs | KING] >> square & 1
    outnumbered = (observer.twice[side & 1 ^ 1] & ~observer.twice[side & 1]) >> square & 1
    cheaper = observer.covered[theirs | cheaper_than(kind)] >> square & 1
    defended = observer.covered[theirs ^ 8 | KING] >> square & 1
    return (attacked + outnumbered | 3 * cheaper) << 1 | defended


@inline
def note_mobility(observer: Observer, board: Board, side: int, who: int) -> None:
    """It also finds the squares that the side attacks."""
    p, own, enemy = board.pieces, board.sides[side], board.sides[side ^ 1]
    safe, king = ~own & ~pawn_attacks(p[PAWN] & enemy, side ^ 1), lowest(p[KING] & enemy)
    reach = observer.covered[side << 3 | PAWN] = pawn_attacks(p[PAWN] & own, side)
    twice, centre = 0, king ^ observer.flip
    for kind in range(KNIGHT, KING):
        pieces, together, which = p[kind] & own, 0, who << 2 | kind - KNIGHT
        while pieces:
            hits = attacks(kind, lowest(pieces), own | enemy)
            twice, reach, together = twice | reach & hits, reach | hits, together | hits
            freedom = which << 4 | min(popcount(hits & safe), 15)
            note(observer, MOBILE + 3 * freedom + min(popcount(hits & KING_STEPS[king]), 2))
            square = lowest(pieces) ^ observer.flip
            x, y = (square & 7) - (centre & 7) + 3, (square >> 3) - (centre >> 3) + 3
            note(observer, NEAR + (which * 7 + y) * 7 + x)
            observer.listed -= distance(square, centre) > 3  # taken back, to spare a branch
            pieces = without_lowest(pieces)
        observer.hits[side << 3 | kind], observer.covered[side << 3 | kind] = together, reach
    steps = KING_STEPS[lowest(p[KING] & own)]
    observer.covered[side << 3 | KING], observer.twice[side] = reach | steps, twice | reach & steps


@inline
def note_pieces(observer: Observer, board: Board, side: int, who: int) -> None:
    p, own, enemy = board.pieces, board.sides[side], board.sides[side ^ 1]
    pieces, passed = own, 0
    while pieces:
        square = lowest(pieces)
        kind = kind_at(board, square)
        place = (6 * who + kind - 1) << 6 | square ^ observer.flip
        note(observer, PLACED + place * STATES + state_of(observer, side, kind, square))
        passed |= (AHEAD[side << 6 | square] & p[PAWN] & enemy == 0) << square
        pieces = without_lowest(pieces)
    passed &= p[PAWN]
    while passed:
        square = lowest(passed)
        stop, rank = square + 8 - 16 * side & 63, (square >> 3 ^ 7 * side) - 1
        blocked = (own | enemy) >> stop & 1
        stopped = 2 if blocked else observer.covered[(side ^ 1) << 3 | KING] >> stop & 1
        note(observer, PASSED + 3 * (who << 6 | square ^ observer.flip) + stopped)
        ours, theirs = lowest(p[KING] & own), lowest(p[KING] & enemy)
        race = (6 * who + rank) << 6 | distance(ours, stop) << 3 | distance(theirs, stop)
        note(observer, RACE + race)
        passed = without_lowest(passed)
    army = (3 * who + min(popcount(p[PAWN] & own), 2)) * 3 + min(popcount(p[KNIGHT] & own), 2)
    dark = DARK if (observer.flip ^ observer.flip >> 3) & 1 else ~DARK
    army = army << 2 | (p[BISHOP] & own & dark != 0) << 1 | (p[BISHOP] & own & ~dark != 0)
    note(observer, ARMY + (3 * army + min(popcount(p[ROOK] & own), 2) << 1 | (p[QUEEN] & own != 0)))


@inline
def ring(observer: Observer, squares: int, king: int) -> int:
    near = rotate(squares & KING_STEPS[king], 9 - king & 63)
    turning = observer.flip & 1 | observer.flip >> 2 & 2
    return int(RINGS[turning << 9 | near & 7 | near >> 5 & 56 | near >> 10 & 448])


@inline
def note_attack(observer: Observer, board: Board, side: int, who: int) -> None:
    """How the side bears on the enemy king."""
    p, own, enemy, ours = board.pieces, board.sides[side], board.sides[side ^ 1], side << 3
    king, checks = lowest(p[KING] & enemy), observer.checks
    escapes = observer.escapes[side] = KING_STEPS[king] & ~enemy & ~observer.covered[ours | KING]
    note(observer, ESCAPES + (who << 8 | ring(observer, escapes, king)))
    siege = ring(observer, observer.covered[ours | KING], king)
    note(observer, SIEGE + (who << 8 | siege))
    observer.sheltered |= (without_lowest(siege) == 0) << (side ^ 1)

    checks[ours | PAWN], checks[ours | KNIGHT] = (
        pawn_attacks(1 << king, side ^ 1),
        KNIGHT_JUMPS[king],
    )
    checks[ours | BISHOP] = bishop_attacks(king, own | enemy)
    checks[ours | ROOK] = rook_attacks(king, own | enemy)
    checks[ours | QUEEN] = checks[ours | BISHOP] | checks[ours | ROOK]
    guarded = observer.covered[ours ^ 8 | QUEEN] | KING_STEPS[king] & ~observer.twice[side]
    kinds = who
    for kind in range(KNIGHT, KING):
        possible = observer.hits[ours | kind] & checks[ours | kind] & ~own
        kinds = kinds << 2 | (possible & ~guarded != 0) << 1 | (possible != 0)
    note(observer, CHECKS + kinds)

    snipers = bishop_attacks(king, 0) & (p[BISHOP] | p[QUEEN])
    snipers = own & (snipers | rook_attacks(king, 0) & (p[ROOK] | p[QUEEN]))
    observer.shields[side] = 0
    while snipers:
        between = BETWEEN[king << 6 | lowest(snipers)] & (own | enemy)
        if popcount(between) == 1:
            observer.shields[side] |= between
            whose = who << 1 | (between & own != 0)
            note(observer, SHIELD + 6 * whose + kind_at(board, lowest(between)) - 1)
        snipers = without_lowest(snipers)


@callback
def observe(observer: Observer, board: Board) -> None:
    us = board.turn & 1
    observer.flip = 56 * us ^ (7 if lowest(board.pieces[KING] & board.sides[us]) & 4 else 0)
    observer.rows[0], observer.listed, observer.sheltered = BIAS, 1, 0
    for side in range(2):
        keep_rolled()
        note_mobility(observer, board, side, side ^ us)
    for side in range(2):
        keep_rolled()
        note_pieces(observer, board, side, side ^ us)
        note_attack(observer, board, side, side ^ us)
