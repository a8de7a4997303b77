"""Filling in a rule's view of a node, and asking the rule."""

import math

import numpy as np

from mcts_purex.bandit.arms import UNPULLED
from mcts_purex.bandit.rules import apply
from mcts_purex.compiled.atomic import acquire
from mcts_purex.compiled.bits import unsigned
from mcts_purex.compiled.jit import callback, inline
from mcts_purex.compiled.random import unit
from mcts_purex.games.evaluator import CHANCE
from mcts_purex.search.children import SLOTS, Children
from mcts_purex.search.rave import rave_value
from mcts_purex.search.tree import (
    EPOCH_BITS,
    FULL,
    LEAF_VISITS,
    PIN,
    PINS,
    UNIT,
    VISITS,
    Tree,
    edges,
    node_of,
)
from mcts_purex.search.walker import Walker


@inline
def virtual_loss(value: float, visits: int, pending: int) -> float:
    """Simulations that are under way count as lost, which steers the next ones elsewhere."""
    return value * visits / (visits + pending)


@inline
def lingering_value(total: int, visits: int, draws: float) -> float:
    """What a lost reply to a root move shows, if it stays open: its average with imagined draws.

    Much of what random playouts know of a move is how many replies to it lose. Closing those at
    once would make a threat look no better than a quiet move. Deeper down, closing plays better.
    """
    return (total / UNIT + draws / 2) / (visits + draws)


@callback
def survey(walker: Walker, index: int, depth: int, average: float) -> int:
    """Show a node in `walker.children`. False if it needs more of its moves listed."""
    tree, children, node = walker.tree, walker.children, walker.tree.cells[unsigned(index)]
    cells, rave, escape = tree.cells, tree.rave, tree.draw if tree.mate_within else -1
    whole = rave != 0 or node.mover == CHANCE or not depth
    children.count = node.moves  # for now, so that the arrays are long enough
    count, anything_open, untried = 0, False, False
    for edge, word in edges(tree.words, index):
        if word < 0:
            child = cells[node_of(word)]
            visits, pending = child.state & VISITS, (child.state & PINS) // PIN
            value, variance = float(child.value), float(child.variance)
            is_open = (child.proof >= 0) & (child.proof != escape)
            if child.proof < 0 and tree.lingering and depth == 1:
                value, is_open = lingering_value(child.total, visits, tree.lingering), True
        else:
            visits, pending = word >> 48 & LEAF_VISITS, word >> 62
            value, variance, is_open = (word >> 32 & FULL) * (1 / FULL), 0.0, True
        if pending:
            value, visits = virtual_loss(value, visits, pending), visits + pending
        width = float(np.float32(1) / np.float32(math.sqrt(np.float32(visits))))
        if not visits:
            value, width, untried = average, 1.0 if rave else UNPULLED, is_open and not whole
        if rave:
            value = rave_value(tree, edge, visits, value)
        i = unsigned(count)
        children.edges[i], children.open[i], children.pulls[i] = edge, is_open, visits
        children.mean[i], children.variance[i], children.width[i] = value, variance, width
        children.prior[i] = (word >> 16 & FULL) * (1 / FULL)
        anything_open |= is_open
        count += 1
        if untried:
            break
    if count and not anything_open:  # the node's own proof is still on its way
        children.open[0] = True
    children.count, children.moves, children.side = count, node.moves, node.mover & 1
    children.t = (node.state & VISITS) + max((node.state & PINS) // PIN - 1, 0)
    children.depth, children.average, children.node_variance = depth, average, node.variance
    return untried or 0 < count == node.moves


@inline
def by_chance(children: Children) -> int:
    total = 0.0
    for i in range(children.count):
        total += children.prior[i]
    left, i = unit(children) * total - children.prior[0], 0
    while left > 0 and i + 1 < children.count:
        i += 1
        left -= children.prior[i]
    return i


@inline
def select(walker: Walker, index: int) -> int:
    """The child to visit, among those of the node that was surveyed last."""
    children, node = walker.children, walker.tree.cells[unsigned(index)]
    if node.mover == CHANCE:
        return by_chance(children)
    children.slot = 0
    for k in range(SLOTS):
        children.memory[k] = node.memory[k]
    chosen = apply(walker.selection, children)
    for k in range(SLOTS):
        node.memory[k] = children.memory[k]
    due = min(int(walker.epoch * children.pulls[chosen]), (1 << EPOCH_BITS) - 1)
    node.epoch = children.edges[chosen] << EPOCH_BITS | due
    return chosen


@inline
def keep_choice(tree: Tree, index: int) -> int:
    """The edge that a node selected last, while its epoch lasts; else 0.

    One more visit hardly moves the bound of a child that has had many. So, as in UCB2 (Auer and
    others, 2002), a choice holds until the child's visits have grown by a small share, or it
    is proven.
    """
    node = tree.cells[unsigned(index)]
    epoch = acquire(node, "epoch")
    if not epoch & (1 << EPOCH_BITS) - 1:
        return 0
    node.epoch = epoch - 1
    return epoch >> EPOCH_BITS
