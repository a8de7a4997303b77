"""Tunes a strategy's parameters and the search's tunables for least regret on a suite.

    python benchmarks/tune.py SUITE.jsonl "ucb:alpha=[0.01~2]/eba" --set "exploration=[0.2~1]"

`[low~high]` is a range, on a log scale if `low` is positive. Every search draws its own values,
and a quadratic is fitted to the regrets, less each position's mean. Tune on a suite of its own,
and confirm the result on another or by a match.
"""

import itertools
import re
import time
from pathlib import Path

import click
import numpy as np
from scipy.optimize import minimize

from mcts_purex.bandit.budget import Budget
from mcts_purex.bandit.spending import Limits
from mcts_purex.games import load_game
from mcts_purex.harness.suites import read_suite
from mcts_purex.search.searcher import Searcher
from mcts_purex.specs import parse_spec

RANGE = re.compile(r"\[([-\d.]+)~([-\d.]+)\]")


def fill(template: str, point: np.ndarray) -> str:
    """`point` has a coordinate from -1 to 1 for each range."""
    shares = iter((point + 1) / 2)

    def value(found: re.Match[str]) -> str:
        low, high, share = float(found[1]), float(found[2]), next(shares)
        return f"{low * (high / low) ** share if low > 0 else low + (high - low) * share:.3g}"

    return RANGE.sub(value, template)


def terms(points: np.ndarray) -> np.ndarray:
    pairs = itertools.combinations_with_replacement(points.T, 2)
    return np.column_stack([*points.T, *(a * b for a, b in pairs)])


@click.command(help=__doc__)
@click.argument("path", type=Path)
@click.argument("strategy")
@click.option("--set", "tunables", default="")
@click.option("--budget", default="1000")
@click.option("--seconds", default=60.0, help="CPU time to spend.")
def main(path: Path, strategy: str, tunables: str, budget: str, seconds: float) -> None:
    suite, template = read_suite(path), f"{strategy} {tunables}"
    game, size = load_game(suite.game), len(RANGE.findall(template))
    searcher, limits = Searcher(game, proving=False), Limits.of(Budget.parse(budget))
    starts = [game.parse(labelled.position) for labelled in suite.positions]
    rng = np.random.default_rng(0)

    def regret(k: int, point: np.ndarray) -> float:
        named, _, settings = fill(template, point).partition(" ")
        searcher.use(named)
        for name, value in (parse_spec(f":{settings}")[1] if settings else {}).items():
            owner = searcher.tree if name in searcher.tree.fields else searcher.walkers[0].evaluator
            setattr(owner, name, type(getattr(owner, name))(value))
        searcher.start(starts[k])
        searcher.search(limits, int(rng.integers(2**62)))
        values = suite.positions[k].values
        return max(values.values()) - values[searcher.best().move]

    # After a few rounds, only positions whose regret has varied can tell the settings apart.
    samples: list[list[np.ndarray]] = [[] for _ in starts]
    regret(0, np.zeros(size))
    deadline = time.thread_time() + seconds
    while time.thread_time() < deadline:
        for k, rows in enumerate(samples):
            if len(rows) < 3 or len({row[0] for row in rows}) > 1:
                point = rng.uniform(-1, 1, size)
                rows.append(np.array([regret(k, point), *terms(point[None])[0]]))
    table = np.concatenate([rows - np.mean(rows, axis=0) for rows in samples if len(rows) > 1])
    mean = np.mean([np.mean(rows, axis=0)[0] for rows in samples])
    share = np.mean([len(rows) for rows in samples]) / max(map(len, samples))
    x, y = table[:, 1:], table[:, 0]
    ridge = np.diag([1e-3] * size + [0.02] * (x.shape[1] - size)) * len(y)
    fit = np.linalg.solve(x.T @ x + ridge, x.T @ y)
    best = minimize(
        lambda p: terms(p[None])[0] @ fit + 1e-9 * p @ p, np.zeros(size), bounds=[(-1, 1)] * size
    )
    error = share * y.std() * np.sqrt(3 / len(y))
    print(
        f"{len(y)} searches, mean regret {mean:.4f}; slopes ± {error:.4f}: {np.round(share * fit[:size], 4)}"
    )
    gain = share * (best.fun - terms(rng.uniform(-1, 1, (5000, size))).mean(0) @ fit)
    print(f"best, at a fitted {mean + gain:.4f}: {fill(template, best.x)}")


if __name__ == "__main__":
    main()
