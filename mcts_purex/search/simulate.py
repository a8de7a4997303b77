"""Pulling a root move: one simulation beneath it. Descend, evaluate, back up."""

from mcts_purex.bandit.loop import DRAWN
from mcts_purex.compiled.atomic import compare_and_swap, fetch_add
from mcts_purex.compiled.bits import unsigned
from mcts_purex.compiled.jit import callback, inline
from mcts_purex.compiled.struct import copy_bytes
from mcts_purex.errors import InputError
from mcts_purex.games.evaluator import MAX_MOVES
from mcts_purex.search.backup import back_up, back_up_amaf
from mcts_purex.search.select import select
from mcts_purex.search.tree import (
    COUNT_BITS,
    MAX_DEPTH,
    UNIT,
    Tree,
    Walker,
    current,
    enter,
    locate,
    renew,
    reserve,
)


@inline
def ending(tree: Tree, reward: float) -> int:
    """The proof of a move that ends the game with this reward."""
    if not 0 <= reward <= 1:
        raise InputError("a game's result must lie between 0 and 1")
    proof = 1 if reward == 1 else -1 if reward == 0 else tree.draw if reward == 0.5 else 0
    return proof if tree.proving else 0


@callback
def simulate(walker: Walker, arm: int) -> float:
    tree, evaluator, position = walker.tree, walker.evaluator, walker.position
    priors, c = evaluator.has_policy != 0, tree.exploration
    plain = not (priors or tree.rave or tree.minimax or tree.conversion)
    enter(walker)
    copy_bytes(position, tree.position, tree.position_bytes)
    walker.blocks[0] = tree.first << COUNT_BITS | tree.count
    index, depth, evaluator.length = tree.first + arm, 0, 0
    while True:
        depth += 1
        node, walker.path[depth] = tree.nodes[unsigned(index)], index
        if tree.threads > 1:
            visits = fetch_add(node, "visits", 1)
        else:
            visits = node.visits
            node.visits = visits + 1
        proof = current(tree, node.proof)
        if proof:
            reward = 0.5 if proof == DRAWN else 1.0 if proof > 0 else 0.0
            break
        evaluator.play(position, node.move)
        position.depth = depth

        children = seen = node.children
        first = locate(tree, children, walker.since)
        if not first:
            evaluator.count = evaluator.legal(position, evaluator.moves)
            if not evaluator.count or depth == tree.mate_within:
                reward = 0.5 if evaluator.count else 1 - evaluator.result(position)
                proof = node.proof = ending(tree, reward)
                break
            ripe = visits >= tree.expansion and depth < MAX_DEPTH
            children = reserve(walker, evaluator.count) if ripe else 0
            if not children:
                reward = 1 - evaluator.value(evaluator, position)
                break
            walker.expand(walker, locate(tree, children, 0), tree.temperature)
        elif walker.since - (children >> COUNT_BITS) > tree.capacity >> 1:
            children = renew(walker, children, first)
        if children != seen:  # a thread that loses this race walks a block of its own, once
            compare_and_swap(node, "children", seen, children)
            first = locate(tree, children, 0)

        count = children & MAX_MOVES
        walker.blocks[depth] = first << COUNT_BITS | count
        value = 1 - node.total * (1 / UNIT) / max(visits, 1)
        if plain:
            index = select(tree, first, count, visits, value, c, False, True, True)
        else:
            index = select(tree, first, count, visits, value, c, priors, not tree.rave, False)

    walker.deepest = max(walker.deepest, depth)
    reward = back_up(walker, depth, reward, proof != 0)
    if tree.rave:
        back_up_amaf(walker, depth, reward)
    return reward
