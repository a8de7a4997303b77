"""What studies and tournaments cost beyond their searches: `python benchmarks/harness.py COMMAND`.

Rates are taken between the first and last tenth of a run, so start-up and the report, which are
shown apart, do not count.
"""

import sqlite3
import tempfile
import time
from pathlib import Path

import click
import psutil

import mcts_purex

main = click.Group(help=__doc__)


def timed(run, query, **settings):
    """Seconds for the whole run at its steady rate, the answer to `query`, and a description."""
    marks, start = [], time.perf_counter()

    def mark(share):
        family = [psutil.Process(), *psutil.Process().children()]
        marks.append((share, time.perf_counter(), sum(p.memory_info().rss for p in family) >> 20))

    with tempfile.TemporaryDirectory() as folder:
        run(out=folder, progress=mark, **settings)
        end, database = time.perf_counter(), sqlite3.connect(Path(folder, "run.sqlite"))
        (answer,) = database.execute(query).fetchone()
        database.close()
    first, last = (next((m for m in marks if m[0] >= share), marks[-1]) for share in (0.1, 0.9))
    told = f"{end - start:.0f} s in all, {end - marks[-1][1]:.1f} s of it the report; "
    told += f"{first[2]} MB early, {last[2]} MB late"
    return (last[1] - first[1]) / (last[0] - first[0]), answer, told


SEARCHING = "SELECT sum(seconds) FROM decisions"


@main.command()
def studies():
    """Targets: 70% of the search's speed at 256 simulations; two workers 1.8 times one."""
    small = {
        "game": "connect4",
        "strategies": ["uct", "ucb/eba", "uniform/eba"],
        "budgets": [256],
        "repeats": 24,
    }
    one, searching, told = timed(mcts_purex.study, SEARCHING, workers=1, **small)
    raw = mcts_purex.analyse(game="connect4", budget=50_000, proving=False)
    share = 1500 * 3 * 24 * 256 / one / (raw["simulations"] / raw["cpu_seconds"])
    print(f"one worker: {share:.0%} of one long search's speed,", end=" ")
    print(f"{searching / one:.0%} of the time in the loop; {told}")
    two, _, told = timed(mcts_purex.study, SEARCHING, workers=2, **small)
    print(f"two workers: {one / two:.2f} times one; {told}")


@main.command()
def growth():
    """As many decisions as the built-in study, and ten times that; with budgets so small that
    only the harness shows."""
    for repeats in (1, 10):
        print(
            f"{repeats} repeats:",
            timed(mcts_purex.study, SEARCHING, repeats=repeats, budgets=[1, 2, 3, 4, 5, 6])[2],
        )


THINKING = """SELECT sum(t.value) / 1e3
FROM pairs, json_each(games) g, json_each(g.value, '$.milliseconds') t"""


@main.command()
def tournaments():
    """Targets: the harness takes under 10% at 1,000 simulations; 100,000 games in flat memory."""
    players = ["uct", "ucb:alpha=0.1/eba"]
    seconds, thinking, told = timed(
        mcts_purex.tournament, THINKING, engines=players, games=300, workers=1
    )
    print(
        f"chess: {300 / seconds:.1f} games a second, {1 - thinking / seconds:.1%} in the harness;",
        told,
    )
    many = {"game": "connect4", "engines": players, "games": 100_000, "budget": 20}
    print("100,000 games of Connect Four:", timed(mcts_purex.tournament, THINKING, **many)[2])


if __name__ == "__main__":
    main()
