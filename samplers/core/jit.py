"""How kernels are compiled, and the signatures that join a target to a sampler."""

import functools
import sys
from collections.abc import Callable
from time import perf_counter_ns
from typing import Any, TypeVar, cast

import numba
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils, codegen, compiler
from numba.extending import is_jitted, overload, register_jitable

from samplers.core import cache

Function = TypeVar("Function", bound=Callable[..., Any])

VECTOR = types.float64[::1]
MATRIX = types.float64[:, ::1]
LOG_DENSITY = types.float64(VECTOR, VECTOR, VECTOR)  # position, params, gradient_out
LOG_VALUE = types.float64(VECTOR, VECTOR)  # position, params

# Kernels allocate nothing, so they can do without reference counts, which would cost more than a
# 2-D leapfrog step. Dividing by zero gives inf or NaN, as it does in NumPy.
_OPTIONS = {"error_model": "numpy", "_nrt": False}


class _Library(codegen.JITCodeLibrary):
    """Makes a kernel call its own copies of its parts. Numba would link it to whichever copies the
    process met first. Those are optimised differently and round differently, so that a seed's
    draws would depend on what was in the cache."""

    def _optimize_final_module(self) -> None:
        for part in self._final_module.functions:
            if part.linkage == binding.Linkage.linkonce_odr and part.name.startswith("_ZN"):
                # LLVM may drop a private copy's unused arguments, so a search for the original's
                # address, which goes by name, must never find one.
                part.linkage, part.name = "internal", f"{part.name}.own"
        super()._optimize_final_module()


class _Compiler(compiler.Compiler):
    def compile_extra(self, func: Callable[..., object]) -> compiler.CompileResult:
        self.state.library = _Library(self.state.targetctx.codegen(), func.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(func)


def kernel(
    signature: object, *, cached: bool = True, **options: object
) -> Callable[[Function], Function]:
    """Compile an entry point now. It releases the GIL, and is kept on disk if `cached`."""

    def compile_now(function: Function) -> Function:
        compiled = numba.njit(nogil=True, pipeline_class=_Compiler, **_OPTIONS | options)(function)
        if is_jitted(compiled):  # NUMBA_DISABLE_JIT leaves it as Python
            if cached:
                compiled._cache = cache.KernelCache(function)
            for each in signature if isinstance(signature, list) else [signature]:
                compiled.compile(each)
            compiled.disable_compile()
            _remember_addresses(compiled)
        return cast(Function, compiled)

    return compile_now


def _remember_addresses(compiled: numba.core.dispatcher.Dispatcher) -> None:
    """Numba looks a function up in LLVM, twice, each time that it is passed to a kernel."""
    compiled.get_compile_result = functools.cache(compiled.get_compile_result)
    for each in compiled.overloads.values():
        each.library.get_pointer_to_function = functools.cache(each.library.get_pointer_to_function)


def inlined(function: Function) -> Function:
    """A part of a kernel. Called from Python it runs as plain Python."""
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))


def allocating(function: Function) -> Function:
    """A part of a kernel that, unlike an `inlined` one, may make arrays."""
    return cast(Function, register_jitable(**_OPTIONS | {"_nrt": True})(function))


def reordered(function: Function) -> Function:
    """Like `inlined`, but sums may be reordered to use SIMD. NaN tests are still honoured."""
    options = _OPTIONS | {"fastmath": {"reassoc", "contract"}}
    return cast(Function, register_jitable(forceinline=True, **options)(function))


def clock() -> float:
    """Seconds on Python's performance counter. A kernel that times itself excludes the cost of
    being called and of waiting for the GIL, which would swamp a 300-draw run."""
    return 1e-9 * perf_counter_ns()


@numba.extending.intrinsic
def _nanoseconds(_typing: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, _arguments: Any) -> Any:
        def call(name: str, result: Any, *arguments: Any) -> Any:
            kind = ir.FunctionType(result, [argument.type for argument in arguments])
            return builder.call(
                cgutils.get_or_insert_function(builder.module, kind, name), arguments
            )

        if sys.version_info < (3, 13):
            return call("_PyTime_GetPerfCounter", ir.IntType(64))
        out = cgutils.alloca_once(builder, ir.IntType(64))
        call("PyTime_PerfCounterRaw", ir.IntType(32), out)
        return builder.load(out)

    return types.int64(), generate


@overload(clock, strict=False, jit_options=_OPTIONS)
def _compiled_clock() -> Callable[[], float]:
    return lambda: 1e-9 * _nanoseconds()
