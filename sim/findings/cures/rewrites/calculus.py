"""The log Jacobian determinant of some Stan expressions, as Stan code."""

import operator
from collections.abc import Callable

import sympy
from sympy.printing.str import StrPrinter

from sim.findings.cures.text.code import Code, Unfit, added, times

_OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


class inv_logit(sympy.Function):
    is_positive = True

    def fdiff(self, argindex: int = 1) -> sympy.Expr:
        return self * inv_logit(-self.args[0])


class Phi(sympy.Function):
    is_positive = True

    def fdiff(self, argindex: int = 1) -> sympy.Expr:
        return sympy.exp(-(self.args[0] ** 2) / 2) / sympy.sqrt(2 * sympy.pi)


_FUNCTIONS: dict[str, Callable[..., sympy.Expr]] = {
    **{name: getattr(sympy, name) for name in ("exp", "log", "sqrt", "cbrt", "tanh", "atanh")},
    **{name: getattr(sympy, name) for name in ("tan", "atan", "sinh", "asinh")},
    "inv_logit": inv_logit,
    "Phi": Phi,
    "pi": lambda: sympy.pi,
    "pow": operator.pow,
    "square": lambda x: x**2,
    "inv": lambda x: 1 / x,
    "inv_sqrt": lambda x: 1 / sympy.sqrt(x),
    "inv_square": lambda x: x**-2,
    "log10": lambda x: sympy.log(x, 10),
    "log2": lambda x: sympy.log(x, 2),
    "log1p": lambda x: sympy.log(1 + x),
    "log1m": lambda x: sympy.log(1 - x),
    "log1p_exp": lambda x: sympy.log(1 + sympy.exp(x)),
    "expm1": lambda x: sympy.exp(x) - 1,
    "exp2": lambda x: 2**x,
    "logit": lambda x: sympy.log(x) - sympy.log(1 - x),
    "hypot": lambda x, y: sympy.sqrt(x**2 + y**2),
}


class _Stan(StrPrinter):
    def _print_Rational(self, number: sympy.Rational) -> str:
        return str(number.p) if number.q == 1 else repr(float(number))

    def _print_Pi(self, _: sympy.Expr) -> str:
        return "pi()"


def log_determinant(
    outputs: list[Code], inputs: list[str], symbol: Callable[[Code], tuple[bool, bool]]
) -> str:
    """Up to a constant, and so "0" for a linear map. `symbol` says of a variable whether it moves,
    and whether it is positive. Raises `Unfit` at a function that is not known here."""
    symbols: dict[str, sympy.Symbol] = {}
    moving = set()
    for use in (use for each in outputs for use in each.uses()):
        moves, is_positive = symbol(use)
        symbols[str(use)] = sympy.Symbol(str(use), **{"positive" if is_positive else "real": True})
        moving |= {symbols[str(use)]} if moves else set()
    matrix = sympy.Matrix([_expression(each, symbols) for each in outputs])
    determinant = sympy.factor(sympy.powsimp(matrix.jacobian([symbols[it] for it in inputs]).det()))
    if determinant == 0:
        raise Unfit
    terms = []
    for part in determinant.as_ordered_factors():
        if part.free_symbols & moving:
            base, power = part.as_base_exp()
            sign, size = (-1, -power) if power.could_extract_minus_sign() else (1, power)
            log = f"log({_code(base)})" if base.is_positive else f"log(abs({_code(base)}))"
            terms.append((sign, _code(size) if base is sympy.E else times(_code(size), log)))
    return added(sorted(terms, key=lambda term: -term[0]))


def _code(expression: sympy.Expr) -> str:
    return str(_Stan().doprint(expression)).replace("**", "^").replace("*", " * ")


def _expression(code: Code, symbols: dict[str, sympy.Symbol]) -> sympy.Expr:
    if code.root:
        return symbols[str(code)]
    if code.kind == "number":
        return sympy.Rational(code.word)
    parts = [_expression(part, symbols) for part in code.parts]
    if code.kind in ("sum", "product") and all(
        it.lstrip(".") in _OPERATORS for it in code.node.operators
    ):
        value = parts[0]
        for word, part in zip(code.node.operators, parts[1:], strict=True):
            value = _OPERATORS[word.lstrip(".")](value, part)
        return value
    if code.kind == "power":
        return parts[0] ** parts[1]
    if code.kind == "unary" and code.word != "!":
        return -parts[0] if code.word == "-" else parts[0]
    if code.is_call(*_FUNCTIONS):
        return _FUNCTIONS[code.word](*parts)
    raise Unfit
