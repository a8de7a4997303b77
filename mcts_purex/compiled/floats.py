"""Vectors of eight 32-bit floats that stay in registers, for kernels only. They add and subtract.

Lanes never mix, and `fma` always rounds once, so the result is the same on every CPU. Loads and
stores are not bounds-checked.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from mcts_purex.compiled.jit import primitive

LANES = 8
type Floats = Any
_I32, _VECTOR = ir.IntType(32), ir.VectorType(ir.FloatType(), LANES)


class FloatsType(types.Type):
    pass


_FLOATS = FloatsType(f"float32x{LANES}")


@register_model(FloatsType)
class _FloatsModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: FloatsType) -> None:
        super().__init__(manager, kind, _VECTOR)


def _pointer(context: Any, builder: Any, signature: Any, array: Any, start: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, array).data
    return builder.bitcast(builder.gep(data, [start]), _VECTOR.as_pointer())


def _splat(builder: Any, number: Any) -> Any:
    first = builder.insert_element(_VECTOR(None), number, _I32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_I32, LANES)(None))


@primitive(lambda array, start: _FLOATS(array, types.int64))
def load(context: Any, builder: Any, signature: Any, array: Any, start: Any) -> Any:
    """`load(array, start)`"""
    return builder.load(_pointer(context, builder, signature, array, start), align=4)


@primitive(lambda array, start, vector: types.none(array, types.int64, _FLOATS))
def store(context: Any, builder: Any, signature: Any, array: Any, start: Any, vector: Any) -> Any:
    """`store(array, start, vector)`"""
    builder.store(vector, _pointer(context, builder, signature, array, start), align=4)
    return context.get_dummy_value()


@primitive(lambda number: _FLOATS(types.float32))
def splat(context: Any, builder: Any, signature: Any, number: Any) -> Any:
    """`splat(number)` has it in every lane."""
    return _splat(builder, number)


@primitive(lambda a, b, c: _FLOATS(_FLOATS, _FLOATS, _FLOATS))
def fma(context: Any, builder: Any, signature: Any, a: Any, b: Any, c: Any) -> Any:
    """`fma(a, b, c)` is a * b + c."""
    kind = ir.FunctionType(_VECTOR, [_VECTOR] * 3)
    fused = cgutils.get_or_insert_function(builder.module, kind, f"llvm.fma.v{LANES}f32")
    return builder.call(fused, [a, b, c])


@primitive(lambda a, b: _FLOATS(_FLOATS, _FLOATS))
def maximum(context: Any, builder: Any, signature: Any, a: Any, b: Any) -> Any:
    """`maximum(a, b)`"""
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _define(operation: Callable[..., Any], instruction: str) -> None:
    type_callable(operation)(lambda context: lambda a, b: _FLOATS if a == b == _FLOATS else None)
    lower_builtin(operation, FloatsType, FloatsType)(
        lambda context, builder, signature, values: getattr(builder, instruction)(*values)
    )


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
