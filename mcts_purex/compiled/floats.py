"""More for the `vectors` of eight 32-bit floats.

Lanes never mix, and `fma` always rounds once, so the result is the same on every CPU.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from mcts_purex.compiled.jit import primitive
from mcts_purex.compiled.vectors import VectorType, address_of, repeat

LANES = 8
type Floats = Any
_FLOATS = VectorType(types.float32, LANES)


@primitive(lambda array, start: _FLOATS(array, types.int64))
def load(context: Any, builder: Any, signature: Any, array: Any, start: Any) -> Any:
    """`load(array, start)`"""
    address = address_of(context, builder, signature.args[0], array, start, LANES)
    return builder.load(address, align=4)


@primitive(lambda number: _FLOATS(types.float32))
def splat(context: Any, builder: Any, signature: Any, number: Any) -> Any:
    """`splat(number)` has it in every lane."""
    return repeat(builder, number, LANES)


@primitive(lambda a, b, c: _FLOATS(_FLOATS, _FLOATS, _FLOATS))
def fma(context: Any, builder: Any, signature: Any, a: Any, b: Any, c: Any) -> Any:
    """`fma(a, b, c)` is a * b + c."""
    kind = ir.FunctionType(a.type, [a.type] * 3)
    fused = cgutils.get_or_insert_function(builder.module, kind, f"llvm.fma.v{LANES}f32")
    return builder.call(fused, [a, b, c])


@primitive(lambda a, b: _FLOATS(_FLOATS, _FLOATS))
def maximum(context: Any, builder: Any, signature: Any, a: Any, b: Any) -> Any:
    """`maximum(a, b)`"""
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)
