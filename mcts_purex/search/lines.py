"""Following moves down the tree: to reuse a subtree, and to show a principal variation."""

from mcts_purex.bandit.loop import DRAWN
from mcts_purex.compiled.atomic import acquire, fetch_add
from mcts_purex.compiled.bits import unsigned
from mcts_purex.compiled.jit import callback, kernel
from mcts_purex.games.evaluator import turn_after
from mcts_purex.search.memory import CHEAPEST
from mcts_purex.search.proofs import VERDICT
from mcts_purex.search.tree import (
    FULL,
    LABEL,
    PIN,
    POOL,
    PRUNING,
    Tree,
    edges,
    node_of,
    proof_at,
    proof_of,
    visits_of,
)
from mcts_purex.search.walker import Walker


@kernel
def move_root(walker: Walker, move: int) -> None:
    """Play a move at the root, keeping its subtree."""
    tree, kept = walker.tree, 0
    for edge, word in edges(tree.words, tree.root):
        if word & FULL == move:
            kept = node_of(word)
        else:
            walker.release(tree, node_of(word))
        tree.words[edge] = word & LABEL
    if tree.root >= POOL:
        walker.release(tree, tree.root)
    walker.evaluator.play(tree.position, move)
    tree.root, tree.side = kept, turn_after(walker.evaluator, tree.position, tree.side) & 1
    tree.cheap = max(tree.cheap >> 1, CHEAPEST)


@callback
def principal(tree: Tree, index: int) -> int:
    """A node's best edge: the win that proved it, or the most visited move that does not lose, or
    the longest defence. 0 if none was tried."""
    best, top, plies = 0, 0.0, abs(proof_at(tree, index)) % DRAWN
    for edge, word in edges(tree.words, index):
        proof, rank = proof_of(tree, word), float(visits_of(tree, word))
        if proof < 0:
            rank = -proof / DRAWN
        elif 0 < proof < DRAWN:
            rank = 1e18 / (1 + abs(proof + 1 - plies))
        if rank > top:
            best, top = edge, rank
    return best


@kernel
def principal_variation(walker: Walker, arm: int) -> int:
    """Write an arm's move and the best replies to `walker.replies`; return their number."""
    tree, edge, length, pinned = walker.tree, walker.tree.arms[arm], 0, 0
    while edge:
        word = acquire(tree.words, edge)
        walker.replies[unsigned(length)], length, edge = word & FULL, length + 1, 0
        if word < 0:
            walker.path[unsigned(pinned)].node, pinned = node_of(word), pinned + 1
            node = tree.cells[node_of(word)]
            fetch_add(node, "state", PIN, tree.threaded)
            while acquire(node, "state") & PRUNING:  # a few instructions of another thread
                pass
            edge, proof = walker.principal(tree, node_of(word)), proof_of(tree, word)
            unexplained = proof == DRAWN and proof_of(tree, tree.words[edge]) != DRAWN
            if unexplained or abs(proof) == VERDICT + 1:  # beneath a verdict are only old guesses
                edge = 0
    for k in range(pinned - 1, -1, -1):
        fetch_add(tree.cells[walker.path[k].node], "state", -PIN, tree.threaded)
    return length
