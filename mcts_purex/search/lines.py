"""Following moves down the tree: to reuse a subtree, and to show a principal variation."""

from mcts_purex.bandit.loop import DRAWN
from mcts_purex.compiled.jit import kernel
from mcts_purex.games.evaluator import MAX_MOVES
from mcts_purex.search.tree import Walker, enter, locate

MAX_LINE = 64


@kernel
def descend(walker: Walker, move: int) -> None:
    """Play a move at the root, keeping its subtree."""
    tree, children = walker.tree, 0
    for index in range(tree.first, tree.first + tree.count):
        if tree.nodes[index].move == move:
            children = tree.nodes[index].children
    tree.first = locate(tree, children, tree.top)
    tree.count = children & MAX_MOVES if tree.first else 0
    walker.evaluator.play(tree.position, move)


@kernel
def principal_variation(walker: Walker, arm: int) -> int:
    """Write an arm's move and the best replies to `walker.replies`; return their number."""
    tree, index, length = walker.tree, walker.tree.first + arm, 0
    enter(walker)
    while index >= 0 and length < MAX_LINE:
        node, index, top = tree.nodes[index], -1, 0.0
        walker.replies[length] = node.move
        length += 1
        first = locate(tree, node.children, walker.since)
        for child in range(first, first + (node.children & MAX_MOVES) if first else 0):
            proof, rank = tree.nodes[child].proof, tree.nodes[child].visits + 0.0
            if proof < 0:  # the longest defence, if nothing else is left
                rank = -proof / DRAWN
            elif 0 < proof < DRAWN:  # the shortest win
                rank = 1e18 / proof
            if rank > top:
                index, top = child, rank
    return length
