"""The functions that a formula may call, under the names that R, Stan and NumPy give them.

Most are defined here just as a textbook would, since `stabilise` makes any such form safe.
"""

import math
from collections.abc import Callable
from functools import partial, reduce
from typing import NamedTuple

from sim.targets.formula.tape import FUNCTIONS, TAKE_TWO, Value

ANY = range(2, 1000)


class Function(NamedTuple):
    write: Callable[..., Value]
    counts: range | tuple[int, ...] = (1,)  # of arguments


def _primitive(operation: str, first: Value, *others: Value) -> Value:
    if not others:
        return first.apply(operation)
    return reduce(lambda left, right: left.apply(operation, right), others, first)


def _log(a: Value, base: Value | None = None) -> Value:
    return a.log() / base.log() if base else a.log()


def _logistic(a: Value) -> Value:
    return 1 / ((-a).exp() + 1)


def _normal_below(a: Value, mean: Value | float = 0.0, sd: Value | float = 1.0) -> Value:
    return ((a - mean) / sd / -math.sqrt(2)).apply("erfc") / 2


def _log_sum_exp(first: Value, *others: Value) -> Value:
    return sum((each.exp() for each in others), first.exp()).log()


def _log_beta(a: Value, b: Value) -> Value:
    return a.apply("lgamma") + b.apply("lgamma") - (a + b).apply("lgamma")


def _log_factorial(a: Value) -> Value:
    return (a + 1).apply("lgamma")


def _log_choose(n: Value, k: Value) -> Value:
    return _log_factorial(n) - _log_factorial(k) - _log_factorial(n - k)


def _gamma(a: Value) -> Value:
    return a.apply("gamma")


CALLS = {
    name: Function(partial(_primitive, name), (1 + (name in TAKE_TWO),)) for name in FUNCTIONS
} | {
    "min": Function(partial(_primitive, "min"), ANY),
    "max": Function(partial(_primitive, "max"), ANY),
    "pow": Function(partial(_primitive, "power"), (2,)),
    "log": Function(_log, (1, 2)),
    "exp2": Function(lambda a: a.beside(2).apply("power", a)),
    "square": Function(lambda a: a.apply("power", 2)),
    "cbrt": Function(lambda a: a.apply("sign") * abs(a).apply("power", 1 / 3)),
    "inv": Function(lambda a: 1 / a),
    "inv_sqrt": Function(lambda a: 1 / a.apply("sqrt")),
    "inv_square": Function(lambda a: a.apply("power", -2)),
    "hypot": Function(lambda a, b: (a * a + b * b).apply("sqrt"), (2,)),
    "sec": Function(lambda a: 1 / a.apply("cos")),
    "csc": Function(lambda a: 1 / a.apply("sin")),
    "cot": Function(lambda a: 1 / a.apply("tan")),
    "sech": Function(lambda a: 1 / a.apply("cosh")),
    "csch": Function(lambda a: 1 / a.apply("sinh")),
    "coth": Function(lambda a: 1 / a.apply("tanh")),
    "logit": Function(lambda a: (a / (1 - a)).log()),
    "inv_logit": Function(_logistic),
    "log_inv_logit": Function(lambda a: -(-a).exp().apply("log1p")),
    "log1m_inv_logit": Function(lambda a: -a.exp().apply("log1p")),
    "inv_cloglog": Function(lambda a: 1 - (-a.exp()).exp()),
    "log1m": Function(lambda a: (-a).apply("log1p")),
    "log1p_exp": Function(lambda a: a.exp().apply("log1p")),
    "log1m_exp": Function(lambda a: (1 - a.exp()).log()),
    "log_sum_exp": Function(_log_sum_exp, ANY),
    "log_diff_exp": Function(lambda a, b: (a.exp() - b.exp()).log(), (2,)),
    "log_mix": Function(lambda w, a, b: (w * a.exp() + (1 - w) * b.exp()).log(), (3,)),
    "xlogy": Function(lambda a, b: a.apply("chain", b.log()), (2,)),
    "Phi": Function(_normal_below, (1, 2, 3)),
    "log_ndtr": Function(lambda a: _normal_below(a).log()),
    "factorial": Function(lambda a: _gamma(a + 1)),
    "lfactorial": Function(_log_factorial),
    "beta": Function(lambda a, b: _gamma(a) * _gamma(b) / _gamma(a + b), (2,)),
    "lbeta": Function(_log_beta, (2,)),
    "choose": Function(lambda n, k: _log_choose(n, k).exp(), (2,)),
    "lchoose": Function(_log_choose, (2,)),
}

_OTHER_NAMES = {
    "log": "ln",
    "abs": "fabs absolute",
    "sign": "sgn",
    "pow": "power",
    "min": "fmin pmin minimum",
    "max": "fmax pmax maximum",
    "gamma": "tgamma γ",
    "lgamma": "gammaln loggamma log_gamma lngamma",
    "lbeta": "betaln",
    "choose": "binom comb",
    "logit": "qlogis",
    "inv_logit": "expit plogis logistic sigmoid invlogit ilogit",
    "log_inv_logit": "log_expit log_sigmoid logsigmoid",
    "log1p_exp": "softplus log1pexp",
    "log_sum_exp": "logsumexp logaddexp",
    "xlogy": "lmultiply",
    "Phi": "φ pnorm ndtr normcdf std_normal_cdf",
} | {f"a{name}": f"arc{name}" for name in ("sin", "cos", "tan", "tan2", "sinh", "cosh", "tanh")}

# From each spelling, in lower case, to its key in `CALLS`.
SPELLINGS = {name.lower(): name for name in CALLS} | {
    other: name for name, others in _OTHER_NAMES.items() for other in others.split()
}
