"""Referees keep their own board, apart from the players': python-chess, sgfmill, or the rules."""

import contextlib
from typing import Any, NamedTuple

import chess
import chess.syzygy
import sgfmill.common

from mcts_purex.errors import InputError
from mcts_purex.games.chess import notation, tablebases
from mcts_purex.games.game import Game


class Ending(NamedTuple):
    reward: float  # of the player to move
    reason: str
    termination: str = "normal"  # as PGN's tag has it


class Referee:
    """For a game with no library of its own."""

    colour: int  # to move; 0 starts a game

    def __init__(self, game: Game, opening: str) -> None:
        self.game, self.position = game, game.parse(opening)
        self.colour, self.moves = len(game.split(opening)[1]) % 2, game.moves(self.position)

    def play(self, name: str) -> str:
        """Returns the move's usual name, or raises `InputError` if it is illegal."""
        if name not in self.moves:
            raise InputError(name)
        self.game.rules.play(self.position, self.moves[name])
        self.colour, self.moves = self.colour ^ 1, self.game.moves(self.position)
        return name

    def ending(self) -> Ending | None:
        return (
            None if self.moves else Ending(self.game.rules.result(self.position), "end of the game")
        )


class ChessReferee(Referee):
    def __init__(self, game: Game, opening: str, tables: chess.syzygy.Tablebase | None) -> None:
        self.board, self.tables = notation.replay(opening, getattr(game, "chess960", False)), tables
        self.colour = int(self.board.turn == chess.BLACK)

    def play(self, name: str) -> str:
        try:
            move = self.board.parse_uci(name)
        except ValueError:
            move = chess.Move.null()
        if not move:
            raise InputError(name)
        name = self.board.uci(move)
        self.board.push(move)
        self.colour ^= 1
        return name

    def ending(self) -> Ending | None:
        if verdict := tablebases.by_rule(self.board):
            return Ending(verdict.value, verdict.reason)
        if self.tables and self.board.piece_count() <= 7:
            with contextlib.suppress(KeyError):
                verdict = tablebases.probe(self.tables, self.board)
                return Ending(verdict.value, verdict.reason, "adjudication")
        return None


class GoReferee(Referee):
    def __init__(self, game: Game, opening: str) -> None:
        from mcts_purex.games.go.notation import Record

        record = Record.read(game, opening)
        self.board, self.komi, self.colour, self.passes = (
            record.sgfmill_board(),
            record.komi,
            record.turn,
            0,
        )
        self.seen = {self._stones(self.board)}
        for name in record.names:
            self.play(name)

    @staticmethod
    def _stones(board: Any) -> tuple[tuple[str | None, ...], ...]:
        return tuple(map(tuple, board.board))

    def play(self, name: str) -> str:
        try:
            if point := sgfmill.common.move_from_vertex(name, self.board.side):
                (board := self.board.copy()).play(*point, "bw"[self.colour])
                if not board.get(*point) or self._stones(board) in self.seen:
                    raise ValueError("suicide or superko")
                self.board = board
                self.seen.add(self._stones(board))
        except ValueError:
            raise InputError(name) from None
        self.colour, self.passes = self.colour ^ 1, 0 if point else self.passes + 1
        return name

    def ending(self) -> Ending | None:
        if self.passes < 2:
            return None
        lead = self.board.area_score() - self.komi
        black = (lead > 0) + (lead == 0) / 2
        return Ending(
            1 - black if self.colour else black,
            f"{'B' if lead > 0 else 'W'}+{abs(lead):g}" if lead else "jigo",
        )


def appoint(game: Game, opening: str, tables: chess.syzygy.Tablebase | None = None) -> Referee:
    if game.name == "chess":
        return ChessReferee(game, opening, tables)
    return (GoReferee if game.name == "go" else Referee)(game, opening)
