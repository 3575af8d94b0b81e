import numpy as np
import pytest
from hypothesis import Phase, assume, given, settings
from hypothesis import strategies as st
from scipy import special

from samplers.errors import InputError
from sim.targets.formula.kernels import compile_kernels
from sim.targets.formula.parser import parse
from sim.targets.formula.slopes import differentiate
from sim.targets.formula.stable import stabilise
from sim.targets.formula.tape import FUNCTIONS, TAKE_TWO

NO_PARAMS = np.zeros(0)
# NumPy's own reading of each form, as an oracle that shares nothing with the parser.
UNARY = {
    f"{name}({{}})": getattr(np, name, None) or getattr(special, name, special.gammaln)
    for name in FUNCTIONS.keys() - {*TAKE_TWO, "acosh"}
}
UNARY["acosh(2 + ({})^2)"] = lambda a: np.arccosh(2 + a**2)
UNARY |= {"-({})": np.negative, "({})²": np.square, "({})^-3": lambda a: a**-3.0}
BINARY = {
    "({}) + ({})": np.add,
    "({}) - ({})": np.subtract,
    "({})({})": np.multiply,
    "({}) / ({})": np.divide,
    "({})^({})": np.power,
    "atan2({}, {})": np.arctan2,
    "min({}, {})": np.minimum,
    "max({}, {})": np.maximum,
}
X, Y = ("x", lambda x, y: x), ("y", lambda x, y: y)


def joined(form, *parts):
    def meaning(x, y):
        return (UNARY | BINARY)[form](*(part[1](x, y) for part in parts))

    return form.format(*(part[0] for part in parts)), meaning


formulas = st.recursive(
    st.sampled_from([X, Y, X, Y, ("0.3", lambda x, y: np.float64(0.3))]),
    lambda inner: (
        st.builds(joined, st.sampled_from(sorted(BINARY)), inner, inner)
        | st.builds(joined, st.sampled_from(sorted(UNARY)), inner)
    ),
    max_leaves=8,
)


def compiled(text):
    tape, value = parse(f"{text} + 0x + 0y")
    value = stabilise(tape, value)
    return compile_kernels(tape, value, differentiate(tape, value))


def compare(text, meaning, points):
    """Return how many gradients could be checked: those where differences have converged."""
    (log_density, log_value), gradient, checked = compiled(text), np.zeros(2), 0
    for point in points:
        with np.errstate(all="ignore"):
            value = meaning(*point)
            coarse, fine = (
                np.array([meaning(*(point + step)) - meaning(*(point - step)) for step in steps])
                / (2 * steps.max())
                for steps in (1e-5 * np.eye(2), 1e-6 * np.eye(2))
            )
        expected = pytest.approx(value, rel=1e-9, abs=1e-12, nan_ok=True)
        assert log_density(point, NO_PARAMS, gradient) == expected
        assert log_value(point, NO_PARAMS) == expected
        if abs(value) < 1e4 and np.isfinite(fine).all() and np.allclose(coarse, fine, 1e-6, 1e-7):
            assert gradient == pytest.approx(fine, rel=1e-5, abs=1e-6)
            checked += 1
    return checked


def test_every_operation_has_the_right_value_and_gradient():
    operands = [joined("({})({})", X, Y), Y]
    terms = [joined(form, *operands[: form.count("{}")]) for form in sorted(UNARY | BINARY)]
    text = " + ".join(f"{weight + 1}({term[0]})" for weight, term in enumerate(terms))

    def meaning(x, y):
        return sum((weight + 1) * term[1](x, y) for weight, term in enumerate(terms))

    assert compare(text, meaning, np.random.default_rng(0).uniform(0.6, 0.9, (5, 2))) == 5


@settings(max_examples=30, derandomize=True, deadline=None, database=None, phases=[Phase.generate])
@given(formulas, formulas)
def test_generated_formulas_have_gradients_that_match_differences(first, second):
    text, meaning = joined("({}) + ({})", first, second)
    try:
        parse(text)
    except InputError:  # a constant such as log(-0.3)
        assume(False)
    assume(compare(text, meaning, np.random.default_rng(0).uniform(-1, 1.5, (25, 2))))


def test_the_support_survives_where_algebra_would_lose_it():
    _, log_value = compiled("exp(log(x)) + max(sqrt(y), 0)")
    assert log_value(np.array([2.0, 4.0]), NO_PARAMS) == pytest.approx(4)
    assert np.isnan(log_value(np.array([-2.0, 4.0]), NO_PARAMS))
    assert np.isnan(log_value(np.array([2.0, -4.0]), NO_PARAMS))


@pytest.mark.parametrize("text", ["x^2 + y^3", "sqrt(max(x - 1, 0)) + 1/(1 + exp(1000 - y))"])
def test_the_gradient_is_zero_and_not_nan_where_the_formula_is_flat(text):
    gradient = np.ones(2)
    compiled(text)[0](np.zeros(2), NO_PARAMS, gradient)
    assert gradient.tolist() == [0, 0]
