"""Turning a prober's verdicts into proofs. None of this is compiled until a search has one."""

from collections.abc import Sequence

import numpy as np

from mcts_purex.bandit.loop import DRAWN, settle
from mcts_purex.compiled.atomic import fetch_add
from mcts_purex.compiled.bits import unsigned
from mcts_purex.compiled.jit import callback, inline, kernel
from mcts_purex.compiled.struct import copy_bytes
from mcts_purex.games.evaluator import list_moves, turn_after
from mcts_purex.games.prober import UNKNOWN, Prober
from mcts_purex.search.proofs import VERDICT, proof_of_reward, reward_of_proof, set_proof
from mcts_purex.search.root import prove_edge
from mcts_purex.search.simulate import set_reward
from mcts_purex.search.tree import FULL
from mcts_purex.search.walker import Walker

# A thorough probe costs tens of simulations, so beneath these plies it waits for some visits.
SHALLOW, PATIENCE = 2, 4


@inline
def probe_move(walker: Walker, side: int, thorough: bool) -> int:
    """The proof of the move by which `side` has reached `walker.position`, or 0."""
    evaluator, position, prober = walker.evaluator, walker.position, walker.prober
    reward = prober.probe(prober, position, thorough)
    if reward == UNKNOWN or not list_moves(evaluator, position, evaluator.moves):
        return 0  # the end of the game makes a better proof
    fetch_add(prober, "hits", 1, walker.tree.threaded)
    own = turn_after(evaluator, position, side) & 1 == side
    proof = proof_of_reward(reward if own else 1 - reward)
    return proof if proof == DRAWN else proof * (VERDICT + 1)


@callback
def probe_step(walker: Walker, visits: int) -> int:
    """True if a verdict ends the descent here. The reward is then set."""
    tree, step = walker.tree, walker.path[unsigned(walker.depth)]
    proof = probe_move(walker, step.side, walker.depth <= SHALLOW or visits >= PATIENCE)
    if not proof:
        return False
    set_reward(walker, step.side, reward_of_proof(proof))
    step.node = step.node or walker.promote(walker, step.edge)
    walker.proven = step.node != 0
    if step.node:
        set_proof(tree, step.node, proof)
    return True


@kernel
def _probe_arms(walker: Walker, count: int) -> None:
    tree, position = walker.tree, walker.position
    for k in range(count):
        arm = int(walker.replies[k])
        if not (walker.bandit.proof[arm] or walker.bandit.solved):
            copy_bytes(position, tree.position, tree.copied)
            walker.evaluator.play(position, tree.words[tree.arms[arm]] & FULL)
            position.depth = 1
            proof = probe_move(walker, tree.side, True)
            if proof and prove_edge(walker, tree.arms[arm], proof):
                settle(walker.bandit, arm, walker.review(walker, arm))


def probe_arms(walker: Walker) -> None:
    """Probe the root's moves, since a strategy may never pull one that looks poor. The most natural
    come first, because the first of equal wins is played."""
    count = walker.bandit.count
    walker.replies[:count] = np.argsort(-walker.bandit.prior, kind="stable")
    _probe_arms(walker, count)


def attach(walkers: Sequence[Walker], prober: Prober) -> None:
    """Also compiles what probing needs."""
    for walker in walkers:
        walker.prober, walker.probe_step = prober, probe_step
    _probe_arms(walkers[0], 0)
