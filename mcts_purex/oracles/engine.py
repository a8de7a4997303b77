"""Any chess position, by a UCI reference engine that searches each move on its own."""

import chess
import chess.engine

from mcts_purex.errors import InputError
from mcts_purex.games.chess import notation, tablebases
from mcts_purex.games.game import Game
from mcts_purex.machine import find_program
from mcts_purex.oracles.oracle import Oracle, Unknown, logistic
from mcts_purex.protocols.scores import CENTIPAWNS

NODES = 10_000  # per move


class ReferenceEngine(Oracle):
    approximate = True

    def __init__(self, game: Game, path: str, effort: int | None) -> None:
        self.game, self.nodes, program = game, effort or NODES, find_program(path or "stockfish")
        try:
            self.engine = chess.engine.SimpleEngine.popen_uci([program])
        except (OSError, chess.engine.EngineError) as error:
            raise InputError(f"{program} does not answer as a UCI engine: {error}") from None
        self.description = (
            f"approximate, by {self.engine.id.get('name', program)} at {self.nodes:,} nodes after "
            f"each move: value = 1 / (1 + exp(-centipawns / {CENTIPAWNS})), mates 1 and 0"
        )

    def values(self, text: str) -> dict[str, float]:
        board, values = notation.replay(text, getattr(self.game, "chess960", False)), {}
        new_game = object()  # clears the engine's hash, so that labels do not depend on order
        for move in list(board.legal_moves):
            board.push(move)
            verdict = tablebases.by_rule(board)
            values[move.uci()] = 1 - (verdict.value if verdict else self._value(board, new_game))
            board.pop()
        return {move: round(value, 4) for move, value in values.items()}

    def _value(self, board: chess.Board, game: object) -> float:
        limit = chess.engine.Limit(nodes=self.nodes)
        info = self.engine.analyse(board, limit, game=game, info=chess.engine.INFO_SCORE)
        if "score" not in info:
            raise Unknown("the engine gave no score")
        centipawns = info["score"].relative.score(mate_score=100_000)
        return logistic(centipawns / CENTIPAWNS)

    def close(self) -> None:
        self.engine.close()
