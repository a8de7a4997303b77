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


def levelled(board: Goban) -> Goban:
    """A copy in which nobody has passed, and whose komi makes the game close. Then both players
    mind every point, and the network is at its most exact."""
    (level := board.copy()).passes = 0
    learned.assess(evaluator := _evaluator(), level, 0)
    level.komi += round(SIGNS[board.turn - BLACK] * evaluator.network.lead)
    return level


def look(board: Goban, orientations: int = SYMMETRIES) -> Outlook:
    """An average over the board's orientations, as if the game were close. One thread at a time."""
    level, sign, points = levelled(board), SIGNS[board.turn - BLACK], board.colour != EDGE
    evaluator, share = _evaluator(), 1 / orientations
    net, ownership, lead, deviation = evaluator.network, np.zeros(len(points)), 0.0, 0.0
    for symmetry in range(orientations):
        learned.assess(evaluator, level, symmetry)
        ownership[points] += net.ownership[: board.size**2]
        lead, deviation = lead + net.lead, deviation + net.deviation
    lead = sign * share * lead + level.komi - board.komi
    return Outlook(sign * share * ownership, lead, share * deviation)


def either_way(board: Goban, orientations: int = SYMMETRIES) -> list[Ownership]:
    """The ownership if Black moves first, and if White does."""
    return [look(turn_to(board, colour), orientations).ownership for colour in (0, 1)]
