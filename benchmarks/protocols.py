"""The engines as a GUI meets them: `python benchmarks/protocols.py COMMAND`."""

import itertools
import math
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import chess
import chess.engine
import click
import psutil

from mcts_purex import analyse, tournament
from mcts_purex.harness.tournament.report import table
from mcts_purex.machine import find_program
from mcts_purex.protocols.uci.style import LEVELS

UCI = str(Path(sys.executable).with_name("mcts-purex-uci"))
main = click.Group(help=__doc__)


class Engine:
    def __init__(self, command, **environment):
        self.start = time.perf_counter()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
        self.process = psutil.Popen(command, env=os.environ | environment, **pipes)

    def time(self, commands, reply):
        start = time.perf_counter()
        print(commands, file=self.process.stdin)
        self.last = next(line for line in self.process.stdout if line.startswith(reply))
        return time.perf_counter() - start


@main.command()
def latency():
    """Targets: uciok 0.3 s; readyok 10 s cold and 3 s warm; bestmove 20 ms after stop."""
    with tempfile.TemporaryDirectory() as cache:
        for state in ("cold", "warm"):
            engine = Engine(UCI, NUMBA_CACHE_DIR=cache)
            print(
                f"{state}: uciok {engine.time('uci', 'uciok'):.3f} s,",
                f"readyok {engine.time('isready', 'readyok'):.2f} s,",
                end=" ",
            )
            print(f"movetime 10 takes {1000 * engine.time('go movetime 10', 'bestmove'):.0f} ms")
            gtp = Engine(
                [sys.executable, "-m", "mcts_purex", "gtp", "--budget", "1"], NUMBA_CACHE_DIR=cache
            )
            print(f"{state}: first GTP move {gtp.time('genmove b', '='):.2f} s")
    stops = []
    for k in range(40):
        engine.time(f"setoption name Threads value {1 + k % 2}\ngo infinite\nisready", "readyok")
        time.sleep(0.05 + k / 1000)
        stops.append(engine.time("stop", "bestmove"))
    print(f"stop: at most {1000 * max(stops):.1f} ms in {len(stops)}")
    for seconds in (0.001, 0.01, 0.1):
        over = (
            max(analyse(budget=f"{seconds}s", seed=k)["cpu_seconds"] for k in range(10)) - seconds
        )
        print(f"a budget of {seconds} s is overshot by at most {1e6 * over:.0f} µs in 10")


@main.command()
@click.option("--minutes", default=10.0)
def memory(minutes):
    """Resident memory during `go infinite`."""
    engine = Engine(UCI)
    engine.time("go infinite\nisready", "readyok")
    start = time.perf_counter()
    for k in range(1, 11):
        while time.perf_counter() < start + 6 * minutes * k:
            engine.time("", "info")
        print(f"{engine.process.memory_info().rss >> 20} MB at {engine.last.partition(' pv')[0]}")


@main.command()
@click.argument("epd", type=click.File())
@click.option("--seconds", default=1.0, help="Of CPU time, for each position.")
def tactics(epd, seconds):
    """How many of a test suite's best moves are found."""
    cases = [chess.Board.from_epd(line) for line in epd if line.strip()]
    with chess.engine.SimpleEngine.popen_uci(UCI, timeout=60) as engine:
        engine.configure({"Budget": f"{seconds}s"})
        found = sum(
            engine.play(board, chess.engine.Limit(), game=object()).move in ops["bm"]
            for board, ops in cases
        )
    print(f"{found} of {len(cases)}")


@main.command()
@click.option("--games", default=100)
@click.option("--elo", default=2500, help="Of the opponent, Stockfish.")
def client(games, elo):
    """Whole games at 2+0.02 through python-chess's client, which raises on an illegal move."""
    endings, points, least = Counter(), [], math.inf
    with (
        chess.engine.SimpleEngine.popen_uci(UCI, timeout=60) as ours,
        chess.engine.SimpleEngine.popen_uci(find_program("stockfish")) as theirs,
    ):
        theirs.configure({"UCI_LimitStrength": True, "UCI_Elo": elo})
        ours.ping()
        for game in range(games):
            board, clocks, colour = chess.Board(), [2.0, 2.0], bool(game % 2)
            while not (board.is_game_over() or board.is_fifty_moves() or board.is_repetition()):
                limit = chess.engine.Limit(
                    white_clock=clocks[1], black_clock=clocks[0], white_inc=0.02, black_inc=0.02
                )
                start = time.perf_counter()
                move = (ours if board.turn == colour else theirs).play(board, limit, game=game).move
                left = clocks[board.turn] - (time.perf_counter() - start)
                least = min(least, left) if board.turn == colour else least
                clocks[board.turn] = max(left, 0) + 0.02
                board.push(move)
            outcome = board.outcome(claim_draw=True)
            points.append(0.5 if outcome.winner is None else float(outcome.winner == colour))
            endings[outcome.termination.name.lower()] += 1
    print(f"+{points.count(1)} ={points.count(0.5)} -{points.count(0)}, {dict(endings)}")
    print(f"our clock never fell under {1000 * least:.0f} ms")


@main.command()
@click.option("--games", default=100)
@click.option("--low", default=0, help="The first level, counted from 0.")
@click.option("--high", default=len(LEVELS) - 1, help="The last.")
def strength(games, low, high):
    """Each level of UCI_Elo against the one beneath it. The top one is rated by `ethereal.toml`."""
    for weaker, stronger in itertools.pairwise(LEVELS[low : high + 1, 0].astype(int).tolist()):
        engines = [
            {"command": UCI, "options": {"UCI_LimitStrength": True, "UCI_Elo": elo}}
            for elo in (stronger, weaker)
        ]
        # Weak players throw away any lead, so their games are played out.
        rules = {"resign": {"score": 400}, "draw": {"after": 30}} if weaker > 2000 else {}
        with tempfile.TemporaryDirectory() as out:
            (row,) = tournament(
                out=out, engines=engines, budget=int(LEVELS[-1, 1]), games=games, adjudication=rules
            )
        print(stronger, weaker, *table([row]).rows[0][2:7], flush=True)


if __name__ == "__main__":
    main()
