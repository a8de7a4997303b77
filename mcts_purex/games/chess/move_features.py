"""What the policy sees of a move: three rows of its output table."""

import numpy as np

from mcts_purex.compiled.bits import lowest, popcount, without_lowest
from mcts_purex.compiled.jit import inline
from mcts_purex.compiled.struct import Array
from mcts_purex.games.chess.attacks import KING_STEPS, pawn_attacks
from mcts_purex.games.chess.board import BISHOP, KING, KNIGHT, PAWN, QUEEN, ROOK, Board, kind_at
from mcts_purex.games.chess.features import Observer, attacks, cheaper_than, state_of


def _possible() -> Array:
    """By kind, source and target: whether the player at the bottom can ever move so."""
    y, x = np.divmod(np.arange(64), 8)
    up, across = y - y[:, None], abs(x - x[:, None])
    moving, rank = across + abs(up) > 0, y[:, None]
    bishop, rook = moving & (across == abs(up)), moving & (across * up == 0)
    pawn = (rank > 0) & ((up == 1) & (across < 2) | (rank == 1) & (up == 2) & (across == 0))
    king = moving & ((across < 2) & (abs(up) < 2) | (rank == 0) & (up == 0))
    return np.stack([pawn, across * abs(up) == 2, bishop, rook, bishop | rook, king])


POSSIBLE = _possible()
JOURNEYS = (POSSIBLE.cumsum() - 1).astype(np.int16)  # a number for each that is possible

GOING = 0  # kind, source and target; whether it is safe there
DOING = 2 * int(POSSIBLE.sum())  # kind, victim (or promotion or castling), check, exchange
AIMING = DOING + 6 * 9 * 4 * 3  # kind, the danger it leaves, its prey, fork, pressure, safety
MOVE_ROWS = AIMING + 6 * 4 * 5 * 2 * 3 * 2
DANGERS = np.array([0, 0, 2, 1, 2, 2, 3, 3], np.int8)  # by a piece's state


@inline
def exchange_sign(observer: Observer, board: Board, move: int, kind: int, victim: int) -> int:
    target, theirs = move >> 6 & 63, (board.turn ^ 1) << 3 & 8
    # A quiet move into reach of a cheaper piece loses, with no need to play the captures out.
    hangs = observer.covered[theirs | cheaper_than(kind)] >> target & 1 & (victim == 0)
    if observer.covered[theirs | KING] >> target & 1 & ~hangs:
        return observer.exchange(board, move)
    return int(victim > 0) - hangs


@inline
def prey_of(observer: Observer, board: Board, kind: int) -> int:
    """The enemy's pieces that are loose, or dearer than this kind."""
    p, them = board.pieces, board.turn & 1 ^ 1
    dearer = p[QUEEN] * (kind < QUEEN) | p[ROOK] * (kind < ROOK)
    dearer |= (p[KNIGHT] | p[BISHOP]) * (kind == PAWN) | p[KING]
    return int(board.sides[them] & (dearer | ~observer.covered[them << 3 | KING]))


@inline
def move_rows(observer: Observer, board: Board, move: int) -> tuple[int, int, int]:
    """After `observe`."""
    p, us, flip = board.pieces, board.turn & 1, observer.flip
    source, target, promotion = move & 63, move >> 6 & 63, move >> 12 & 7
    kind, victim = kind_at(board, source), kind_at(board, target)
    sign, becomes = exchange_sign(observer, board, move, kind, victim), promotion or kind
    if promotion:
        victim = 6 if promotion == QUEEN else 7
    elif board.sides[us] >> target & 1:
        victim = 8
    if KNIGHT <= becomes < KING:
        blockers = board.sides[us] ^ 1 << source | board.sides[us ^ 1] & ~p[KING]
        hits = attacks(becomes, target, blockers)
    else:
        hits = pawn_attacks(1 << target, us) if kind == PAWN else KING_STEPS[target]

    direct = observer.checks[us << 3 | becomes] >> target & 1
    cornered = direct & (observer.escapes[us] & ~hits == 0)
    check = direct + cornered or 3 * (observer.shields[us] >> source & 1)
    prey = hits & prey_of(observer, board, becomes)
    dearest = max(4 * (prey & p[QUEEN] != 0), 3 * (prey & p[ROOK] != 0))
    dearest = max(dearest, 2 * (prey & (p[KNIGHT] | p[BISHOP]) != 0), int(prey & p[PAWN] != 0))
    pressure = min(popcount(hits & KING_STEPS[lowest(p[KING] & board.sides[us ^ 1])]), 2)
    aim = ((kind - 1) * 4 + DANGERS[state_of(observer, us, kind, source) & 7]) * 5 + dearest
    aim = (aim << 1 | (without_lowest(prey) != 0)) * 3 + pressure
    journey = JOURNEYS[((kind - 1) << 12 | (source ^ flip) << 6 | target ^ flip) & 32767]
    return (
        GOING + (journey << 1 | (sign >= 0)),
        DOING + (((kind - 1) * 9 + victim) * 4 + check) * 3 + sign + 1,
        AIMING + (aim << 1 | (sign >= 0)),
    )
