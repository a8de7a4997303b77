"""Likelihoods of outcome counts under a hypothesis about strength (Van den Bergh's GSPRT).

Counts are of outcomes evenly spaced from 0 to 1: five for pairs of games, three for single ones.
"""

import math
from collections.abc import Sequence

import numpy as np
from scipy.optimize import brentq

from mcts_purex.compiled.struct import Array

EMPTY = 1e-3  # stands for a count of zero, as in fishtest
NORMALISED = 800 / math.log(10)  # normalised Elo per standard deviation of one game


def smoothed(counts: Sequence[int]) -> tuple[Array, Array]:
    """The outcomes and their counts."""
    return np.linspace(0, 1, len(counts)), np.array([count or EMPTY for count in counts], float)


def _tilt(shares: Array, excess: Array) -> Array:
    """The likeliest distribution under which `excess` has mean zero."""
    terms = list(zip(shares.tolist(), excess.tolist(), strict=True))
    low, high = -1 / excess.max(), -1 / excess.min()
    pull = brentq(
        lambda x: sum(p * a / (1 + x * a) for p, a in terms),
        low * (1 - 1e-14),
        high * (1 - 1e-14),
        xtol=1e-15,
        maxiter=500,
    )
    tilted = shares / (1 + pull * excess)
    return tilted / tilted.sum()


def given_score(counts: Sequence[int], score: float) -> float:
    """The greatest log-likelihood among distributions with this mean."""
    outcomes, weights = smoothed(counts)
    return float(weights @ np.log(_tilt(weights / weights.sum(), outcomes - score)))


def given_normalised(counts: Sequence[int], elo: float) -> float:
    """The greatest among those with this normalised Elo. The constraint (mean - ½) = t * deviation
    is linearised at the last solution until that stops moving."""
    outcomes, weights = smoothed(counts)
    t = elo / NORMALISED * math.sqrt((len(counts) - 1) / 2)

    def excess(shares: Array) -> Array:
        mean = shares @ outcomes
        variance = shares @ (outcomes - mean) ** 2
        return outcomes - 0.5 - t * ((outcomes - mean) ** 2 + variance) / (2 * math.sqrt(variance))

    def climb(peak: float) -> float:
        """From a start that meets the constraint, the excess has both signs however large t is."""

        def peaked(slope: float) -> Array:
            return (odds := np.exp(-slope * abs(outcomes - peak))) / odds.sum()

        shares = peaked(brentq(lambda slope: peaked(slope) @ excess(peaked(slope)), -1, 60))
        for _ in range(500):
            step = _tilt(weights / weights.sum(), excess(shares)) - shares
            while (moved := excess(shares + step)).min() >= 0 or moved.max() <= 0:
                step /= 2
            shares += step / (1 + abs(t))
            if np.abs(step).max() < 1e-10:
                break
        return float(weights @ np.log(shares))

    # A large t can be met near any outcome on its side of ½, and each has a maximum of its own.
    peaks = outcomes[(outcomes - 0.5) * t > 0] if abs(t) > 0.5 else [float(t > 0)]
    return max(map(climb, peaks))


def expected_score(elo: float) -> float:
    return 1 / (1 + 10 ** (-elo / 400))


def llr(counts: Sequence[int], elo0: float, elo1: float, model: str) -> float:
    """The log-likelihood ratio of H1 (the strength is `elo1`) to H0 (it is `elo0`)."""
    if not any(counts):
        return 0.0
    if model == "logistic":
        return given_score(counts, expected_score(elo1)) - given_score(counts, expected_score(elo0))
    return given_normalised(counts, elo1) - given_normalised(counts, elo0)
