"""The explicit bounds of Bubeck, Munos and Stoltz on expected regret after `n` pulls.

Each returns None where its conditions do not hold. `means` are those of Bernoulli arms, or of any
others with rewards in [0, 1].
"""

import functools
import math
from collections.abc import Callable, Sequence

import numpy as np


def _gaps(means: Sequence[float]) -> list[float]:
    """Of the arms that are not best."""
    best = max(means)
    return [best - mean for mean in means if mean < best]


def proposition_1(means: Sequence[float], n: int) -> float | None:
    """uniform/eba. It holds at multiples of K, where every arm has as many pulls."""
    if n < len(means) or n % len(means):
        return None
    return sum(gap * math.exp(-gap * gap * (n // len(means))) for gap in _gaps(means))


def proposition_1_sharper(means: Sequence[float], n: int, eta: float = 0.5) -> float | None:
    """uniform/eba, without the sum over arms but only for large n."""
    count, gaps = len(means), _gaps(means)
    if not gaps or not 0 < eta < 1 or n % count:
        return None
    if n < max(count, count * math.log(count) / (eta * min(gaps)) ** 2):
        return None
    return max(gaps) * math.exp(-((1 - eta) ** 2) / 2 * (n // count) * min(gaps) ** 2)


def corollary_3(count: int, n: int) -> float | None:
    """uniform/eba, whatever the arms. The paper prints n + K; this is the n - K of its proof."""
    return (
        2 * math.sqrt(count * math.log(count) / (n - count))
        if n > count and not n % count
        else None
    )


def lemma_1(means: Sequence[float], n: int, alpha: float, shares: Sequence[float]) -> float | None:
    """ucb/mpa, given `shares` that sum to 1, none greater than that of a best arm."""
    best = max(means)
    star = min((i for i, mean in enumerate(means) if mean == best), key=shares.__getitem__)
    worse = [share for mean, share in zip(means, shares, strict=True) if mean < best]
    if alpha <= 1 or not math.isclose(sum(shares), 1) or max(worse, default=0) > shares[star]:
        return None
    for mean, share in zip(means, shares, strict=True):
        needed = 1 + 4 * alpha * math.log(n) / (best - mean) ** 2 if mean < best else 0
        if share * n < max(needed, len(means) + 2):
            return None
    others = (share for i, share in enumerate(shares) if i != star)
    return sum((share * n - 1) ** (2 * (1 - alpha)) for share in others) / (alpha - 1)


def _tail(count: int, n: int, alpha: float) -> float:
    return count / (alpha - 1) * (n / count - 1) ** (2 * (1 - alpha))


def theorem_2(means: Sequence[float], n: int, alpha: float) -> float | None:
    """ucb/mpa."""
    count, gaps = len(means), _gaps(means)
    if alpha <= 1 or not gaps or n < count * (count + 2):
        return None
    return (
        _tail(count, n, alpha)
        if n >= count + 4 * count * alpha * math.log(n) / min(gaps) ** 2
        else None
    )


def theorem_3(count: int, n: int, alpha: float) -> float | None:
    """ucb/mpa, whatever the arms."""
    if alpha <= 1 or n < count * (count + 2):
        return None
    return math.sqrt(4 * count * alpha * math.log(n) / (n - count)) + _tail(count, n, alpha)


def theorem_5(means: Sequence[float], n: int, alpha: float) -> float | None:
    """ucb/mpa: Lemma 1 with shares in proportion to 1 / gap²."""
    gaps = _gaps(means)
    if alpha <= 1 or not gaps or n < 2:
        return None
    all_gaps = gaps + [min(gaps)] * (len(means) - len(gaps))
    beta = 1 / sum(gap**-2 for gap in all_gaps)
    if n / math.log(n) < (4 * alpha + 1) / beta or n < (len(means) + 2) * max(gaps) ** 2 / beta:
        return None
    return sum((beta * n / gap**2 - 1) ** (2 * (1 - alpha)) for gap in all_gaps[:-1]) / (alpha - 1)


def remark_2(count: int, n: int) -> float | None:
    """No strategy does better on all bandits of `count` arms. On a given one it may."""
    return math.sqrt(count / n) / 20 if n >= count >= 2 else None


def remark_3(count: int, n: int, alpha: float) -> float | None:
    """ucb/edp, whatever the arms. Times n, it bounds UCB's cumulative regret."""
    if alpha <= 1:
        return None
    return math.sqrt((4 * alpha * math.log(n) + 3 / 2 + 1 / (2 * (alpha - 1))) * count / n)


def for_strategy(
    family: str, alpha: float, means: Sequence[float]
) -> dict[str, Callable[[int], float | None]]:
    """The upper bounds on the simple regret of `allocation/recommendation`, as functions of n."""
    count, given = len(means), functools.partial
    table: dict[str, dict[str, Callable[[int], float | None]]] = {
        "uniform/eba": {
            "Proposition 1": given(proposition_1, means),
            "Proposition 1, η = ½": given(proposition_1_sharper, means),
            "Corollary 3": given(corollary_3, count),
        },
        "ucb/mpa": {
            "Theorem 2": given(theorem_2, means, alpha=alpha),
            "Theorem 3": given(theorem_3, count, alpha=alpha),
            "Theorem 5": given(theorem_5, means, alpha=alpha),
            "Lemma 1, equal shares": given(lemma_1, means, alpha=alpha, shares=[1 / count] * count),
        },
        "ucb/edp": {"Remark 3": given(remark_3, count, alpha=alpha)},
    }
    return table.get(family, {})


def exact_uniform_eba(means: Sequence[float], n: int) -> float:
    """The expected simple regret of uniform/eba on Bernoulli arms, at a multiple n of K."""
    from scipy.stats import binom

    if n < len(means) or n % len(means):
        raise ValueError(f"{n} is not a multiple of the {len(means)} arms")
    wins, column = np.arange(n // len(means) + 1), np.array(means)[:, None]
    level, under = binom.pmf(wins, wins[-1], column), binom.cdf(wins - 1, wins[-1], column)
    # Ties go by lot. An arm's lot is u, and the chance of beating the rest is a polynomial in u.
    lots, weights = np.polynomial.legendre.leggauss(len(means) // 2 + 1)
    regret = 0.0
    for lot, weight in zip((lots + 1) / 2, weights / 2, strict=True):
        beaten = np.maximum(under + lot * level, 1e-300)
        chosen = (level * (beaten.prod(0) / beaten)).sum(1)
        regret += weight * float(chosen @ (max(means) - column[:, 0]))
    return regret
