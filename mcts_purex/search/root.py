"""The root as a bandit: its moves become arms, and what the tree knows becomes their side data."""

from mcts_purex.bandit.loop import DRAWN, Bandit, begin, settle
from mcts_purex.compiled.jit import callback, inline, kernel
from mcts_purex.compiled.random import below, word
from mcts_purex.compiled.struct import copy_bytes
from mcts_purex.games.evaluator import MAX_MOVES
from mcts_purex.search.select import select, worth
from mcts_purex.search.simulate import ending
from mcts_purex.search.tree import (
    AMAF_BYTES,
    BLOCK,
    FULL,
    NODE_BYTES,
    Tree,
    Walker,
    current,
    enter,
    locate,
)

IMAGINED_PAIRS = 20  # of unlike replies, so that a few visits force nothing


class Root(Bandit):
    tree: Tree
    priors: int


@callback
def interior(root: Root, c: float) -> int:
    """`uct`'s allocation: the rule of the nodes below, on the counts that they keep."""
    tree, visits, total = root.tree, 0, 0.0
    for i in range(root.count):
        visits += root.visits[i]
        total += root.visits[i] * root.value[i]
    value = total / visits if visits else root.value[0]
    c, priors = c * tree.exploration, root.priors != 0
    arm = select(tree, tree.first, root.count, visits, value, c, priors, False, False) - tree.first
    while not root.open[arm]:  # it differs only while another thread's proof is on its way
        arm = (arm + 1) % root.count
    return arm


@inline
def forcing(walker: Walker, index: int) -> float:
    tree, children = walker.tree, walker.tree.nodes[index].children
    first, pairs, total = locate(tree, children, walker.since), 0.0, 0.0
    for reply in range(first, first + (children & MAX_MOVES) if first else 0):
        visits = float(tree.nodes[reply].visits)
        pairs, total = pairs + visits * (visits - 1), total + visits
    return pairs / (total * (total - 1) + IMAGINED_PAIRS)


@callback
def review(walker: Walker, arm: int) -> int:
    tree, bandit = walker.tree, walker.bandit
    for i in range(0 if tree.rave else arm, bandit.count if tree.rave else arm + 1):
        bandit.value[i] = worth(tree, tree.first + i, bandit.value[i], False)
    node = tree.nodes[tree.first + arm]
    bandit.visits[arm] = node.visits
    if not bandit.pulls[arm] & 7:  # it changes slowly
        bandit.forcing[arm] = forcing(walker, tree.first + arm)
    tracked = tree.minimax + tree.conversion > 0
    bandit.minimax[arm] = node.minimax / FULL if tracked else bandit.value[arm]
    if tree.mate_within and node.proof == tree.draw:
        return 1 - DRAWN  # to a mate search, as bad as the slowest loss
    return current(tree, node.proof)


@inline
def look_ahead(walker: Walker, move: int) -> int:
    """The proof of a root move that ends the game, or that lets the opponent win at once."""
    tree, evaluator, position = walker.tree, walker.evaluator, walker.position
    k = count = -1
    while k < count or k < 0:  # the move alone, then with each reply
        copy_bytes(position, tree.position, tree.position_bytes)
        evaluator.play(position, move)
        position.depth = 1
        if k < 0:
            count = evaluator.legal(position, walker.replies)
            if not count:
                return ending(tree, 1 - evaluator.result(position))
            if tree.lookahead < 2:
                break
        else:
            evaluator.play(position, walker.replies[k])
            position.depth = 2
            if not evaluator.legal(position, evaluator.moves) and evaluator.result(position) == 0:
                return -2
        k += 1
    return 0


@kernel
def prepare(walker: Walker, seed: int, only: int) -> None:
    """Begin a search of all legal moves, or of the first `only` in `walker.replies`.

    The arms start at zero pulls: inherited counts were chosen by the interior rule, and would
    corrupt the root's. What is inherited shows in `value`, `minimax` and `visits`.
    """
    tree, evaluator, bandit, nodes = walker.tree, walker.evaluator, walker.bandit, walker.tree.nodes
    evaluator.random, walker.limit, walker.deepest = seed, 0, 0
    bandit.random = word(evaluator)
    copy_bytes(walker.position, tree.position, tree.position_bytes)
    count = evaluator.count = only or evaluator.legal(walker.position, evaluator.moves)
    for i in range(only):
        evaluator.moves[i] = walker.replies[i]
    begin(bandit, count)
    if not count:
        return

    first = BLOCK if tree.first == 0 else 0
    walker.expand(walker, first, tree.root_temperature)
    for i in range(count):  # rules break ties by index; the spare node serves the swap
        j = below(evaluator, i + 1)
        for target, source in ((BLOCK - 1, i), (i, j), (j, BLOCK - 1)):
            move_node(tree, first + target, first + source)
    evaluator.count = evaluator.legal(walker.position, evaluator.moves)
    guess = evaluator.value(evaluator, walker.position) if evaluator.has_policy else 0.5

    for i in range(count):
        node = nodes[first + i]
        prior = node.prior
        for old in range(tree.first, tree.first + tree.count):
            if nodes[old].move == node.move:
                move_node(tree, first + i, old)
        node.prior, node.proof = prior, current(tree, node.proof)
        if tree.proving and tree.lookahead and not node.proof:
            node.proof = look_ahead(walker, node.move)
        bandit.prior[i], bandit.value[i] = prior / FULL, guess - tree.urgency
    tree.first, tree.count = first, count
    enter(walker)
    for i in range(count):
        proof = walker.review(walker, i)
        if proof:
            settle(bandit, i, proof)


@inline
def move_node(tree: Tree, target: int, source: int) -> None:
    if target != source:
        copy_bytes(tree.nodes[target:], tree.nodes[source:], NODE_BYTES)
        if tree.rave:
            copy_bytes(tree.amaf[target:], tree.amaf[source:], AMAF_BYTES)
