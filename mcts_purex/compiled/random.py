"""Seeded random numbers for kernels. The state is the `random` field of any struct."""

import hashlib
import math
from typing import Any

from mcts_purex.compiled.bits import high_product, plus, shift, signed
from mcts_purex.compiled.jit import inline

# Wang Yi's wyrand: a counter, scrambled by one wide multiplication.
_STEP, _SCRAMBLE = signed(0xA0761D6478BD642F), signed(0xE7037ED1A0B428DB)


def derive(*parts: object) -> int:
    """A generator state that depends on nothing but `parts`."""
    digest = hashlib.blake2b(repr(parts).encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)


@inline
def word(owner: Any) -> int:
    state = owner.random = plus(owner.random, _STEP)
    return high_product(state, state ^ _SCRAMBLE) ^ (state * (state ^ _SCRAMBLE))


@inline
def below(owner: Any, bound: int) -> int:
    """A uniform integer in [0, bound)."""
    return high_product(word(owner), bound)


@inline
def unit(owner: Any) -> float:
    """A uniform number in (0, 1)."""
    return (shift(word(owner), 12) + 0.5) * 2.0**-52


@inline
def normal(owner: Any) -> float:
    return math.sqrt(-2 * math.log(unit(owner))) * math.cos(math.tau * unit(owner))
