"""Many games on one size of board, which all move at once so that a network sees them together."""

import numpy as np

from mcts_purex.compiled.jit import kernel
from mcts_purex.compiled.struct import Array, copy_bytes
from mcts_purex.games.go import features
from mcts_purex.games.go.board import PASS, WHITE, Goban, play
from mcts_purex.games.go.ladders import BOARD_BYTES
from mcts_purex.games.go.rules import legal
from mcts_purex.training.go.teacher import HISTORY

NO_MOVE = -1


@kernel
def _advance(
    encoder: features.Encoder,
    board: Goban,
    boards: Array,
    moves: Array,
    komi: Array,
    planes: Array,
    scalars: Array,
    allowed: Array,
) -> None:
    for game in range(len(boards)):
        copy_bytes(board, boards[game], boards.shape[1])
        size, move, board.komi = board.size, moves[game, 0], komi[game]
        if move != NO_MOVE:
            encoder.play(board, features.point_of(move, size) if move < size**2 else PASS)
            copy_bytes(boards[game], board, boards.shape[1])
        encoder.encode(encoder, board)
        for i in range(size**2):
            for age in range(planes.shape[1] - 1, -1, -1):
                older = age > 0 and move != NO_MOVE
                planes[game, age, i] = planes[game, age - 1, i] if older else encoder.planes[i]
            allowed[game, i] = False
        for i in range(features.SCALARS):
            scalars[game, i] = encoder.scalars[i]
        for k in range(1, encoder.legal(board, encoder.moves)):  # the pass is first
            allowed[game, features.index_of(encoder.moves[k], size)] = True


class Lockstep:
    """A move is a point's index, or the next number for a pass. Histories are newest first."""

    def __init__(self, size: int, games: int) -> None:
        self.size, self.longest = size, 3 * size**2
        self.encoder = features.Encoder(play=play, legal=legal, **features.equipment())
        self.boards = np.zeros((games, BOARD_BYTES + 8 * self.longest), np.uint8)
        self.moves = np.full((games, HISTORY), NO_MOVE)
        self.komi, self.plies = np.zeros(games), np.zeros(games, int)
        self.white = np.zeros(games, bool)  # is to move
        self.planes = np.zeros((games, 3, size**2), np.int16)
        self.scalars = np.zeros((games, features.SCALARS), np.float32)
        self.legal = np.ones((games, size**2 + 1), bool)

    def begin(self, game: int, board: Goban) -> None:
        self.boards[game] = board._memory[: self.boards.shape[1]]
        self.moves[game], self.plies[game] = NO_MOVE, 0
        self.komi[game], self.white[game] = board.komi, board.turn == WHITE

    def choose(self, moves: Array) -> Array:
        """Returns the games that these moves end, which must be begun again."""
        self.moves = np.column_stack([moves, self.moves[:, :-1]])
        self.plies, self.white = self.plies + 1, ~self.white
        passed = (self.moves[:, :2] == self.size**2).all(1)
        return np.flatnonzero(passed | (self.plies == self.longest))

    def advance(self) -> None:
        """Make the chosen moves, and fill `planes`, `scalars` and `legal`."""
        games = self.boards, self.moves, self.komi
        _advance(self.encoder, Goban(), *games, self.planes, self.scalars, self.legal)
