"""Each feature through each interface, small and large: `python benchmarks/interfaces.py COMMAND`.

Targets: from 1,000 simulations up, no interface takes half as long again as the search alone; and
no command needs ten seconds before it starts its work.
"""

import itertools
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import chess
import chess.pgn
import click
from protocols import UCI, Engine

import mcts_purex
from mcts_purex.games import load_game
from mcts_purex.games.chess.notation import replay
from mcts_purex.games.go.notation import replay_commands
from mcts_purex.harness.suites import generated

COMMAND = [sys.executable, "-m", "mcts_purex"]
SEARCHES = [  # game, plies played, budget, positions
    ("chess", 30, 1000, 200),
    ("chess", 160, 1000, 100),
    ("chess", 30, 300_000, 4),
    ("connect4", 12, 1000, 300),
    ("connect4", 4, 1_000_000, 4),
    ("go", 20, 1000, 30),
    ("go:size=19", 200, 1000, 8),
    ("go", 20, 30_000, 3),
]
SEED = 77  # used for no tuning
main = click.Group(help=__doc__)


def positions(spec, plies, count):
    supply = generated(load_game(spec), SEED, (plies, plies))
    return [text for text, _ in itertools.islice(supply, count)]


def each(results):
    """Seconds for an item; the first, which pays for the start-up, does not count."""
    times = [time.perf_counter() for _ in results]
    return (times[-1] - times[0]) / (len(times) - 1)


def by_cli(spec, texts, budget):
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "positions.txt")).write_text("\n".join(texts))
        line = f"analyse --json --game {spec} --budget {budget} --positions".split()
        with subprocess.Popen([*COMMAND, *line, file], stdout=subprocess.PIPE) as process:
            return each(process.stdout)


def by_protocol(spec, texts, budget):
    if spec == "chess":
        engine, answer = Engine(UCI), "bestmove"
        orders = [f"position fen {text}\ngo nodes {budget}" for text in texts]
    else:
        engine, answer = Engine([*COMMAND, "gtp", "--budget", str(budget)]), "=1"
        setups = (replay_commands(load_game(spec), text) for text in texts)
        orders = ["\n".join([*setup, "1 genmove b"]) for setup in setups]
    seconds = each(engine.time(order, answer) for order in orders)
    engine.process.kill()
    return seconds


@main.command()
def searches():
    """Milliseconds for one search of a new position."""
    print("| game | plies | simulations | the search | Python | CLI | UCI or GTP |")
    for spec, plies, budget, count in SEARCHES:
        texts, alone = positions(spec, plies, count), []
        results = mcts_purex.analyse_all(texts, game=spec, budget=budget)
        python = each(alone.append(result["cpu_seconds"]) for result in results)
        times = [sum(alone[1:]) / len(alone[1:]), python, by_cli(spec, texts, budget)]
        times += [] if spec == "connect4" else [by_protocol(spec, texts, budget)]
        print(f"| {spec} | {plies} | {budget:,} |", " | ".join(f"{1000 * t:.3g}" for t in times))


def books(folder):
    """Of the size of the common ones. Repeats take as long to read as new openings."""
    boards = [replay(text) for text in positions("chess", 16, 100)]
    games = "".join(f"{chess.pgn.Game.from_board(board)}\n\n" for board in boards)
    Path(folder, "book.pgn").write_text(games * 350)
    Path(folder, "book.epd").write_text("".join(f"{board.fen()}\n" for board in boards) * 2000)


@main.command()
def commands():
    """Seconds for a whole command, with a warm cache."""
    many = ",".join(str(k / 1000) for k in range(1000))
    match = "tournament --engine uct --engine contend/posterior --budget 100 --games 20"
    lines = {
        "--help": "--help",
        "analyse, 1,000 simulations": "analyse --budget 1000",
        "perft, depth 7": "perft --depth 7",
        "bandit, 3 arms": "bandit --means 0.5,0.4,0.4",
        "bandit, 1,000 arms": f"bandit --means {many} --budget 10000 --trials 100",
        "study, 20 positions": "study --game connect4 --count 20 --out small",
        "study, the built-in one": "study --out large",
        "report, of that study": "report large",
        "suite, 1,000 trees": "suite --game tree:depth=5 --out trees.jsonl",
        "20 games, generated openings": f"{match} --out generated",
        "20 games, a book of 200,000 FENs": f"{match} --openings book.epd --out epd",
        "20 games, a book of 35,000 games": f"{match} --openings book.pgn --out pgn",
    }
    with tempfile.TemporaryDirectory() as folder:
        books(folder)
        for name, line in lines.items():
            start = time.perf_counter()
            subprocess.run(COMMAND + line.split(), cwd=folder, capture_output=True, check=True)
            print(f"| {name} | {time.perf_counter() - start:.1f} |", flush=True)
    forecaster, start = mcts_purex.Forecaster(20, "ucb/eba"), time.perf_counter()
    for _ in range(10**6):
        forecaster.tell(forecaster.ask(), 0.5)
    print(f"| Python, a million asks and tells | {time.perf_counter() - start:.1f} |")


if __name__ == "__main__":
    main()
