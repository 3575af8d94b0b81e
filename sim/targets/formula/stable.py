"""Rewrites a formula so that overflow or underflow inside it does not reach its value.

An entry is *wide* if it is built from something that leaves the range of floats, such as an exp
or a normal tail. Where a log, a root, a product or a quotient can bring it back, it is worked out
as a `Wide`. Every other entry stays as typed, to the last bit.
"""

import math

from sim.targets.formula.tape import LOGS, Entry, Tape, Value
from sim.targets.formula.wide import Wide

_SOURCES = ("exp", "expm1", "sinh", "cosh", "tanh", "erf", "erfc", "gamma")
_LIKE_IDENTITY = ("sin", "tan", "asin", "atan", "asinh", "atanh")  # f(a) is a when a is tiny
_CARRIERS = (
    *("add", "subtract", "multiply", "divide", "negate", "power", "sqrt", "abs", "min", "max"),
    *LOGS,
    *_LIKE_IDENTITY,
)
_MOST_POWER = 20  # a higher power is as wide as an exp
_TINY = 1e-17  # its square is lost beside it
_SAFE = 1e100  # a product or quotient of sizes between this and its inverse is safe, slope and all
_LOG_OF_BASE = {"log2": math.log(2), "log10": math.log(10)}


def stabilise(tape: Tape, value: int) -> int:
    """The place of the same value, worked out stably. It is `value` if nothing is at risk."""
    wide = wide_places(tape, value)
    plain: dict[int, Value] = {}
    forms: dict[int, Wide] = {}
    for place in tape.needed(value):
        entry = tape.entries[place]
        operands = [plain[each] for each in entry.operands]
        typed = (
            operands[0].apply(entry.operation, *operands[1:]) if operands else Value(tape, place)
        )
        plain[place], forms[place] = typed, Wide.of(typed)
        parts = [forms[each] for each in entry.operands]
        are_wide = [each in wide for each in entry.operands]
        if entry.operation == "lgamma" and are_wide[0]:
            plain[place] = _log_gamma(operands[0], parts[0])
            forms[place] = Wide.of(plain[place])
        elif entry.operation in LOGS and are_wide[0]:
            plain[place], forms[place] = _logarithm(entry.operation, parts[0])
        elif place in wide:
            forms[place] = _widened(entry.operation, typed, operands, parts, are_wide[0])
            if _returns_to_range(entry, operands, are_wide):
                plain[place] = _rescued(entry, typed, operands, parts[-1], forms[place])
    return plain[value].place


def wide_places(tape: Tape, value: int) -> set[int]:
    wide: set[int] = set()
    for place in tape.needed(value):
        operation, operands, _ = tape.entries[place]
        if (
            operation in _SOURCES
            or (operation == "power" and not _is_modest(tape.constant(operands[1])))
            or (operation in _CARRIERS and wide.intersection(operands))
        ):
            wide.add(place)
    return wide


def _is_modest(exponent: float | None) -> bool:
    return exponent is not None and abs(exponent) <= _MOST_POWER


def _returns_to_range(entry: Entry, operands: list[Value], are_wide: list[bool]) -> bool:
    if entry.operation == "power":
        return are_wide[0] and abs(operands[1].constant or 0) < 1
    return entry.operation in ("multiply", "divide", "sqrt") and all(are_wide)


def _rescued(entry: Entry, typed: Value, operands: list[Value], last: Wide, form: Wide) -> Value:
    """As typed while that is safe. A sum in a denominator may cancel, so it never is."""
    if entry.operation == "divide" and not last.is_one_term:
        return form.plain
    first, second = abs(operands[0]), abs(operands[-1])
    safe = first.apply("max", second).below(_SAFE) * (-first.apply("min", second)).below(-1 / _SAFE)
    return safe.choose(typed, form.plain)


