"""Settling dead stones once both players of Go have passed, as the KGS server does."""

import functools
from collections.abc import Sequence
from typing import Any

from mcts_purex.games.go.notation import move_name
from mcts_purex.games.go.referee import GoReferee
from mcts_purex.games.scoresheet import Played
from mcts_purex.protocols.gtp.life import dead_chains


def settle(
    referee: GoReferee, played: Played, claims: Sequence[set[str] | None], cleaned_up: bool
) -> None:
    """Take the dead stones off, or resume play at the first dispute.

    Our network speaks for a player whose claim is None. It also decides a second dispute, unless
    both players could be told to capture whatever they call dead: then the disputed stones live.
    """

    @functools.cache
    def judged() -> set[str]:
        board: Any = referee.game.parse(referee.game.extend(played.opening, *played.moves))
        return {move_name(point) for chain in dead_chains(board) for point in chain}

    first, second = (judged() if claim is None else claim & referee.stones() for claim in claims)
    if first != second and not played.resumed:
        played.resumed = len(played.moves)
        referee.resume()
    else:
        played.dead = sorted(first & second if first == second or cleaned_up else judged())
        referee.remove(played.dead)
