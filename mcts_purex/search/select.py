"""The interior rule: UCT, or PUCT where the evaluator has priors."""

import math

from mcts_purex.bandit.loop import DRAWN
from mcts_purex.compiled.jit import inline
from mcts_purex.search.tree import FULL, UNIT, Tree

SETTLED = 1000  # visits, past which exploration starts to grow
MIN_VARIANCE = 0.01  # as a share of the greatest
# In a won position a mean is mostly the noise of rare draws, and only minimax shows progress.
LOPSIDED = 0.47


@inline
def worth(tree: Tree, index: int, unvisited: float) -> float:
    """A move's mean, leant towards its minimax value and, while visits are few, its AMAF mean."""
    node, value = tree.nodes[index], unvisited
    if node.visits:
        value = node.total * (1 / UNIT) / node.visits
        lean = tree.conversion if abs(value - 0.5) > LOPSIDED else tree.minimax
        value += lean * (node.minimax * (1 / FULL) - value)
    if tree.rave:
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
) -> int:
    """The child to visit, of a node worth `value` to the player who is choosing.

    In a `ranked` block the unvisited children come last, most promising first.
    """
    spread = min(1.0, max(4 * value * (1 - value), MIN_VARIANCE) / max(tree.focus, MIN_VARIANCE))
    if priors:
        if visits > SETTLED:
            c *= 1 + tree.growth * math.log(visits / SETTLED)
        c *= spread * math.sqrt(visits + 1) * (1 / FULL)
    else:
        c *= math.sqrt(math.log(visits + 1))
    unvisited = value - tree.urgency * spread
    chosen, top = first, -math.inf
    for index in range(first, first + count):
        node = tree.nodes[index]
        score = worth(tree, index, unvisited)
        if node.proof:
            if node.proof < DRAWN or (node.proof == tree.draw and tree.mate_within):
                continue  # nothing more to learn; a win among them would have proven the parent
            if node.proof == tree.draw:
                score = 0.5
        if priors:
            score += c * node.prior / (1 + node.visits)
        elif node.visits or tree.rave:
            score += c / math.sqrt(max(node.visits, 1))
        else:
            return index
        if score > top:
            chosen, top = index, score
        if ranked and not node.visits:
            break
    return chosen