def _widened(
    operation: str, typed: Value, operands: list[Value], parts: list[Wide], is_wide: bool
) -> Wide:
    """`is_wide` is of the first operand."""
    a, first, last = operands[0], parts[0], parts[-1]
    one = a.beside(1)
    match operation:
        case "add":
            return first + last
        case "subtract":
            return first - last
        case "multiply":
            return first * last
        case "divide":
            return first / last
        case "negate":
            return -first
        case "abs":
            return Wide.of(abs(first.scaled[0]), first.scaled[1])
        case "sqrt" | "power":
            return _power(first, operands[1] if operation == "power" else a.beside(0.5))
        case "min" | "max":
            gap = first - last if operation == "max" else last - first
            m = gap.scaled[0]
            chosen = first.unless(m.below(0), last)
            return chosen * Wide.of(m.apply("sign") * 0 + 1)  # NaN if either is
        case "exp" | "expm1":
            exponential = Wide.of(one, a)
            if is_wide:  # 1 + a, with a kept whole
                tiny = abs(a).below(_TINY)
                exponential = Wide.of(tiny) + exponential.unless(tiny, first)
            return exponential if operation == "exp" else exponential - 1
        case "cosh":
            return (Wide.of(one, a) + Wide.of(one, -a)) * 0.5
        case "sinh" | "tanh" | "erf":
            odd, tiny = _odd(operation, a), abs(a).below(_TINY)
            if is_wide:
                line = first * (2 / math.sqrt(math.pi) if operation == "erf" else 1)
                return odd * Wide.of(1 - tiny) + Wide.of(a.beside(0)).unless(tiny, line)
            return odd
        case "erfc":
            return -_odd("erf", a) + 1
        case "gamma":
            sign = a.below(0).choose((a * math.pi).apply("sin").apply("sign"), 1)
            return Wide.of(sign, _log_gamma(a, first) if is_wide else a.apply("lgamma"))
    return Wide.of(typed).unless(abs(a).below(_TINY), first)


def _power(base: Wide, exponent: Value) -> Wide:
    if exponent.constant == -1:
        return Wide.of(exponent.beside(1)) / base
    if exponent.constant == 2:
        return base * base
    m, s = base.scaled
    if _is_modest(exponent.constant):
        power = Wide.of(m.apply("power", exponent), s * exponent)
    else:
        sign = m.apply("sign").apply("power", exponent).apply("frozen")
        power = Wide.of(sign, abs(m).below(5e-324).choose(0, (abs(m).log() + s) * exponent))
    if base.is_one_term or not base.may_be_near_one:
        return power
    little = (base - 1).plain
    near, gain = abs(little).below(0.5), (little.apply("log1p") * exponent).apply("expm1")
    excess = Wide.of(gain).unless(abs(little).below(_TINY), (base - 1) * Wide.of(exponent))
    near *= abs(gain).below(0.5)
    return Wide.of(near) + power.unless(near, excess)


def _odd(operation: str, a: Value) -> Wide:
    """sinh, tanh or erf. The last is ±1 and a tail, but itself near 0, where those would cancel."""
    one = a.beside(1)
    if operation == "sinh":
        return (Wide.of(one, a) - Wide.of(one, -a)) * 0.5
    if operation == "tanh":
        return (Wide.of(one, a * 2) - 1) / (Wide.of(one, a * 2) + 1)
    near, side = abs(a).below(0.5), a.apply("sign")
    tail = Wide.of(near.choose(0, -side * abs(a).apply("erfcx")), -(a * a))
    return Wide.of(near.choose(a.apply("erf"), side)) + tail


def _log_gamma(a: Value, form: Wide) -> Value:
    m, s = form.scaled
    return abs(a).below(_TINY).choose(-(abs(m).log() + s), a.apply("lgamma"))


def _logarithm(operation: str, operand: Wide) -> tuple[Value, Wide]:
    """Plain and wide. If the operand can be 1 and a little, the little is kept."""
    whole, excess = (operand + 1, operand) if operation == "log1p" else (operand, operand - 1)
    m, s = whole.scaled
    result = m.log() + s
    form = Wide.of(result)
    if whole.may_be_near_one:
        little = excess.plain
        result = abs(little).below(0.5).choose(little.apply("log1p"), result)
        form = Wide.of(result).unless(abs(little).below(_TINY), excess)
    factor = 1 / _LOG_OF_BASE.get(operation, 1)
    return result * factor, form * factor
