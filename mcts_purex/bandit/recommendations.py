"""Recommendations: the paper's three (Figure 3), and those that tree searches use."""

import math

from mcts_purex.bandit.arms import Arms, best
from mcts_purex.bandit.rules import NON_NEGATIVE, recommendation
from mcts_purex.compiled.random import unit


@recommendation
def eba(arms: Arms) -> int:
    """The empirical best arm, among those pulled."""
    for i in range(arms.count):
        arms.score[i] = arms.mean[i] if arms.pulls[i] else arms.prior[i] - 2
    return best(arms, arms.score)


@recommendation
def mpa(arms: Arms) -> int:
    """The most played arm; a tie goes to the better mean."""
    for i in range(arms.count):
        arms.score[i] = arms.pulls[i] + arms.mean[i] / 2 if arms.pulls[i] else arms.prior[i] - 2
    return best(arms, arms.score)


@recommendation
def edp(arms: Arms) -> int:
    """A draw from the empirical distribution of plays, as a race of exponential clocks."""
    for i in range(arms.count):
        arms.score[i] = arms.pulls[i] / -math.log(unit(arms))
    return best(arms, arms.score)


@recommendation
def most_visited(arms: Arms) -> int:
    """The largest subtree, visits from earlier searches included: `uct`'s choice."""
    for i in range(arms.count):
        arms.score[i] = arms.visits[i] + arms.value[i] / 2 if arms.visits[i] else arms.prior[i] - 2
    return best(arms, arms.score)


@recommendation(z=NON_NEGATIVE)
def lcb(arms: Arms, z: float = 2.0) -> int:
    """The best lower confidence bound, `z` standard errors under the mean, as in KataGo. One
    imagined sample of the greatest variance keeps a lucky arm from looking certain."""
    for i in range(arms.count):
        error = math.sqrt(arms.squares[i] + 0.25) / max(arms.pulls[i], 1)
        arms.score[i] = arms.mean[i] - z * error if arms.pulls[i] else arms.prior[i] - 2 - z
    return best(arms, arms.score)
