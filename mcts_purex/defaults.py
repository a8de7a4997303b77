"""Defaults and limits that must be known before Numba is imported."""

STRATEGY = "ucb:alpha=0.5/eba"  # for a game that is not listed
STRATEGIES = {"chess": "uct"}

HASH, MAX_HASH = 256, 2**20  # MB
MAX_THREADS = 256
