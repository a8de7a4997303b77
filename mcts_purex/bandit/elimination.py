"""Allocations that pass over the surviving arms in turn, and reject some between passes."""

import math

from mcts_purex.bandit.arms import Arms, count_open, keep_best, next_open
from mcts_purex.bandit.rules import NON_NEGATIVE, allocation
from mcts_purex.compiled.jit import inline
from mcts_purex.compiled.random import unit

CURSOR, STAGE, PASSES, DEALT = range(4)  # slots of `arms.memory`


@inline
def pass_ended(arms: Arms) -> bool:
    return next_open(arms, int(arms.memory[CURSOR])) == arms.count


@inline
def in_turn(arms: Arms, restart: bool) -> int:
    arm = next_open(arms, 0 if restart else int(arms.memory[CURSOR]))
    arms.memory[CURSOR] = arm + 1
    return arm


@inline
def survivors(arms: Arms, entrants: int) -> int:
    """How many arms the next pass of a halving keeps. Rounds have equal shares of the budget, and
    one ends when another pass would overrun it."""
    rounds = max(1, math.ceil(math.log2(entrants)))
    after = arms.spent + count_open(arms) / arms.horizon
    if after * rounds > arms.memory[STAGE] + 1 + 1e-9:
        arms.memory[STAGE] += 1
    return max(2, math.ceil(entrants * 0.5 ** arms.memory[STAGE]))


@allocation(fixed_budget=True)
def sequential_halving(arms: Arms) -> int:
    """Karnin, Koren and Somekh (2013), keeping the samples of earlier rounds."""
    ended = pass_ended(arms)
    if ended:
        keep_best(arms, arms.mean, survivors(arms, arms.count))
    return in_turn(arms, ended)


@allocation(fixed_budget=True)
def successive_rejects(arms: Arms) -> int:
    """Audibert, Bubeck and Munos (2010): with k arms left, reject one once each has
    (n - K) / (k log-bar K) pulls."""
    ended = pass_ended(arms)
    if ended:
        if not arms.memory[PASSES]:
            arms.memory[STAGE] = 0.5  # log-bar K
            for i in range(2, arms.count + 1):
                arms.memory[STAGE] += 1 / i
        arms.memory[PASSES] += 1
        due = (arms.horizon - arms.count) / (arms.memory[STAGE] * arms.memory[PASSES])
        keep_best(arms, arms.mean, max(2, math.ceil(due) - 1))
    return in_turn(arms, ended)


@allocation
def anytime_halving(arms: Arms) -> int:
    """Sagers, Winands and Soemers (2024): the shortest halving, over and over. Each round keeps
    the better half and doubles their pulls."""
    ended = pass_ended(arms)
    if ended:
        arms.memory[PASSES] += 1
        if arms.memory[PASSES] >= 2 ** arms.memory[STAGE]:
            arms.memory[PASSES] = 0
            arms.memory[STAGE] += 1
            keep = math.ceil(arms.count * 0.5 ** arms.memory[STAGE])
            if keep < 2:
                arms.memory[STAGE] = 0
                for i in range(arms.count):
                    arms.open[i] = arms.allowed[i]
            else:
                keep_best(arms, arms.mean, keep)
    return in_turn(arms, ended)


@allocation(fixed_budget=True, m=(2, math.inf), scale=NON_NEGATIVE, noise=NON_NEGATIVE)
def gumbel_halving(arms: Arms, m: float = 16, scale: float = 1.0, noise: float = 1.0) -> int:
    """Danihelka, Guez, Schrittwieser and Silver (2022): halving among `m` arms sampled from the
    prior, ranked by Gumbel noise + log prior + (50 + most pulls) * scale * mean."""
    entrants = min(int(m), arms.count)
    ended = pass_ended(arms)
    if not arms.memory[DEALT]:
        arms.memory[DEALT] = 1
        for i in range(arms.count):
            arms.scratch[i] = math.log(arms.prior[i]) - noise * math.log(-math.log(unit(arms)))
        keep_best(arms, arms.scratch, entrants)
    elif ended:
        most = 0
        for i in range(arms.count):
            most = max(most, arms.pulls[i])
        for i in range(arms.count):
            arms.score[i] = arms.scratch[i] + (50 + most) * scale * arms.mean[i]
        keep_best(arms, arms.score, survivors(arms, entrants))
    return in_turn(arms, ended)
