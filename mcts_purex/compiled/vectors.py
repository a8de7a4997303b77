"""Vectors that stay in registers, for kernels only. They take `+`, `-` and `*`.

LLVM splits a vector over whatever registers the CPU has, and the result is the same on all.
Loads and stores are not bounds-checked.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from mcts_purex.compiled.jit import primitive

_I32, _I64 = ir.IntType(32), ir.IntType(64)


class VectorType(types.Type):
    def __init__(self, item: Any, lanes: int) -> None:
        self.item, self.lanes = item, lanes
        super().__init__(f"{item}x{lanes}")


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: VectorType) -> None:
        item = manager.lookup(kind.item).get_value_type()
        super().__init__(manager, kind, ir.VectorType(item, kind.lanes))


def repeat(builder: Any, item: Any, lanes: int) -> Any:
    first = builder.insert_element(ir.VectorType(item.type, lanes)(None), item, _I32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_I32, lanes)(None))


def _splat(builder: Any, word: Any, like: Any) -> Any:
    return repeat(builder, builder.trunc(word, like.type.element), like.type.count)


def _total(builder: Any, vector: Any) -> Any:
    name = f"llvm.vector.reduce.add.v{vector.type.count}i32"
    reduce = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(_I32, [vector.type]), name
    )
    return builder.sext(builder.call(reduce, [vector]), _I64)


def address_of(context: Any, builder: Any, kind: Any, array: Any, start: Any, lanes: int) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    vector = ir.VectorType(data.type.pointee, lanes)
    return builder.bitcast(builder.gep(data, [start]), vector.as_pointer())


def _load_type(array: Any, start: Any, lanes: Any) -> Any:
    vector = VectorType(
        types.int16 if array.dtype == types.int8 else array.dtype, lanes.literal_value
    )
    return vector(array, types.int64, lanes)


@primitive(_load_type)
def load(context: Any, builder: Any, signature: Any, array: Any, start: Any, lanes: Any) -> Any:
    """`load(array, start, lanes)`, where `lanes` is a constant. Bytes are widened to 16 bits."""
    vector = context.get_value_type(signature.return_type)
    address = address_of(context, builder, signature.args[0], array, start, vector.count)
    return builder.sext(builder.load(address, align=1), vector)


@primitive(lambda array, start, vector: types.none(array, types.int64, vector))
def store(context: Any, builder: Any, signature: Any, array: Any, start: Any, vector: Any) -> Any:
    """`store(array, start, vector)`, where the array's items are as wide as the lanes."""
    address = address_of(context, builder, signature.args[0], array, start, vector.type.count)
    builder.store(vector, address, align=1)
    return context.get_dummy_value()


def _define(operation: Callable[..., Any], instruction: str) -> None:
    def lower(context: Any, builder: Any, signature: Any, vectors: Any) -> Any:
        prefix = "f" if isinstance(signature.return_type.item, types.Float) else ""
        return getattr(builder, prefix + instruction)(*vectors)

    def typer(a: Any, b: Any) -> Any:
        return a if isinstance(a, VectorType) and a == b else None

    type_callable(operation)(lambda context: typer)
    lower_builtin(operation, VectorType, VectorType)(lower)


_define(operator.add, "add")
_define(operator.sub, "sub")
_define(operator.mul, "mul")


@primitive(lambda vector, top: vector(vector, types.int64))
def clip(context: Any, builder: Any, signature: Any, vector: Any, top: Any) -> Any:
    """`clip(vector, top)` holds each lane between 0 and `top`."""
    low, high = vector.type(None), _splat(builder, top, vector)
    vector = builder.select(builder.icmp_signed(">", vector, low), vector, low)
    return builder.select(builder.icmp_signed("<", vector, high), vector, high)


@primitive(lambda vector, places: vector(vector, types.int64))
def shift_down(context: Any, builder: Any, signature: Any, vector: Any, places: Any) -> Any:
    return builder.ashr(vector, _splat(builder, places, vector))


@primitive(lambda a, b: types.int64(a, b))
def dot(context: Any, builder: Any, signature: Any, a: Any, b: Any) -> Any:
    """`dot(a, b)` of 16-bit vectors, summed in 32 bits."""
    wide = ir.VectorType(_I32, a.type.count)
    return _total(builder, builder.mul(builder.sext(a, wide), builder.sext(b, wide)))


@primitive(lambda vector, word: types.int64(vector, types.int64))
def count_above(context: Any, builder: Any, signature: Any, vector: Any, word: Any) -> Any:
    """`count_above(vector, word)`, for fewer than 64 lanes."""
    above = builder.icmp_signed(">", vector, _splat(builder, word, vector))
    return builder.ctpop(builder.zext(builder.bitcast(above, ir.IntType(vector.type.count)), _I64))
