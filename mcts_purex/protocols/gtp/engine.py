"""Choosing Go moves, and searching on while the controller is silent."""

import gc
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace

from mcts_purex.bandit.budget import Budget
from mcts_purex.bandit.spending import Limits
from mcts_purex.compiled.random import derive
from mcts_purex.defaults import HASH
from mcts_purex.games.go import Go
from mcts_purex.games.go.board import BLACK, PASS, Goban
from mcts_purex.games.go.learned import chance_in
from mcts_purex.protocols.clock import Clock
from mcts_purex.protocols.gtp.analysis import LeelaReporter
from mcts_purex.protocols.gtp.ending import RUIN, Ending
from mcts_purex.protocols.gtp.history import SIGNS, History
from mcts_purex.protocols.gtp.outlook import look
from mcts_purex.protocols.gtp.request import Request
from mcts_purex.protocols.gtp.rulesets import Ruleset
from mcts_purex.protocols.session import Session
from mcts_purex.search.searcher import Arm, Searcher

UNTIMED = "1s"
HOPELESS, CERTAIN = 0.04, 200  # resign under this chance to win, after so many simulations
STONE = 15  # points that White hopes to win back on an empty board, for each handicap stone
DECIDED = 0.35  # a value so far from ½
PONDERING = 60.0  # seconds at most, in case the opponent has gone
SECOND_THOUGHTS, FEWEST = 0.15, 100  # a second search's share of the first, and its simulations


class GoEngine:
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
        rules: str | None = None,
        ponder: bool = False,
        name: str = "mcts-purex",
    ) -> None:
        self.budget, self.seed, self.resign = budget and Budget.parse(budget), seed, resign
        self.rules = Ruleset() if rules is None else Ruleset.parse(rules)  # until others are sent
        self.ponders, self.name = ponder, " ".join(name.split())
        self.session = Session(
            Searcher(Go(), strategy, evaluator, hash_mb=hash_mb, threads=threads, tunables=tunables)
        )
        self.thread: threading.Thread | None = None
        look(self.session.searcher.position, 1)  # type: ignore[arg-type]  # compiles it now
        gc.freeze()

    def begin(self, history: History, request: Request) -> list[int]:
        """Set up a search, and return the moves that it may choose from."""
        board = request.restrict(history.position(request.colour, request.cleanup))
        moves = list(self.session.game.moves(board).values())
        self._begin(history, board, moves)
        return moves

    def _begin(self, history: History, board: Goban, moves: Sequence[int]) -> None:
        self.session.follow_board(board, [point for _, point in history.plays])
        if board.longest_bar:  # an old subtree was barred at other depths
            self.session.searcher.clear()
        self.session.begin(derive(self.seed, board.key, board.turn - BLACK), moves)

    def _run(self, limits: Limits, reporter: LeelaReporter | None = None) -> None:
        if reporter:
            self.session.run(limits, reporter.feed)
            self.session.publish(reporter.feed)
        else:
            self.session.run(limits)

    def choose(
        self,
        history: History,
        request: Request,
        clock: Clock | None,
        reporter: LeelaReporter | None = None,
    ) -> str:
        searcher, start = self.session.searcher, time.perf_counter()
        limits = (
            Limits.of(self.budget or Budget.parse(UNTIMED))
            if self.budget or not clock
            else Limits()
        )
        limits = clock.limits(limits, start) if clock else limits
        deadline, agreeing = limits.deadline, request.cleanup or history.rules.removes_dead
        limits = replace(limits, deadline=start + (1 - SECOND_THOUGHTS) * (deadline - start))
        moves = self.begin(history, request)
        self._run(limits, reporter)
        best = arm = searcher.best()
        sure = best.proof < 0 or (searcher.root.t >= CERTAIN and best.pulls > 1)
        may_resign = self.resign and request.may_resign
        resigning = may_resign and sure and self._hopeless(history, request.colour, best)
        # Where every stone counts, a close game is left to the search, and so is a proven win.
        if agreeing or (abs(best.value - 0.5) > DECIDED and best.proof <= 0 and not resigning):
            arm = self._finish(history, request, moves, deadline)
        # Going on to the count costs nothing, and the search may be wrong about it.
        return "resign" if resigning and not (agreeing and arm.code == PASS) else arm.move

    def _hopeless(self, history: History, colour: int, best: Arm) -> bool:
        if best.value > 0.5:
            return False
        board, greed = history.position(colour), self.session.searcher.tunables["greed"]
        lead = SIGNS[colour] * look(board, 1).lead
        hope = STONE * history.handicap * colour * board.vacant / board.size**2
        catching_up = hope > 0 and lead > -hope
        return chance_in(best.value, lead, board.size, greed) < HOPELESS and not catching_up

    def _finish(self, history: History, request: Request, moves: list[int], deadline: float) -> Arm:
        """The search counts area, so its choice may be a pointless move or an early pass. Then the
        moves that a person would make are searched, and preferred if as good."""
        searcher, board = self.session.searcher, history.position(request.colour, request.cleanup)
        best, simulations = searcher.best(), max(int(SECOND_THOUGHTS * searcher.root.t), FEWEST)
        cleanup = request.cleanup or not history.rules.removes_dead
        ending, line = Ending(board.copy(), moves), searcher.line(best)
        for choices, price in ending.tasks(cleanup):
            if best.code in choices:
                break
            if choices == [PASS]:
                board.komi = history.komi(1 - request.colour)  # since it places no stone
                if not cleanup:
                    board.passes = -1  # so that it is not answered by counting the dead stones
            if choices:
                self._begin(history, request.restrict(board), choices)
                self._run(Limits(simulations, deadline=deadline))
                if (arm := searcher.best()).value >= best.value - price:
                    return arm
                # Once all is settled, the network counts points better than it tells who wins.
                counted = not (cleanup or ending.disputed) and arm.value > best.value - RUIN
                if counted and ending.area_after(searcher.line(arm)) >= ending.area_after(line):
                    return arm
        return best

    def analyse(self, history: History, request: Request, reporter: LeelaReporter) -> None:
        """Until `halt`."""
        self.begin(history, request)
        self._run_on(Limits(), reporter)

    def ponder(self, history: History) -> None:
        """Search the opponent's replies until `halt`. The one that comes keeps its subtree."""
        self.begin(history, Request(history.board.turn - BLACK))
        self._run_on(Limits(deadline=time.perf_counter() + PONDERING))

    def _run_on(self, limits: Limits, reporter: LeelaReporter | None = None) -> None:
        self.thread = threading.Thread(target=self._run, args=(limits, reporter), daemon=True)
        self.thread.start()

    def halt(self) -> None:
        if self.thread:
            self.session.stop()
            self.thread.join()
            self.thread = None
