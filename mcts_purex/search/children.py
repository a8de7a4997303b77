"""What a selection or a backup sees of a node, and how a function becomes one."""

from collections.abc import Callable

import numpy as np

from mcts_purex.bandit.rules import MAX_PARAMETERS, RuleTable
from mcts_purex.compiled.atomic import acquire
from mcts_purex.compiled.bits import unsigned
from mcts_purex.compiled.jit import inline
from mcts_purex.compiled.struct import Array, Struct, array, function
from mcts_purex.games.evaluator import MAX_MOVES
from mcts_purex.search.tree import MEMORY, Tree, node_of, proof_of

SLOTS = MEMORY // 2  # the selection's, then as many for the backup


class Children(Struct):
    """A node's moves as arms, for the player who is choosing. Where a name is also one of `Arms`
    it means the same, so an allocation that needs no other can select too.

    It shows the moves that have been tried, and the most promising one that has not.
    """

    count: int
    moves: int  # that are legal, shown or not
    t: int  # the node's visits so far, pending ones included
    depth: int  # plies below the root
    average: float  # of the node's rewards
    node_variance: float  # of the same
    minimax: float  # the best minimax value among the children; for a backup only
    random: int  # generator state
    memory: Array = array(np.float64, SLOTS)  # the rule's own, for this node; zero at first

    open: Array = array(np.bool_, MAX_MOVES, "count")  # not closed by a proof
    pulls: Array = array(np.int64, MAX_MOVES, "count")  # visits, pending ones included
    mean: Array = array(np.float64, MAX_MOVES, "count")  # the backed-up value, or else `average`
    variance: Array = array(np.float64, MAX_MOVES, "count")
    width: Array = array(np.float64, MAX_MOVES, "count")  # 1 / sqrt(pulls)
    prior: Array = array(np.float64, MAX_MOVES, "count")
    score: Array = array(np.float64, MAX_MOVES, "count")  # any rule's, for the length of one call

    # For the functions below and the search itself.
    tree: Tree
    side: int
    slot: int
    edges: Array = array(np.int64, MAX_MOVES)


@inline
def recall(children: Children, i: int, k: int) -> float:
    """What the rule left in `memory[k]` at child `i`."""
    node = node_of(acquire(children.tree.words, children.edges[i]))
    return float(children.tree.cells[node].memory[unsigned(children.slot + k & MEMORY - 1)])


@inline
def opposed(children: Children, i: int) -> bool:
    """Whether the values at child `i` are the other player's."""
    node = node_of(acquire(children.tree.words, children.edges[i]))
    return bool(children.tree.cells[node].mover & 1 != children.side)


@inline
def exact(children: Children, i: int) -> bool:
    """Whether child `i` is known to be the end of the game, or is proven."""
    word = acquire(children.tree.words, children.edges[i])
    return bool(
        word < 0 and (proof_of(children.tree, word) or not children.tree.cells[node_of(word)].moves)
    )


class Selection(Struct):
    """A compiled selection and its parameters."""

    choose: Callable[..., int] = function(int, Children, *[float] * MAX_PARAMETERS)
    parameters: Array = array(np.float64, MAX_PARAMETERS)


class Backup(Struct):
    choose: Callable[..., float] = function(float, Children, *[float] * MAX_PARAMETERS)
    parameters: Array = array(np.float64, MAX_PARAMETERS)


selection, backup = RuleTable("selection", Selection), RuleTable("backup", Backup)
