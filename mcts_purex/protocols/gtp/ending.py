"""What is left to do on a board: the moves that a person would make before passing."""

from collections.abc import Iterator, Sequence

import numpy as np

from mcts_purex.games.go import notation
from mcts_purex.games.go.board import BLACK, EDGE, EMPTY, PASS, SIDES, Goban, play
from mcts_purex.protocols.gtp.history import SIGNS
from mcts_purex.protocols.gtp.life import chains, lost_chains
from mcts_purex.protocols.gtp.outlook import either_way, look
from mcts_purex.protocols.gtp.seki import liberties, territories

ORIENTATIONS = 3
LIKELY, SURE = 0.4, 0.8  # degrees of ownership
FORESIGHT = 6  # plies of a line, beyond which its moves are little searched
HARM, WORRY, RUIN = 0.03, 0.1, 0.4  # losses of value


class Ending:
    """For the player to move."""

    def __init__(self, board: Goban, moves: Sequence[int]) -> None:
        self.board, self.moves, self.colours = board, moves, board.colour.tolist()
        first, second = either_way(board, ORIENTATIONS)
        self.ownership = np.median([first, second, 0 * first], axis=0)  # whoever moves first
        self.lost = [stone for c in lost_chains(board, self.ownership, LIKELY) for stone in c]
        self.disputed = self._open_moves()

    def tasks(self, cleanup: bool) -> Iterator[tuple[list[int], float]]:
        """Groups of moves in the order that a person would take them, each with the value that
        is worth giving up to play one of that group."""
        yield self.disputed, HARM
        if cleanup and (captures := self._capturing_moves()):
            yield captures, HARM if self.disputed else RUIN
        elif PASS in self.moves:
            yield [PASS], HARM if self.disputed else WORRY

    def area_after(self, line: Sequence[str]) -> int:
        """The mover's lead in points, by their likelier owners some way along a line."""
        board, sign = self.board.copy(), SIGNS[self.board.turn - BLACK]
        for name in line[:FORESIGHT]:
            play(board, notation.point(name, board.size))
        return int(sign * np.sign(look(board, ORIENTATIONS).ownership).sum())

    def _open_moves(self) -> list[int]:
        """Those on or beside a point that is still in dispute, neutral points included, and those
        that a living chain in atari needs."""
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

        living = (chain for chain in chains(self.board) if chain[0] not in self.lost)
        rooms = (liberties(self.colours, chain) for chain in living)
        ataris = {min(room) for room in rooms if len(room) == 1}
        unsettled = (move for move in self.moves if move and (move in ataris or not settled(move)))
        return [move for move in unsettled if not self._self_atari(move)]

    def _self_atari(self, move: int) -> bool:
        """Which is all that is left in a seki."""
        if len(liberties(self.colours, [move])) > 1:
            return False
        play(after := self.board.copy(), move)
        chain = np.flatnonzero(after.head == after.head[move]).tolist()
        return after.vacant < self.board.vacant and len(liberties(after.colour.tolist(), chain)) < 2

    def _capturing_moves(self) -> list[int]:
        """Those that take a liberty from the opponent's dead stones."""
        stones = [stone for stone in self.lost if self.colours[stone] != self.board.turn]
        return sorted(liberties(self.colours, stones).intersection(self.moves))
