"""How the network expects a position to end: who will own each point, and who will lead."""

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mcts_purex.games.go import Go, learned
from mcts_purex.games.go.board import BLACK, EDGE, Goban
from mcts_purex.games.go.network import SYMMETRIES
from mcts_purex.protocols.gtp.history import SIGNS, turn_to

type Ownership = NDArray[np.float64]  # like `board.colour`: 1 is Black's, -1 White's


class Outlook(NamedTuple):
    """Under area scoring."""

    ownership: Ownership
    lead: float  # Black's, less `board.komi`
    deviation: float  # of the final score


@functools.cache
def _evaluator() -> learned.Learned:
    """Not a player's own, which may be another kind."""
    return Go().evaluator("network", {"greed": 0})


def look(board: Goban, orientations: int = SYMMETRIES) -> Outlook:
    """An average over the board's orientations, as if nobody had passed. One thread at a time."""
    (board := board.copy()).passes = 0
    evaluator, sign, points = _evaluator(), SIGNS[board.turn - BLACK], board.colour != EDGE
    net, ownership, lead, deviation = evaluator.network, np.zeros(len(points)), 0.0, 0.0
    for symmetry in range(orientations):
        learned.assess(evaluator, board, symmetry)
        ownership[points] += net.ownership[: board.size**2]
        lead, deviation = lead + net.lead, deviation + net.deviation
    share = 1 / orientations
    return Outlook(sign * share * ownership, sign * share * lead, share * deviation)


def levelled(board: Goban) -> Goban:
    """A copy whose komi makes the game close, so that both players mind every point."""
    (level := board.copy()).komi += round(look(board, 1).lead)
    return level


def either_way(board: Goban, orientations: int = SYMMETRIES) -> list[Ownership]:
    """The ownership if Black moves first, and if White does."""
    return [look(levelled(turn_to(board, colour)), orientations).ownership for colour in (0, 1)]
