"""The network as an evaluator. A reward is mostly the chance to win, and partly the lead."""

from collections.abc import Callable
from pathlib import Path
from typing import Self

import numba
import numpy as np

from mcts_purex.compiled.jit import callback, inline, kernel
from mcts_purex.compiled.struct import function
from mcts_purex.games.evaluator import Evaluator
from mcts_purex.games.go import features
from mcts_purex.games.go.board import EDGE, PASS, ZOBRIST, Goban, at
from mcts_purex.games.go.cache import Cache, empty_cache, recall, remember
from mcts_purex.games.go.network import SYMMETRIES, Network, forward, load_network
from mcts_purex.games.go.rules import repeats

WEIGHTS = Path(__file__).with_name("network.npz")
SURE = 30  # the logit of a pass that wins at once


class Learned(features.Encoder):
    forward: Callable[..., None] = function(
        None, Network, int, numba.uint16[::1], numba.float32[::1], int
    )
    consult: Callable[..., None] = function(None, Self, Goban)
    network: Network
    cache: Cache
    greed: float

    def start_afresh(self, leader: Evaluator) -> None:
        assert isinstance(leader, Learned)
        self.cache = leader.cache
        self.cache.era += 1


@kernel
def lead_reward(lead: float, size: int) -> float:
    """From 0 to 1. It flattens slowly, so that a point still counts in a lopsided game."""
    return 0.5 + 0.5 * lead / (abs(lead) + 2 * size)


def chance_in(reward: float, lead: float, size: int, greed: float) -> float:
    """The chance to win that a reward stands for, given the lead."""
    return min(max((reward - greed * lead_reward(lead, size)) / (1 - greed), 0), 1)


@kernel
def assess(evaluator: Learned, board: Goban, symmetry: int) -> None:
    """Leaves all that is known of a position in `evaluator.network`."""
    evaluator.encode(evaluator, board)
    evaluator.forward(evaluator.network, board.size, evaluator.planes, evaluator.scalars, symmetry)


@inline
def _key(board: Goban) -> int:
    """Of all that `features.encode` reads."""
    state = board.last | board.ko << 9 | board.size << 18 | board.turn << 23
    state ^= (board.passes > 0) << 25 ^ int(np.float64(board.komi).view(np.int64))
    state = (state ^ state >> 32) * 0x2545F4914F6CDD1D
    key = board.key ^ state ^ state >> 29
    for k in range(board.vacant):
        if repeats(board, at(board.empties[k])):
            key ^= ZOBRIST[at(board.empties[k]) << 2 | EDGE]
    return key


@callback
def consult(evaluator: Learned, board: Goban) -> None:
    """Fills the network's logits, and puts the reward after them. The orientation depends on the
    position, so that a line's errors partly cancel."""
    net, key, count = evaluator.network, _key(board), board.size**2 + 2
    if not recall(evaluator.cache, key, net.logits, count):
        assess(evaluator, board, key % SYMMETRIES)
        bonus = lead_reward(net.lead, board.size) - net.chance
        net.logits[count - 1] = net.chance + evaluator.greed * bonus
        remember(evaluator.cache, key, net.logits, count)


@inline
def _pass_wins(evaluator: Learned, board: Goban) -> bool:
    """The teacher takes dead stones off where our rules count them, so the network may not know."""
    return board.passes > 0 and evaluator.result(board) == 1


@callback
def value(evaluator: Learned, board: Goban) -> float:
    if _pass_wins(evaluator, board):
        return 1.0
    evaluator.consult(evaluator, board)
    return float(evaluator.network.logits[board.size**2 + 1])


@callback
def policy(evaluator: Learned, board: Goban) -> None:
    evaluator.consult(evaluator, board)
    size, logits = board.size, evaluator.network.logits
    for i in range(evaluator.count):
        if evaluator.moves[i] != PASS:
            evaluator.logits[i] = logits[features.index_of(at(evaluator.moves[i]), size)]
        else:
            evaluator.logits[i] = SURE if _pass_wins(evaluator, board) else logits[size**2]


def equip(greed: float) -> Learned:
    kernels = {"value": value, "policy": policy, "consult": consult, "forward": forward}
    parts = {"network": load_network(WEIGHTS), "cache": empty_cache(), "greed": greed}
    return Learned(**kernels, **parts, **features.equipment())
