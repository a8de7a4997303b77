"""Compiler options and the disk cache, defined once."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite.binding
import numba
import platformdirs
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

F = TypeVar("F", bound=Callable[..., Any])

_COMMON = {"error_model": "numpy", "no_cfunc_wrapper": True}


def _digest_sources() -> str:
    package, digest = Path(__file__).parents[1], hashlib.sha256()
    for layer in ("compiled", "bandit", "search", "games"):
        for path in sorted((package / layer).rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


# Numba checks only a kernel's own file, so the folder is named after all that kernels can include.
SOURCES = _digest_sources()
_CACHES = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("mcts-purex")
# And after the CPU, or machines that share a home folder would race for the same files.
_VARIANT = llvmlite.binding.get_host_cpu_name() + ("-checked" if numba.config.BOUNDSCHECK else "")
CACHE = str(Path(_CACHES, f"{SOURCES}-{_VARIANT}"))


def is_ours(function: Callable[..., Any]) -> bool:
    return function.__module__.startswith("mcts_purex.")


def kernel(function: F, **options: Any) -> F:
    """Compile a function that is called from Python or through a `Struct`'s function field.

    Ours allocate nothing and are cached. A user's may allocate, is bounds-checked, and is never
    cached, so an edit always takes effect.
    """
    if not is_ours(function):
        return cast(F, numba.njit(nogil=True, boundscheck=True, **_COMMON)(function))
    previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, CACHE
    try:
        compiler = numba.njit(nogil=True, cache=True, _nrt=False, **_COMMON, **options)
        return cast(F, compiler(function))
    finally:
        numba.config.CACHE_DIR = previous


def callback(function: F) -> F:
    """A kernel that only compiled code may call; without a Python wrapper it compiles sooner."""
    return kernel(function, no_cpython_wrapper=True)


def inline(function: F) -> F:
    """Compile a helper into its callers. Only compiled code may call it."""
    if not is_ours(function):
        return kernel(function)
    compiler = numba.njit(forceinline=True, no_cpython_wrapper=True, _nrt=False, **_COMMON)
    return cast(F, compiler(function))


def primitive(typer: Callable[..., Any]) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Define an operation by the LLVM it emits, `emit(context, builder, signature, *arguments)`.

    `typer` maps the arguments' types to the signature.
    """

    def define(emit: Callable[..., Any]) -> Callable[..., Any]:
        class Template(AbstractTemplate):
            key = emit
            prefer_literal = True

            def generic(self, arguments: Any, keywords: Any) -> Any:
                return typer(*arguments)

        infer_global(emit, numba.types.Function(Template))
        lower_builtin(emit, numba.types.VarArg(numba.types.Any))(
            lambda context, builder, signature, values: emit(context, builder, signature, *values)
        )
        return emit

    return define
