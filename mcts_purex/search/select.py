"""The interior rule: UCT, or PUCT where the evaluator has priors."""

import math

import numpy as np

from mcts_purex.bandit.loop import DRAWN
from mcts_purex.compiled.bits import highest, shift, unsigned
from mcts_purex.compiled.jit import inline
from mcts_purex.search.tree import FULL, UNIT, Tree

SETTLED = 1000  # visits, past which exploration starts to grow
MIN_VARIANCE = 0.01  # as a share of the greatest
# In a won position a mean is mostly the noise of rare draws, and only minimax shows progress.
LOPSIDED = 0.47

# Each level of a descent waits for the last, so tables stand in for logarithms and square roots.
_LOGS = np.log1p(np.arange(256) / 256)
_WIDTHS, _HALVES = np.arange(1024).clip(1) ** -0.5, 0.5 ** np.arange(32)


@inline
def ln(count: int) -> float:
    """From the count's nine leading bits."""
    size = highest(count)
    return size * math.log(2) + _LOGS[shift(count << 63 - size, 55) & 255]


@inline
def width(count: int) -> float:
    """1 / sqrt(count), from its ten leading bits."""
    halved = max(highest(count) - 8, 0) >> 1
    return _WIDTHS[count >> 2 * halved & 1023] * _HALVES[halved & 31]


@inline
def worth(tree: Tree, index: int, unvisited: float, plain: bool) -> float:
    """A move's mean, leant towards its minimax value and, while visits are few, its AMAF mean."""
    node, value = tree.nodes[unsigned(index)], unvisited
    if node.visits:
        value = node.total / (node.visits * UNIT)
        if not plain:
            lean = tree.conversion if abs(value - 0.5) > LOPSIDED else tree.minimax
            value += lean * (node.minimax * (1 / FULL) - value)
    if not plain and tree.rave:
        amaf = tree.amaf[index]  # weighted as by Gelly and Silver (2011)
        beta = amaf.weight / (amaf.weight + node.visits * (1 + amaf.weight / tree.rave))
        value += beta * (amaf.mean - value)
    return float(value)


@inline
def select(
    tree: Tree,
    first: int,
    count: int,
    visits: int,
    value: float,
    c: float,
    priors: bool,
    ranked: bool,
    plain: bool,
) -> int:
    """The child to visit, of a node worth `value` to the player who is choosing.

    In a `ranked` block the unvisited children come last, most promising first. `plain` promises
    that there is neither minimax nor RAVE; as a constant, it compiles to a much shorter loop.
    """
    unvisited = value
    if priors:
        variance = max(4 * value * (1 - value), MIN_VARIANCE)
        spread = variance / tree.focus if variance < tree.focus else 1.0
        if visits > SETTLED:
            c *= 1 + tree.growth * (ln(visits) - math.log(SETTLED))
        c *= spread * math.sqrt(visits + 1) * (1 / FULL)
        unvisited -= tree.urgency * spread
    else:
        c *= math.sqrt(np.float32(ln(visits + 1)))
    chosen, top = first, -math.inf
    for index in range(first, first + count):
        node = tree.nodes[unsigned(index)]
        score = worth(tree, index, unvisited, plain)
        if node.proof:
            if node.proof < DRAWN or (node.proof == tree.draw and tree.mate_within):
                continue  # nothing more to learn; a win among them would have proven the parent
            if node.proof == tree.draw:
                score = 0.5
        if priors:
            score += c * node.prior / (1 + node.visits)
        elif node.visits:
            score += c * width(node.visits)
        elif not plain and tree.rave:
            score += c
        else:
            return index
        if score > top:
            chosen, top = index, score
        if ranked and not node.visits:
            break
    return chosen
