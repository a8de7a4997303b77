"""Turning the legal moves of a position into a block of nodes."""

import math

import numpy as np

from mcts_purex.compiled.jit import callback
from mcts_purex.compiled.random import below
from mcts_purex.compiled.vectors import count_above, load
from mcts_purex.search.tree import COUNT_BITS, FULL, Walker

LANES = 16
RAVE_SLOPE = 0.1  # a move's first AMAF mean rises by this much per unit of its logit


@callback
def expand(walker: Walker, first: int, temperature: float) -> None:
    """Write the evaluator's moves at `first`: by falling prior, or shuffled if there is none."""
    tree, evaluator, keys = walker.tree, walker.evaluator, walker.keys
    count, logits = evaluator.count, evaluator.logits
    if evaluator.has_policy:
        evaluator.policy(evaluator, walker.position)
        top, total = logits[0], 0.0
        for i in range(count):
            top = max(top, logits[i])
        weights = walker.weights
        for i in range(count):
            weights[i] = math.exp(np.float32((logits[i] - top) / temperature))
            total += weights[i]
        for i in range(count):
            keys[i] = max(1, int(weights[i] * (FULL / total))) << COUNT_BITS | i
        for i in range(LANES):
            keys[count + i] = 0
    else:
        for i in range(count):
            j = below(evaluator, i + 1)
            keys[i] = keys[j]
            keys[j] = i
    for i in range(count):
        rank, prior = keys[i], FULL // count
        if evaluator.has_policy:  # sorting by counting has no branch to mispredict
            rank, prior = 0, keys[i] >> COUNT_BITS
            for start in range(0, count, LANES):
                rank += count_above(load(keys, start, LANES), keys[i])
        node = tree.nodes[first + rank]
        node.total = node.visits = node.children = node.minimax = node.proof = 0
        node.prior, node.move = prior, evaluator.moves[i]
        if tree.rave:
            amaf = tree.amaf[first + rank]
            amaf.weight = tree.rave_prior
            amaf.mean = min(max(0.5 + RAVE_SLOPE * logits[i], 0.0), 1.0)
