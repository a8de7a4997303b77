"""Connect Four, solved by Markus Thill's BitBully."""

from mcts_purex.errors import InputError
from mcts_purex.games.game import Game
from mcts_purex.oracles.oracle import Oracle


class BitBully(Oracle):
    description = "exact, by the BitBully solver: win 1, draw ½, loss 0"

    def __init__(self, game: Game, path: str, effort: int | None) -> None:
        try:
            import bitbully
        except ImportError:
            raise InputError(
                "labelling Connect Four needs: pip install 'mcts-purex[connect4]'"
            ) from None
        self.game, self.board, self.solver = game, bitbully.Board, bitbully.BitBully()

    def values(self, text: str) -> dict[str, float]:
        scores = self.solver.score_all_moves(self.board([int(name) - 1 for name in text]))
        return {str(column + 1): (score > 0) + (score == 0) / 2 for column, score in scores.items()}
