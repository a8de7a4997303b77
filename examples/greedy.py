"""An allocation and a recommendation as a plug-in: `epsilon-greedy:epsilon=0.3/cautious`."""

from mcts_purex import allocation, best, recommendation, unit


@allocation
def epsilon_greedy(arms, epsilon=0.5):
    explore = unit(arms) < epsilon
    return best(arms, arms.width if explore else arms.mean)


@recommendation
def cautious(arms, z=0.5):
    return best(arms, arms.mean - z * arms.width)
