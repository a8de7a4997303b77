"""One `go`, on its own thread: the search, its `info` lines and its `bestmove`."""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import chess
import chess.syzygy

from mcts_purex.bandit.loop import DRAWN
from mcts_purex.bandit.spending import Limits, Spending
from mcts_purex.games.chess import tablebases
from mcts_purex.protocols.clock import Pacer
from mcts_purex.protocols.scores import Score, wdl
from mcts_purex.protocols.uci.go import Go, depth_of
from mcts_purex.search.searcher import Arm, Searcher

FIRST_INFO, INFO_INTERVAL = 0.1, 1.0  # seconds
BEFORE_MATE = 20_000  # simulations of ordinary search, for a move in case there is no mate


@dataclass
class Thought:
    searcher: Searcher
    go: Go
    limits: Callable[[float], Limits]  # given the moment our clock started
    seed: int
    only: list[int]
    choose: Callable[[list[Arm]], Arm]
    say: Callable[[str], None]
    lines: int
    show_wdl: bool
    tables: tuple[chess.syzygy.Tablebase, chess.Board] | None
    start: float

    stopped: bool = False
    known: float | None = None  # the root's value, from the tables
    earlier: int = 0  # simulations before the present search
    released: threading.Event = field(default_factory=threading.Event)  # may `bestmove` be sent?

    def __post_init__(self) -> None:
        self.next_info, self.pacer = self.start + FIRST_INFO, Pacer(self.searcher)
        self.wanted = self.limits(self.start)
        if "ponder" in self.go.flags:  # time is free for now, but a handicap still holds
            self.wanted = Limits(self.wanted.simulations)
        if "infinite" not in self.go.flags and (self.wanted != Limits() or self.go.mate_plies):
            if "ponder" not in self.go.flags:
                self.released.set()
        self.thread = threading.Thread(target=self._run, daemon=True)
        self.thread.start()

    def stop(self) -> None:
        self.stopped = True
        self.released.set()

    def ponderhit(self) -> None:
        if "ponder" in self.go.flags and not self.released.is_set():
            self.wanted = self.limits(time.perf_counter())
            if "infinite" not in self.go.flags:
                self.released.set()

    def _run(self) -> None:
        line = ["0000"]
        try:
            line = self._think()
        except Exception as error:  # a user's rule can raise anything, and the GUI is waiting
            self.say(f"info string error: {type(error).__name__}: {error}")
            self.released.wait()
            line = [self.searcher.arm(int(self.searcher.root.value.argmax())).move]
        finally:
            self.say(" ponder ".join([f"bestmove {line[0]}", *line[1:2]]))

    def _think(self) -> list[str]:
        searcher, mate = self.searcher, self.go.mate_plies
        if self.tables and not mate:
            self._consult(*self.tables)
        searcher.begin(self.seed, self.only, enough=mate or 1)
        self._search(BEFORE_MATE if mate else self.wanted.simulations)
        arms = self._ranked()
        lines = [searcher.line(arm) for arm in arms[: self.lines]]
        if mate and not 0 < arms[0].proof <= mate and searcher.root.t < self.wanted.simulations:
            self.earlier = searcher.root.t
            searcher.begin(self.seed, self.only, mate=mate)
            self.next_info = math.inf  # its values are not those of the game
            self._search(self.wanted.simulations - self.earlier)
            if searcher.root.won >= 0:
                arms = [searcher.best()]
                lines = [searcher.line(arms[0])]
        self._inform(arms, lines)
        if not self.released.is_set():
            self.released.wait()
            self._inform(arms, lines)
        return lines[0]

    def _consult(self, tables: chess.syzygy.Tablebase, board: chess.Board) -> None:
        """Keep the moves that hold the best result; when winning, those that make most progress."""
        codes, verdicts = self.searcher.game.moves(self.searcher.position), {}
        for move in list(board.legal_moves):
            if self.stopped or time.perf_counter() > self.wanted.deadline:
                return
            if not self.only or codes[move.uci()] in self.only:
                try:
                    value, plies, _ = tablebases.after(tables, board, move)
                except KeyError:
                    return
                verdicts[codes[move.uci()]] = value, -plies if value == 1 else 0
        best = max(verdicts.values())
        self.known, self.only = best[0], [code for code in verdicts if verdicts[code] == best]

    def _search(self, most: int) -> None:
        wanted = self.wanted

        def capped() -> Limits:
            return replace(wanted, simulations=min(most, wanted.simulations))

        def watch(spending: Spending) -> None:
            nonlocal wanted
            if wanted is not self.wanted:  # the budget of a move starts at the ponder hit
                wanted = self.wanted
                spending.replan(
                    replace(capped(), cpu_seconds=wanted.cpu_seconds + spending.cpu_seconds)
                )
            self.pacer(spending)
            if self.stopped:
                spending.stop()
            elif (now := time.perf_counter()) > self.next_info:
                self.next_info = now + min(now - self.start, INFO_INTERVAL)
                arms = self.searcher.arms()[: self.lines]
                self._inform(arms, [self.searcher.line(arm) for arm in arms])

        self.searcher.spending(capped()).run(watch)

    def _ranked(self) -> list[Arm]:
        arms = self.searcher.arms()
        played = self.choose(arms)
        return [played, *(arm for arm in arms if arm is not played)]

    def _inform(self, arms: list[Arm], lines: list[list[str]]) -> None:
        searcher, seconds = self.searcher, time.perf_counter() - self.start
        nodes = searcher.root.t + self.earlier
        deepest = max(1, *(walker.deepest for walker in searcher.walkers))
        effort = (
            f"nodes {nodes} nps {int(nodes / max(seconds, 1e-6))} "
            f"hashfull {int(1000 * searcher.fullness)} time {int(1000 * seconds)}"
        )
        for rank, (arm, line) in enumerate(zip(arms, lines, strict=False), 1):
            if self.known is not None and not arm.proof:
                arm = arm._replace(value=self.known, proof=DRAWN if self.known == 0.5 else 0)
            odds = " wdl {} {} {}".format(*wdl(arm)) if self.show_wdl else ""
            self.say(
                f"info depth {depth_of(nodes)} seldepth {deepest} multipv {rank} "
                f"score {Score.of(arm)}{odds} {effort} pv {' '.join(line)}"
            )
