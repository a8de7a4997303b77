"""Exact values in any game, by alpha-beta search to its end. For small or late positions."""

from collections.abc import Callable
from typing import Self

import numpy as np

from mcts_purex.compiled.jit import callback, kernel
from mcts_purex.compiled.struct import Array, Struct, buffer, copy_bytes, function
from mcts_purex.games.evaluator import MAX_MOVES, Evaluator, Position
from mcts_purex.games.game import Game
from mcts_purex.oracles import benson
from mcts_purex.oracles.oracle import Oracle, Unknown

NODES = 30_000_000  # per position
MAX_PLIES, LIST = 256, MAX_MOVES + 1


class Proof(Struct):
    rules: Evaluator
    position: Position
    size: int
    search: Callable[..., float] = function(float, Self, int, float, float)
    decided: Callable[..., float] = function(float, Evaluator, Position)  # a sure result, or -1
    horizon: int
    beyond: float  # what a line that reaches the horizon is worth to the root's player
    cut: int  # whether one did
    nodes_left: int
    saved: Array = buffer(np.uint8)
    lists: Array = buffer(np.uint16)
    merit: Array = buffer(np.int64)  # by player and move: how often it has refuted


@callback
def _undecided(rules: Evaluator, position: Position) -> float:
    return -1.0


@callback
def _search(proof: Proof, ply: int, alpha: float, beta: float) -> float:
    rules, position, moves = proof.rules, proof.position, proof.lists[ply * LIST :]
    position.depth = 1
    count, best, merit = rules.legal(position, moves), 0.0, proof.merit[(ply & 1) << 16 :]
    proof.nodes_left -= 1
    if not count:
        return rules.result(position)
    sure = proof.decided(rules, position)
    if sure >= 0:
        return sure
    if ply >= proof.horizon or proof.nodes_left < 0:
        proof.cut = 1
        return 1 - proof.beyond if ply & 1 else proof.beyond
    copy_bytes(proof.saved[ply * proof.size :], position, proof.size)
    for i in range(count):
        for j in range(i + 1, count):
            if merit[moves[j]] > merit[moves[i]]:
                moves[i], moves[j] = moves[j], moves[i]
        rules.play(position, moves[i])
        best = max(best, 1 - proof.search(proof, ply + 1, 1 - beta, 1 - max(alpha, best)))
        if best >= beta:
            merit[moves[i]] += (proof.horizon - ply) ** 2
            break
        copy_bytes(position, proof.saved[ply * proof.size :], proof.size)
    return best


@kernel
def _bound(proof: Proof, horizon: int, beyond: float) -> float:
    proof.horizon, proof.beyond, proof.cut = horizon, beyond, 0
    return 1 - proof.search(proof, 1, 0.0, 1.0)


class Solver(Oracle):
    """Deepens until the value is the same whoever is given the unfinished lines. No position is
    remembered, so rules that depend on history, such as superko, are followed exactly."""

    def __init__(self, game: Game, path: str, effort: int | None) -> None:
        self.game, self.nodes, size = game, effort or NODES, game.start().nbytes
        self.description = f"exact, by minimax to the end of the game{game.ruleset}"
        self.proof = Proof(
            rules=game.with_rules(benson.Life() if game.name == "go" else Evaluator()),
            decided=benson.decided if game.name == "go" else _undecided,
            size=size,
            search=_search,
            saved=np.zeros(size * (MAX_PLIES + 1), np.uint8),
            lists=np.zeros(LIST * (MAX_PLIES + 1), np.uint16),
            merit=np.zeros(2 << 16, np.int64),
        )

    def values(self, text: str) -> dict[str, float]:
        position, self.proof.nodes_left = self.game.parse(text), self.nodes
        self.proof.merit.fill(0)
        return {
            name: self._value(position, move) for name, move in self.game.moves(position).items()
        }

    def _value(self, position: Position, move: int) -> float:
        for horizon in range(2, MAX_PLIES):
            bounds = []
            for beyond in (0.0, 1.0):
                self.proof.position = position.copy()
                self.game.rules.play(self.proof.position, move)
                bounds.append(_bound(self.proof, horizon, beyond))
                if self.proof.nodes_left < 0:
                    raise Unknown(f"not solved in {self.nodes:,} nodes")
                if not self.proof.cut or bounds[-1] == 1 - beyond:
                    return bounds[-1]
            if bounds[0] == bounds[1]:
                return bounds[0]
        raise Unknown(f"not solved in {MAX_PLIES} plies")
