"""Which stones are dead at the end of a game.

The network knows at a glance for nearly all. Around the others, the search plays on.
"""

import functools

import numpy as np

from mcts_purex.bandit.spending import Limits
from mcts_purex.games.go import Go
from mcts_purex.games.go.board import BLACK, PASS, POINTS, Goban, play
from mcts_purex.protocols.gtp.history import SIGNS, turn_to
from mcts_purex.protocols.gtp.outlook import Ownership, levelled, look
from mcts_purex.protocols.gtp.seki import beside, liberties
from mcts_purex.search.searcher import Searcher
from mcts_purex.search.tree import MAX_DEPTH

DEAD, PLAIN = 0.3, 0.6  # the degrees of ownership at which a chain is dead, and beyond doubt
PLIES, SIMULATIONS = 12, 150  # that are played on at most, and for each of them
WEAK = 4  # liberties


def chains(board: Goban) -> list[list[int]]:
    return [np.flatnonzero(board.head == head).tolist() for head in np.unique(board.head)[1:]]


def lost_chains(board: Goban, ownership: Ownership, degree: float) -> list[list[int]]:
    return [
        chain
        for chain in chains(board)
        if ownership[chain].mean() * SIGNS[board.colour[chain[0]] - BLACK] < -degree
    ]


@functools.cache
def _searcher() -> Searcher:
    """Not a player's own, which may be a weak one. It plays for points as much as for the win."""
    return Searcher(Go(), hash_mb=1, tunables={"greed": 0.5})


def _surroundings(board: Goban, stones: set[int]) -> list[int]:
    """The points within two steps, and the liberties of the weak chains there."""
    near = beside(stones) | beside(beside(stones))
    colours = board.colour.tolist()
    rooms = [liberties(colours, chain) for chain in chains(board) if near.intersection(chain)]
    near = near.union(*(room for room in rooms if len(room) <= WEAK))
    return [point for point in near if 0 < point < POINTS]


def _best_move(board: Goban, stones: set[int]) -> int:
    searcher, level = _searcher(), levelled(board)
    level.barred[:] = level.longest_bar = MAX_DEPTH
    level.barred.reshape(2, POINTS)[:, [PASS, *_surroundings(board, stones)]] = 0
    level.passes = -1  # so that a pass is not answered by counting the dead stones
    searcher.start(level)
    searcher.search(Limits(SIMULATIONS), 0)
    return searcher.best().code


def _played_on(start: Goban, colour: int) -> Ownership:
    board, doubtful = turn_to(start, colour), chains(start)
    board.passes = 0
    for ply in range(PLIES + 1):
        ownership = look(board).ownership
        doubtful = [chain for chain in doubtful if abs(ownership[chain].mean()) < PLAIN]
        if board.passes == 2:  # neither dares to go on, as in a seki
            for chain in doubtful:
                ownership[chain] = np.take((0, *SIGNS), board.colour[chain])
        if not doubtful or board.passes == 2 or ply == PLIES:
            break
        play(board, _best_move(board, set().union(*doubtful)))
    return ownership


def final_ownership(board: Goban) -> Ownership:
    """The mean of what it comes to if Black moves first, and if White does."""
    return np.mean([_played_on(board, colour) for colour in (0, 1)], axis=0)


def dead_chains(board: Goban) -> list[list[int]]:
    return lost_chains(board, final_ownership(board), DEAD)
