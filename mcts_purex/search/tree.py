"""The shared tree, and each thread's walk through it.

Nodes live in a ring of fixed size. A node's children are one block, with an address that only
ever grows. A block that is still being visited moves to the front when it is half a lap old; one
that is not gets overwritten, and its parent is a leaf again, with its statistics intact. So a full
tree costs no pause, and what survives is what the search uses.
"""

from collections.abc import Callable
from typing import Self

import numpy as np

from mcts_purex.bandit.loop import DRAWN, Source
from mcts_purex.compiled.atomic import acquire, compare_and_swap
from mcts_purex.compiled.bits import remainder
from mcts_purex.compiled.jit import inline
from mcts_purex.compiled.struct import Array, Struct, array, buffer, copy_bytes, function
from mcts_purex.defaults import MAX_THREADS
from mcts_purex.games.evaluator import MAX_MOVES, Evaluator, Position

# Values are for the player who made `move`.
NODE = np.dtype(
    [
        ("total", np.int64),  # of the rewards, times UNIT
        ("visits", np.int64),  # counted on the way down, which steers other threads away
        ("children", np.int64),  # address << COUNT_BITS | count, or 0
        ("prior", np.uint16),  # times FULL
        ("minimax", np.uint16),  # times FULL
        ("move", np.uint16),
        ("proof", np.int16),  # as in the bandit's loop, but a draw is `Tree.draw`
    ],
    align=True,
)
AMAF = np.dtype([("mean", np.float32), ("weight", np.float32)], align=True)
NODE_BYTES, AMAF_BYTES = NODE.itemsize, AMAF.itemsize
UNIT, FULL, COUNT_BITS = 1 << 24, 65535, 9
BLOCK = MAX_MOVES + 1
RING = 2 * BLOCK  # before it stand the root's children, and those of the root before
MAX_DEPTH = 250
IDLE = 1 << 60

CLAIM = np.dtype([("since", np.int64), ("padding", np.int64, 7)])  # a cache line each


class Tree(Struct):
    nodes: Array = buffer(NODE)
    amaf: Array = buffer(AMAF)  # all-moves-as-first statistics, parallel to `nodes`, with RAVE
    capacity: int  # of the ring
    threads: int
    position: Position  # the root's
    position_bytes: int
    first: int  # of the root's children
    count: int
    proving: int
    draw: int  # differs from search to search: draws can rest on a history that has changed
    mate_within: int  # if set, a line that has not won in this many plies counts as a draw

    exploration: float
    growth: float
    focus: float
    urgency: float
    minimax: float
    conversion: float
    temperature: float
    root_temperature: float
    rave: float
    rave_prior: float
    expansion: float
    lookahead: float

    claims: Array = array(CLAIM, MAX_THREADS)  # `top` when each thread last began to walk
    top: int  # the next free address


class Walker(Source):
    tree: Tree
    evaluator: Evaluator
    position: Position
    expand: Callable[..., None] = function(None, Self, int, float)
    thread: int
    since: int
    limit: int  # addresses under this are known to be safe to hand out
    deepest: int
    path: Array = array(np.int64, MAX_DEPTH + 2)  # node at each depth
    blocks: Array = array(np.int64, MAX_DEPTH + 2)  # and its children: first << COUNT_BITS | count
    keys: Array = array(np.int32, BLOCK + 16)
    weights: Array = array(np.float32, BLOCK)
    replies: Array = array(np.uint16, BLOCK)
    movers: Array = array(np.int8, 1 << 16)  # 1 + the parity of the depth where a move came first


@inline
def enter(walker: Walker) -> None:
    """Keep the blocks that are alive now from being overwritten until the next call."""
    walker.since = acquire(walker.tree, "top")
    walker.tree.claims[walker.thread].since = walker.since


@inline
def locate(tree: Tree, children: int, top: int) -> int:
    """The index of a block's first node, or 0 if there is no block any more."""
    address = children >> COUNT_BITS
    if not children or top - address > tree.capacity - (tree.capacity >> 3):
        return 0
    return RING + remainder(address, tree.capacity)


@inline
def reserve(walker: Walker, count: int) -> int:
    """A new block, or 0 while it would overwrite what a slow thread may be reading."""
    tree = walker.tree
    while True:
        top = acquire(tree, "top")
        if top + count > walker.limit:
            oldest = top
            for thread in range(tree.threads):
                oldest = min(oldest, acquire(tree.claims[thread], "since"))
            walker.limit = oldest + (tree.capacity >> 4)
            if top + count > walker.limit:
                return 0
        if compare_and_swap(tree, "top", top, top + count) == top:
            return top << COUNT_BITS | count


@inline
def renew(walker: Walker, children: int, first: int) -> int:
    """Copy an ageing block to the front of the ring, if there is room."""
    tree, count = walker.tree, children & MAX_MOVES
    moved = reserve(walker, count)
    if not moved:
        return children
    target = locate(tree, moved, 0)
    copy_bytes(tree.nodes[target:], tree.nodes[first:], count * NODE_BYTES)
    if tree.rave:
        copy_bytes(tree.amaf[target:], tree.amaf[first:], count * AMAF_BYTES)
    return moved


@inline
def current(tree: Tree, proof: int) -> int:
    """A node's proof as the bandit's loop writes it; 0 for a draw of an earlier search."""
    return proof if proof < DRAWN else DRAWN if proof == tree.draw else 0
