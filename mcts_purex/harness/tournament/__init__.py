"""Tournaments: players, referees, pairs of games, Elo and sequential tests."""
