"""Shards of games, replayed into positions that can be read in any order."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mcts_purex.compiled.jit import kernel
from mcts_purex.compiled.struct import Array, copy_bytes
from mcts_purex.errors import InputError
from mcts_purex.games.chess import Chess
from mcts_purex.games.chess.board import STATE, Board
from mcts_purex.games.evaluator import Evaluator

PACKED = Board.fields["halfmove"].offset  # all that the features and the legal moves depend on
HELD_OUT = 0.005


@dataclass(frozen=True)
class Dataset:
    boards: Array  # (positions, PACKED) bytes
    best: Array
    score: Array

    def split(self) -> tuple["Dataset", "Dataset"]:
        """The last games are held out."""
        cut = int(len(self.best) * (1 - HELD_OUT))
        parts = (np.split(column, [cut]) for column in (self.boards, self.best, self.score))
        training, held_out = (Dataset(*columns) for columns in zip(*parts, strict=True))
        return training, held_out


@kernel
def _replay(rules: Evaluator, start: Board, board: Board, plies: Array, boards: Array) -> None:
    for i in range(len(plies)):
        if plies[i].first:
            copy_bytes(board, start, STATE)
        copy_bytes(boards[i], board, PACKED)
        rules.play(board, plies[i].played)


def load(folder: Path) -> Dataset:
    shards = sorted(folder.glob("*.npy"))
    if not shards:
        raise InputError(f"{folder} holds no training shards")
    plies, game = np.concatenate([np.load(shard) for shard in shards]), Chess(chess960=True)
    boards = np.empty((len(plies), PACKED), np.uint8)
    _replay(game.with_rules(Evaluator()), game.setup(game.start_text), Board(), plies, boards)
    return Dataset(boards, plies["best"].copy(), plies["score"].copy())
