"""Proving wins, losses and draws from the ends of the game upwards."""

from mcts_purex.bandit.loop import DRAWN
from mcts_purex.compiled.atomic import acquire, compare_and_swap
from mcts_purex.compiled.jit import callback, inline
from mcts_purex.games.evaluator import CHANCE
from mcts_purex.search.tree import FULL, PROOF, WORDS, Tree, edges, proof_at, proof_of

# A prober's verdict counts as a win or a loss so many plies further on, which is beyond any line.
# So a win that can be shown to the end is preferred to it, and the two can be told apart.
VERDICT = DRAWN // 2


@inline
def proof_of_reward(reward: float) -> int:
    """Of a move that ends the game. Rewards other than 0, ½ and 1 prove nothing."""
    return 1 if reward == 1 else -1 if reward == 0 else DRAWN if reward == 0.5 else 0


@inline
def reward_of_proof(proof: int) -> float:
    return 0.5 if proof == DRAWN else 1.0 if proof > 0 else 0.0


@inline
def set_proof(tree: Tree, index: int, proof: int) -> None:
    """The first proof stands, even if another thread finds a shorter one: the proofs above it
    have counted its plies."""
    node, place = tree.cells[index], index * WORDS + PROOF
    stored = (tree.draw if proof == DRAWN else proof) & FULL
    while True:
        held = acquire(tree.words, place)
        if proof_at(tree, index):
            return
        proven = held & ~(FULL << 16) | stored << 16
        if compare_and_swap(tree.words, place, held, proven, tree.threaded) == held:
            break
    node.value, node.variance = reward_of_proof(proof), 0
    node.minimax = int(reward_of_proof(proof) * FULL + 0.5)


@callback
def prove(tree: Tree, index: int, side: int) -> int:
    """A node's proof for `side`, from those of its children, or 0."""
    node = tree.cells[index]
    wins, draws, losses, shortest, longest = 0, 0, 0, DRAWN, 0
    for _, word in edges(tree.words, index):
        proof = proof_of(tree, word)
        if proof == DRAWN:
            draws += 1
        elif proof > 0:
            wins, shortest, longest = wins + 1, min(shortest, proof), max(longest, proof)
        elif proof:
            losses, longest = losses + 1, max(longest, -proof)
    sign = 1 if node.mover & 1 == side else -1
    if losses == node.moves:
        return -sign * (longest + 1)
    if node.mover == CHANCE:  # only what every outcome agrees on is sure
        return sign * (longest + 1) if wins == node.moves else DRAWN * (draws == node.moves)
    if wins:
        return sign * (shortest + 1)
    escaped = tree.mate_within and node.mover != tree.side  # against a mate search, one is enough
    return DRAWN if draws and (escaped or draws + losses == node.moves) else 0
