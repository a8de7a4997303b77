"""What a simulation leaves behind on its path: rewards, minimax values, proofs, AMAF statistics."""

from mcts_purex.bandit.loop import DRAWN
from mcts_purex.compiled.atomic import fetch_add
from mcts_purex.compiled.bits import unsigned
from mcts_purex.compiled.jit import inline
from mcts_purex.games.evaluator import MAX_MOVES
from mcts_purex.search.tree import COUNT_BITS, FULL, UNIT, Tree, Walker


@inline
def prove(tree: Tree, first: int, count: int, depth: int) -> int:
    """The proof of the node at `depth` that has these children, or 0."""
    win, longest, drawn, unknown = DRAWN, 0, False, False
    for index in range(first, first + count):
        proof = tree.nodes[index].proof
        if proof == tree.draw:
            drawn = True
        elif proof < 0:
            longest = max(longest, -proof)
        elif 0 < proof < DRAWN:
            win = min(win, proof)
        else:
            unknown = True
    if win < DRAWN:
        return -win - 1
    if drawn and (not unknown or (tree.mate_within and depth & 1)):
        return tree.draw  # against a mate search, one escape is enough
    return 0 if unknown else longest + 1


@inline
def back_up(walker: Walker, depth: int, reward: float, proven: bool) -> float:
    """Credit the path, given the reward of its last move. Returns that of its first."""
    tree, nodes = walker.tree, walker.tree.nodes
    gain = int(reward * UNIT + 0.5)
    changed = tree.minimax + tree.conversion > 0
    nodes[walker.path[depth]].minimax = int(reward * FULL + 0.5)
    for ply in range(depth, 0, -1):
        node = nodes[unsigned(walker.path[ply])]
        if tree.threads > 1:
            fetch_add(node, "total", gain)
        else:
            node.total += gain
        gain = UNIT - gain
        if ply == depth or not (proven or changed):
            continue
        first, count = walker.blocks[ply] >> COUNT_BITS, walker.blocks[ply] & MAX_MOVES
        if proven:
            proof = prove(tree, first, count, ply)
            proven = proof != 0
            if proven:
                node.proof = proof
        if changed:
            best = 0
            for index in range(first, first + count):
                if not (nodes[index].visits or tree.rave):
                    break
                best = max(best, nodes[index].minimax)
            changed = node.minimax != FULL - best
            node.minimax = FULL - best
    return reward if depth & 1 else 1 - reward


@inline
def back_up_amaf(walker: Walker, depth: int, reward: float) -> None:
    """Credit each sibling along the path whose move its player made later on, and made first.
    `reward` is the root player's."""
    tree, trail, movers = walker.tree, walker.evaluator.trail, walker.movers
    for k in range(walker.evaluator.length - 1, -1, -1):
        movers[trail[k]] = 1 + ((depth + k) & 1)
    for ply in range(depth - 1, -1, -1):
        mover, gain = 1 + (ply & 1), 1 - reward if ply & 1 else reward
        movers[tree.nodes[walker.path[ply + 1]].move] = mover
        first = walker.blocks[ply] >> COUNT_BITS
        for index in range(first, first + (walker.blocks[ply] & MAX_MOVES)):
            amaf, played = tree.amaf[index], movers[tree.nodes[index].move] == mover
            amaf.weight += played
            amaf.mean += played * (gain - amaf.mean) / amaf.weight
    for k in range(walker.evaluator.length):
        movers[trail[k]] = 0
    for ply in range(1, depth + 1):
        movers[tree.nodes[walker.path[ply]].move] = 0
