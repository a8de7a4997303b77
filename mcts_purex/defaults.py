"""Defaults and limits that must be known before Numba is imported."""

STRATEGY = "ucb:alpha=0.5/eba"  # for a game that is not listed
STRATEGIES = {"chess": "contend/posterior"}

HASH, MAX_HASH = 256, 2**20  # MB
MAX_THREADS = 256

# Numba makes objects by the million; collecting at Python's usual pace slows start-up by a fifth.
GC_THRESHOLD = 100_000
