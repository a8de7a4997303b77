"""Choosing Go moves, and judging a finished game."""

import gc
import time
from collections.abc import Mapping

import numpy as np

from mcts_purex.bandit.budget import Budget
from mcts_purex.bandit.spending import Limits
from mcts_purex.compiled.random import derive
from mcts_purex.defaults import HASH
from mcts_purex.games.go import Go, notation, playouts
from mcts_purex.games.go.board import BLACK, EMPTY, SIDES, WHITE, Goban
from mcts_purex.games.go.rules import margin
from mcts_purex.protocols.clock import Clock, Pacer
from mcts_purex.protocols.gtp.table import Table, turn_to
from mcts_purex.search.searcher import Searcher

UNTIMED = "1s"
HOPELESS, CERTAIN = 0.04, 500  # resign under this mean, after so many simulations
SURVEY = 400  # playouts that decide which stones are dead


class Player:
    def __init__(
        self,
        strategy: str | None = None,
        budget: int | str | None = None,
        evaluator: str | None = None,
        seed: int = 0,
        threads: int = 1,
        hash_mb: int = HASH,
        resign: bool = True,
        tunables: Mapping[str, float] | None = None,
    ) -> None:
        self.budget, self.seed, self.resign = budget and Budget.parse(budget), seed, resign
        self.searcher = Searcher(
            Go(), strategy, evaluator, hash_mb=hash_mb, threads=threads, tunables=tunables
        )
        self.searcher.warm_up()
        self.table: Table | None = None  # the one that the tree belongs to
        self.known = 0  # how many of its moves the searcher has played
        gc.freeze()

    def begin(self, table: Table, colour: int) -> None:
        """Keep the tree if the game has only gone on in turn."""
        searcher, board = self.searcher, turn_to(table.board, colour)
        if table is self.table:
            for mover, point in table.plays[self.known :]:
                if getattr(searcher.position, "turn", None) != BLACK + mover:
                    break
                searcher.play(point)
        if table is not self.table or not np.array_equal(searcher.position._memory, board._memory):
            searcher.start(board)
        self.table, self.known = table, len(table.plays)
        searcher.begin(derive(self.seed, board.key, colour))

    def choose(self, table: Table, colour: int, clock: Clock | None) -> str:
        searcher, start = self.searcher, time.perf_counter()
        limits = (
            Limits.of(self.budget or Budget.parse(UNTIMED))
            if self.budget or not clock
            else Limits()
        )
        self.begin(table, colour)
        searcher.spending(clock.limits(limits, start) if clock else limits).run(Pacer(searcher))
        arm = searcher.best()
        sure = arm.proof < 0 or (searcher.root.t >= CERTAIN and arm.pulls > 1)
        if self.resign and sure and arm.mean < HOPELESS:
            return "resign"
        return arm.move

    def dead(self, board: Goban) -> list[list[int]]:
        """The chains whose points mostly end up the opponent's when the game is played out."""
        reader, kept = Go().evaluator("mogo", {}), np.zeros(len(board.colour))
        for k in range(SURVEY):
            playouts.playout(reader, end := turn_to(board, k % 2))
            owner = end.colour.copy()
            for step in SIDES:  # an empty point is then an eye
                beside = np.roll(end.colour, step)
                owner = np.where((owner == EMPTY) & np.isin(beside, (BLACK, WHITE)), beside, owner)
            kept += owner == board.colour
        return [chain for chain in chains(board) if kept[chain].mean() < SURVEY / 3]

    def score(self, board: Goban) -> str:
        dead = {point for chain in self.dead(board) for point in chain}
        record = notation.Record(board.size, board.komi)
        for point in {point for chain in chains(board) for point in chain} - dead:
            record.stones[board.colour[point] - BLACK].append(notation.move_name(point))
        lead = margin(record.goban())
        return f"{'B' if lead > 0 else 'W'}+{abs(lead):g}" if lead else "0"


def chains(board: Goban) -> list[list[int]]:
    return [np.flatnonzero(board.head == head).tolist() for head in np.unique(board.head)[1:]]
