"""Turns a tape into a target's two kernels, instruction by instruction, with no source text."""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.extending import intrinsic

from samplers.core.jit import LOG_DENSITY, LOG_VALUE, inlined, kernel
from samplers.core.records import Array
from sim.targets.formula.special import digamma, erfcx
from sim.targets.formula.tape import OPERATIONS, Tape, X, Y

_INSTRUCTIONS = {"add": "fadd", "subtract": "fsub", "multiply": "fmul", "divide": "fdiv"}
_MOST_FACTORS = 8  # a whole power up to this is multiplied out, which is far faster than pow

inlined(digamma)
inlined(erfcx)


def compile_kernels(
    tape: Tape, value: int, slopes: tuple[int, int]
) -> tuple[Callable[[Array, Array, Array], float], Callable[[Array, Array], float]]:
    """`log_density` and `log_value`. A formula in one variable has a position of one number."""
    last = int(len(tape.variables(value)) > 1)
    if not last:
        slopes = (slopes[tape.variables(value) == (Y,)],) * 2
    value_alone, value_and_slopes = _evaluator(tape, value), _evaluator(tape, value, *slopes)

    def log_density(position: Array, params: Array, gradient: Array) -> float:
        height, gradient[0], gradient[last] = value_and_slopes(position[0], position[last])
        return height

    def log_value(position: Array, params: Array) -> float:
        return value_alone(position[0], position[last])[0]

    return kernel(LOG_DENSITY, cached=False)(log_density), kernel(LOG_VALUE, cached=False)(
        log_value
    )


def _evaluator(tape: Tape, *outputs: int) -> Any:
    """A function of x and y, for use inside a kernel, that gives the entries at `outputs`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def call(operation: str, *operands: Any) -> Any:
            function = context.typing_context.resolve_value_type(OPERATIONS[operation])
            kinds = (types.float64,) * len(operands)
            typed = function.get_call_type(context.typing_context, kinds, {})
            return context.get_function(function, typed)(builder, operands)

        def number(value: float) -> Any:
            return context.get_constant(types.float64, value)

        results = dict(zip((X, Y), arguments, strict=True))
        for place in tape.needed(X, Y, *outputs)[len(results) :]:
            entry = tape.entries[place]
            operands = [results[each] for each in entry.operands]
            exponent = tape.constant(entry.operands[1]) if entry.operation == "power" else None
            if entry.operation == "number":
                result = number(entry.number)
            elif entry.operation == "chain":
                flat = builder.or_(*(builder.fcmp_ordered("==", z, number(0.0)) for z in operands))
                result = builder.select(flat, number(0.0), builder.fmul(*operands))
            elif entry.operation == "less":
                holds = builder.fcmp_ordered("<", *operands)
                result = builder.select(holds, number(1.0), number(0.0))
            elif entry.operation == "select":
                holds = builder.fcmp_ordered("!=", operands[0], number(0.0))
                result = builder.select(holds, *operands[1:])
            elif entry.operation == "frozen":
                result = operands[0]
            elif entry.operation in _INSTRUCTIONS:
                result = getattr(builder, _INSTRUCTIONS[entry.operation])(*operands)
            elif exponent and exponent.is_integer() and abs(exponent) <= _MOST_FACTORS:
                result = operands[0]
                for _ in range(int(abs(exponent)) - 1):
                    result = builder.fmul(result, operands[0])
                result = result if exponent > 0 else builder.fdiv(number(1.0), result)
            else:
                result = call(entry.operation, *operands)
            results[place] = result
        return context.make_tuple(builder, signature.return_type, [results[i] for i in outputs])

    def typed(_typing: Any, _x: Any, _y: Any) -> Any:
        return types.UniTuple(types.float64, len(outputs))(types.float64, types.float64), generate

    return intrinsic(typed)
