"""Any position of any game, by a far longer search of every move."""

from mcts_purex.bandit.spending import Limits
from mcts_purex.compiled.random import derive
from mcts_purex.games.game import Game
from mcts_purex.oracles.oracle import Oracle
from mcts_purex.search.searcher import Searcher

SIMULATIONS = 10_000  # per move


class LongSearch(Oracle):
    approximate = True

    def __init__(self, game: Game, path: str, effort: int | None) -> None:
        self.game, self.limits = game, Limits(effort or SIMULATIONS)
        self.searcher = Searcher(game, "uct")
        self.description = (
            f"approximate, by this program's uct with the {self.searcher.evaluator} evaluator: "
            f"the best reply's value after {self.limits.simulations:,} simulations under each move"
        )

    def values(self, text: str) -> dict[str, float]:
        searcher, position, values = self.searcher, self.game.parse(text), {}
        for name, move in self.game.moves(position).items():
            searcher.start(position)
            searcher.play(move)
            searcher.position.depth = 1  # draws that could be claimed now count
            reply = (
                self.game.rules.result(searcher.position)
                if not self.game.moves(searcher.position)
                else None
            )
            if reply is None:
                searcher.search(self.limits, derive("reference", text, name))
                reply = searcher.best().value
            values[name] = round(1 - reply, 4)
        return values
