"""Atomic operations on an int64 field, named by a literal, of a `Struct` or a NumPy record."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types

from mcts_purex.compiled.jit import primitive

_WORD = ir.IntType(64)


def _atomic(emit: Callable[..., Any]) -> Callable[..., int]:
    def typer(owner: Any, field: Any, *words: Any) -> Any:
        return types.int64(owner, field, *[types.int64] * len(words))

    def lower(context: Any, builder: Any, signature: Any, base: Any, _: Any, *words: Any) -> Any:
        owner, name = signature.args[0], signature.args[1].literal_value
        fields = owner.fields if isinstance(owner, types.Record) else owner.struct.fields
        start = builder.bitcast(base, ir.IntType(8).as_pointer())
        slot = builder.gep(start, [_WORD(fields[name].offset)])
        return emit(builder, builder.bitcast(slot, _WORD.as_pointer()), *words)

    return primitive(typer)(lower)


def _compare_and_swap(builder: Any, slot: Any, expected: Any, word: Any) -> Any:
    return builder.extract_value(builder.cmpxchg(slot, expected, word, "acq_rel", "acquire"), 0)


# Each returns what the field held before.
acquire = _atomic(lambda builder, slot: builder.load_atomic(slot, "acquire", 8))
exchange = _atomic(lambda builder, slot, word: builder.atomic_rmw("xchg", slot, word, "seq_cst"))
fetch_add = _atomic(lambda builder, slot, word: builder.atomic_rmw("add", slot, word, "monotonic"))
compare_and_swap = _atomic(_compare_and_swap)
