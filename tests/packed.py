"""Reading the training data's packed chess positions from Python."""

from mcts_purex import kernel
from mcts_purex.games.chess.board import Board
from mcts_purex.training.chess.positions import unpack


@kernel
def _unpack(board, boards, i):
    unpack(board, boards, i)


def unpacked(boards, i):
    _unpack(board := Board(chess960=True), boards, i)
    return board
