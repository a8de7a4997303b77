"""More chess data, far cheaper than searches: short random walks from the games' positions, in
which a teacher scores every legal move, by its network and a search of the captures."""

import math
import random
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np

from mcts_purex.compiled.jit import inline, kernel
from mcts_purex.compiled.random import below, unit
from mcts_purex.compiled.struct import Array
from mcts_purex.games.chess.board import Board
from mcts_purex.games.chess.tactics import MATE
from mcts_purex.machine import find_program
from mcts_purex.protocols.scores import CENTIPAWNS
from mcts_purex.training import shards
from mcts_purex.training.chess import nnue
from mcts_purex.training.chess.nnue import Nnue
from mcts_purex.training.chess.positions import WORDS, pack, read_games, unpack

FOLDER = "walks"  # within that of the games, with a shard for each of theirs
PER_POSITION = 4  # of the games
MAX_MOVES = 64  # the few positions with more are left out, which keeps batches narrow
TEMPERATURE, DECIDED = 40, 500  # centipawns
BLUNDER_RATE, END_RATE = 0.12, 0.2


@inline
def score_moves(net: Nnue, board: Board, boards: Array, i: int, scores: Array) -> int:
    """Returns the best score."""
    best = -(1 << 15)
    for k in range(net.count):
        net.play(board, net.moves[k])
        board.depth = 1
        scores[k] = round(-CENTIPAWNS * net.quiesce(net, board, 1, -MATE, MATE))
        best = max(best, scores[k])
        unpack(board, boards, i)
    return best


@inline
def choose(net: Nnue, scores: Array) -> int:
    """Mostly a good move, by Gumbel's trick; but a tree search also meets bad ones."""
    chosen, top = below(net, net.count), -math.inf
    for k in range(0 if unit(net) < BLUNDER_RATE else net.count):
        noisy = scores[k] - TEMPERATURE * math.log(-math.log(unit(net)))
        if noisy > top:
            chosen, top = k, noisy
    return chosen


@kernel
def _walk(net: Nnue, board: Board, starts: Array, out: tuple[Array, Array, Array]) -> None:
    (boards, counts, scores), i, filled, going = out, 0, 0, False
    while i < len(counts):
        if not going:
            unpack(board, starts, below(net, len(starts) // WORDS))
        board.halfmove, board.depth = 0, 1
        net.count = net.legal(board, net.moves)
        going = 0 < net.count <= MAX_MOVES
        if going:
            pack(board, boards, i)
            best = score_moves(net, board, boards, i, scores[filled:])
            net.play(board, net.moves[choose(net, scores[filled:])])
            counts[i], i, filled = net.count, i + 1, filled + net.count
            going = unit(net) > END_RATE * (1 if abs(best) < DECIDED else 3)


@cache
def _teacher(engine: str) -> Nnue:
    return nnue.teacher(nnue.export(engine))


def walk(engine: str, games: Path, rng: random.Random) -> dict[str, Array]:
    """`scores` has `counts` entries for each of the `boards`, in the order of its legal moves."""
    net, starts = _teacher(engine), read_games(games)["boards"]
    size, net.random = PER_POSITION * len(starts) // WORDS, rng.getrandbits(63)
    boards, counts = np.empty(WORDS * size, np.int64), np.empty(size, np.uint8)
    scores = np.empty(MAX_MOVES * size, np.int16)
    _walk(net, Board(chess960=True), starts, (boards, counts, scores))
    return {"boards": boards, "counts": counts, "scores": scores[: counts.sum()]}


def generate(folder: Path, engine: str, workers: int, progress: Callable[[float], None]) -> None:
    games, engine = shards.stored(folder, "chess"), find_program(engine)
    nnue.export(engine)  # so that the wrong engine is refused before anything is written
    settings = {"game": "walks", "engine": shards.digest(engine)}
    recipes = {
        folder / FOLDER / path.name: shards.Recipe(settings, 1, partial(walk, engine, path))
        for path in games
    }
    shards.claim(folder / FOLDER, next(iter(recipes.values())), 0, 0)
    missing = {path: recipe for path, recipe in recipes.items() if not path.exists()}
    shards.write_all(missing, 0, workers, progress)
