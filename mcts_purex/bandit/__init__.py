"""The paper's bandit game: allocations, recommendations, budgets and the loop. Knows no game."""
