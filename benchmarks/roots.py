"""What each allocation costs in each game, and what threads gain: `python benchmarks/roots.py`.

Targets: in chess no root is 15% slower than `uct`, and two threads give 1.7 times one.
"""

import time

from mcts_purex.bandit.rules import allocation
from mcts_purex.bandit.spending import Limits
from mcts_purex.games import load_game
from mcts_purex.search.bench import MIDDLEGAMES
from mcts_purex.search.searcher import Searcher

GAMES = {
    "chess": (MIDDLEGAMES, 10_000),
    "connect4": (["", "4453"], 20_000),
    "go": (["", "E5 C4 G4"], 1000),
    "go:size=19": ([""], 400),
    "tree:branching=100,depth=6": (["1"], 20_000),
}


def rate(searcher, positions, simulations):
    """By the wall clock; the best of three."""
    searcher.warm_up()
    times = []
    for seed in range(3):
        start = time.perf_counter()
        for text in positions:
            searcher.start(searcher.game.parse(text))
            searcher.search(Limits(simulations), seed)
        times.append(time.perf_counter() - start)
    return len(positions) * simulations / min(times)


if __name__ == "__main__":
    searchers = {spec: Searcher(load_game(spec), "uct", proving=False) for spec in GAMES}
    base = {spec: rate(searchers[spec], *GAMES[spec]) for spec in GAMES}
    print("| allocation |", " | ".join(GAMES), "|")
    print("| uct, a second |", " | ".join(f"{speed:,.0f}" for speed in base.values()), "|")
    for name in sorted(set(allocation) - {"uct"}):
        for searcher in searchers.values():
            searcher.use(f"{name}/eba")
        shares = (rate(searchers[spec], *GAMES[spec]) / base[spec] for spec in GAMES)
        print(f"| {name} |", " | ".join(f"{share:.0%}" for share in shares), "|")
    one, two = (rate(Searcher(load_game("chess"), threads=n), MIDDLEGAMES, 100_000) for n in (1, 2))
    print(f"chess on two threads: {two:,.0f} a second, {two / one:.2f} times one")
