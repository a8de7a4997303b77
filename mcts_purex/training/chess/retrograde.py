"""Solves bishop and knight against a bare king, backwards from the mates.

A set of positions has a bitboard of the bare king's squares, for each placing of the other three.
`python -m mcts_purex.training.chess.retrograde` writes the file that the engine reads.
"""

import chess
import numpy as np

from mcts_purex.compiled.struct import Array
from mcts_purex.games.chess.endings import DISTANCES, ILLEGAL

BITS = np.array(chess.BB_SQUARES, np.uint64)
KING, KNIGHT = (np.array(t, np.uint64) for t in (chess.BB_KING_ATTACKS, chess.BB_KNIGHT_ATTACKS))
BISHOPS = list(chess.SquareSet(chess.BB_DARK_SQUARES))  # so square // 2 numbers them
NOTHING = np.uint64(0)


def _beside(squares: Array) -> Array:
    sideways = squares << 1 & ~np.uint64(chess.BB_FILE_A)
    sideways |= squares >> 1 & ~np.uint64(chess.BB_FILE_H)
    return sideways | (squares | sideways) << 8 | (squares | sideways) >> 8


def solve() -> Array:
    """Moves to mate, or 0 for a draw, with the strong side to move. By its king on the lower half
    of the board, its dark-squared bishop, its knight, and the bare king."""
    king, bishop, knight = BITS[:, None, None], BITS[BISHOPS][:, None], BITS
    men = king | bishop | knight
    rays = np.zeros_like(men)
    slides = [
        (a // 2, b, (king | knight)[:, 0] & np.uint64(chess.between(a, b)) == 0)
        for a in BISHOPS
        for b in chess.SquareSet(chess.BB_DIAG_ATTACKS[a][0])
    ]
    for a, b, clear in slides:
        rays[:, a] |= np.where(clear, BITS[b], NOTHING)
    attacked = KING[:, None, None] | KNIGHT | rays
    standing = np.where(np.bitwise_count(men) == 3, ~men & ~KING[:, None, None], NOTHING)
    won, distances = np.zeros_like(men), np.zeros((*men.shape, 64), np.uint8)
    for moves in range(1, ILLEGAL):
        lost = standing & ~_beside(~attacked & ~won) & (attacked | _beside(~attacked))
        reached = np.zeros_like(men)
        for square in chess.SQUARES:
            for target in chess.SquareSet(chess.BB_KING_ATTACKS[square]):
                reached[square] |= lost[target]
            for target in chess.SquareSet(chess.BB_KNIGHT_ATTACKS[square]):
                reached[:, :, square] |= lost[:, :, target]
        for a, b, clear in slides:
            reached[:, a] |= np.where(clear, lost[:, b // 2], NOTHING)
        if not (new := reached & standing & ~attacked & ~won).any():
            break
        won |= new
        distances[new[..., None] & BITS != 0] = moves
    distances[attacked[..., None] & BITS != 0] = ILLEGAL
    return distances[:32]


if __name__ == "__main__":
    np.save(DISTANCES, solve())
