"""Where uniform/eba overtakes ucb/eba, by exact computation: `python benchmarks/overtaking.py`.

Errors there are too rare to sample, so this carries the whole distribution of UCB's state from pull
to pull, with ties split evenly. States less likely than PRUNED are dropped, which can only lower
UCB's regret; the probability dropped is shown.
"""

import numpy as np

from mcts_purex.bandit.bounds import exact_uniform_eba

MEANS, ALPHA, PRUNED = np.array([0.8, 0.2, 0.0]), 1.1, 1e-26
SHOWN = (3, 12, 48, 96, 144, 192, 240, 288)
PLACES = 1024 ** np.arange(6)  # a state is three counts of pulls and three of wins, as one number


def shares(scores):
    tied = scores >= scores.max(1, keepdims=True) - 1e-12
    return tied / tied.sum(1, keepdims=True)


if __name__ == "__main__":
    states, chances, dropped = np.zeros(1, np.int64), np.ones(1), 0.0
    for n in range(max(SHOWN) + 1):
        pulls, wins = np.split(states[:, None] // PLACES % 1024, 2, axis=1)
        mean = wins / np.maximum(pulls, 1)
        if n in SHOWN:
            regret = chances @ shares(mean) @ (MEANS.max() - MEANS)
            uniform = exact_uniform_eba(MEANS.tolist(), n)
            print(f"n = {n}: uniform {uniform:.3g}, UCB {regret:.3g} (dropped {dropped:.0e})")
        index = np.where(pulls, mean + np.sqrt(ALPHA * np.log(n + 1) / np.maximum(pulls, 1)), 9)
        pulled, lost = chances[:, None] * shares(index), states[:, None] + PLACES[:3]
        states = np.concatenate([lost, lost + PLACES[3:]]).ravel()
        chances = np.concatenate([pulled * (1 - MEANS), pulled * MEANS]).ravel()
        kept = chances > PRUNED
        dropped += chances[~kept].sum()
        states, merged = np.unique(states[kept], return_inverse=True)
        chances = np.bincount(merged, chances[kept])
