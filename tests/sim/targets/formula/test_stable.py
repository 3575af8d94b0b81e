import mpmath as mp
import numpy as np
import pytest

from sim.targets.formula.kernels import compile_kernels
from sim.targets.formula.parser import parse
from sim.targets.formula.slopes import differentiate
from sim.targets.formula.stable import stabilise


def logistic(x):
    return 1 / (1 + mp.exp(-x))


# Each is written again for mpmath, with digits enough for every cancellation.
FORMS = {
    "log(exp(-x^2) + 2exp(x) + x^2)": lambda x: mp.log(mp.exp(-(x**2)) + 2 * mp.exp(x) + x**2),
    "log(1 - exp(x)/(1 + exp(x)))": lambda x: mp.log(logistic(-x)),
    "log(inv_logit(x + 1) - inv_logit(x))": lambda x: mp.log(logistic(x + 1) - logistic(x)),
    "log(1 - (1 + exp(-x))^-0.3)": lambda x: mp.log(1 - logistic(x) ** 0.3),
    "log(1 - tanh(x)^2) + log(sinh(|x|))": lambda x: mp.log(mp.sinh(abs(x)) / mp.cosh(x) ** 2),
    "log(1 + erf(x/20))": lambda x: mp.log(mp.erfc(-x / 20)),
    "log(Phi(x/20 + 1) - Phi(x/20))": lambda x: mp.log(mp.ncdf(x / 20 + 1) - mp.ncdf(x / 20)),
    "log(1 - exp(-exp(-|x|)))": lambda x: mp.log(-mp.expm1(-mp.exp(-abs(x)))),
    "log(log1p_exp(x))": lambda x: mp.log(mp.log1p(mp.exp(x))),
    "exp(x) log(1 + exp(-x))": lambda x: mp.exp(x) * mp.log1p(mp.exp(-x)),
    "log(x^2000 max(2^x, 3^-x))": lambda x: mp.log(x**2000 * max(2**x, 3**-x)),
    "log(gamma(|x| + 3)/gamma(|x|))": lambda x: mp.log(abs(x) * (abs(x) + 1) * (abs(x) + 2)),
    "log(exp(-800) + exp(x))": lambda x: mp.log(mp.exp(-800) + mp.exp(x)),
}


@pytest.mark.parametrize("text", FORMS)
def test_values_and_gradients_hold_far_beyond_the_range_of_floats(text):
    tape, typed = parse(text)
    value, gradient = stabilise(tape, typed), np.zeros(1)
    log_density, _ = compile_kernels(tape, value, differentiate(tape, value))
    for x in (-900.5, -41.3, -1.3, 1e-3, 0.3, 7.1, 41.3, 900.5):
        with mp.workdps(600):
            step = mp.mpf(10) ** -30
            here, there = (FORMS[text](mp.mpf(x) + each) for each in (0, step))
            expected = [float(here), float((there - here) / step)]
        found = log_density(np.array([x]), np.zeros(0), gradient)
        assert [found, gradient[0]] == pytest.approx(expected, rel=1e-9, abs=1e-10)


@pytest.mark.parametrize(
    "text", ["2log(x) - x - y^2/2", "-x^2 exp(-y)/2 - y/2", "-log(1 + x^2) + 1/(1 + exp(y))"]
)
def test_a_formula_with_nothing_at_risk_is_left_as_typed(text):
    tape, typed = parse(text)
    assert stabilise(tape, typed) == typed
