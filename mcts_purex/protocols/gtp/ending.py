"""What is left to do on a board: the moves that a person would make before passing."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from mcts_purex.games.go.board import EDGE, EMPTY, PASS, SIDES, Goban, play
from mcts_purex.protocols.gtp.life import lost_chains
from mcts_purex.protocols.gtp.outlook import either_way
from mcts_purex.protocols.gtp.seki import liberties, territories

ORIENTATIONS = 3
LIKELY, SURE = 0.4, 0.8  # degrees of ownership
HARM, WORRY, RUIN = 0.03, 0.1, 0.4  # losses of value


class Ending:
    """For the player to move."""

    def __init__(self, board: Goban) -> None:
        self.board, self.colours = board, board.colour.tolist()
        first, second = either_way(board, ORIENTATIONS)
        self.ownership = np.median([first, second, 0 * first], axis=0)  # whoever moves first
        self.lost = [stone for c in lost_chains(board, self.ownership, LIKELY) for stone in c]

    def tasks(self, moves: Sequence[int], cleanup: bool) -> Iterator[tuple[list[int], float]]:
        """Groups of `moves` in the order that a person would take them, each with the value that
        is worth giving up to play one of that group."""
        yield (disputed := self._open_moves(moves)), HARM
        if cleanup and (captures := self._capturing_moves(moves)):
            yield captures, HARM if disputed else RUIN
        elif PASS in moves:
            yield [PASS], HARM if disputed else WORRY

    def _open_moves(self, moves: Iterable[int]) -> list[int]:
        """Those on or beside a point that is still in dispute, neutral points included."""
        cleared = list(self.colours)
        for stone in self.lost:
            cleared[stone] = EMPTY
        # Walls are evidence too, though less of it the more room they leave for an invasion.
        needed = np.full(len(cleared), SURE)
        for region, _ in territories(cleared):
            needed[list(region)] = LIKELY + (1 - LIKELY) * len(region) / self.board.size**2

        def settled(point: int) -> bool:
            near = [point + step for step in (0, *SIDES) if cleared[point + step] != EDGE]
            return min(self.ownership[near] * np.sign(self.ownership[point])) >= needed[point]

        return [move for move in moves if move and not settled(move) and not self._self_atari(move)]

    def _self_atari(self, move: int) -> bool:
        """Which is all that is left in a seki."""
        if len(liberties(self.colours, [move])) > 1:
            return False
        play(after := self.board.copy(), move)
        chain = np.flatnonzero(after.head == after.head[move]).tolist()
        return after.vacant < self.board.vacant and len(liberties(after.colour.tolist(), chain)) < 2

    def _capturing_moves(self, moves: Iterable[int]) -> list[int]:
        """Those that take a liberty from the opponent's dead stones."""
        stones = [stone for stone in self.lost if self.colours[stone] != self.board.turn]
        return sorted(liberties(self.colours, stones).intersection(moves))
