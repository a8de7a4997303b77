"""Machine instructions on 64-bit words, for kernels only.

Bitboards are plain signed integers, since Numba turns a mix of signed and unsigned into floats.
Its signed `+` and `-` must not overflow and its `>>` copies the sign, hence `minus` and `shift`.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types

from mcts_purex.compiled.jit import primitive

_WORD, _WIDE = ir.IntType(64), ir.IntType(128)


def signed(word: int) -> int:
    """The constant that has these 64 bits."""
    return (word + 2**63) % 2**64 - 2**63


def _instruction(emit: Callable[..., Any]) -> Callable[..., int]:
    define = primitive(lambda *words: types.int64(*[types.int64] * len(words)))
    return define(lambda context, builder, signature, *words: emit(builder, *words))


def _high_product(builder: Any, a: Any, b: Any) -> Any:
    product = builder.mul(builder.zext(a, _WIDE), builder.zext(b, _WIDE))
    return builder.trunc(builder.lshr(product, _WIDE(64)), _WORD)


def _rotate(builder: Any, a: Any, places: Any) -> Any:
    back = builder.and_(builder.neg(places), _WORD(63))
    return builder.or_(builder.shl(a, places), builder.lshr(a, back))


popcount = _instruction(lambda builder, a: builder.ctpop(a))
lowest = _instruction(lambda builder, a: builder.cttz(a, ir.IntType(1)(0)))
highest = _instruction(lambda builder, a: builder.xor(builder.ctlz(a, ir.IntType(1)(0)), _WORD(63)))
unsigned = _instruction(lambda builder, a: builder.and_(a, _WORD(2**63 - 1)))  # indexes faster
without_lowest = _instruction(lambda builder, a: builder.and_(a, builder.sub(a, _WORD(1))))
byteswap = _instruction(lambda builder, a: builder.bswap(a))
shift = _instruction(lambda builder, a, places: builder.lshr(a, places))
plus = _instruction(lambda builder, a, b: builder.add(a, b))
minus = _instruction(lambda builder, a, b: builder.sub(a, b))
remainder = _instruction(lambda builder, a, b: builder.urem(a, b))
rotate = _instruction(_rotate)
high_product = _instruction(_high_product)
