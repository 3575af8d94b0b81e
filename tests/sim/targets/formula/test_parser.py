import math
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special

from samplers.errors import InputError
from sim.spec import RunSpec
from sim.targets.formula.latex import to_latex
from sim.targets.formula.parser import parse

x, y = 0.7, -1.3


def value_of(text):
    """Replaying the tape with numbers for x and y makes it work every entry out."""
    tape, value = parse(text)
    entries, places = tape.entries[2:], [tape.number(x), tape.number(y)]
    for operation, operands, number in entries:
        arguments = [places[operand] for operand in operands]
        places.append(tape.apply(operation, *arguments) if operands else tape.number(number))
    return tape.constant(places[value])


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("-x^2 + y**2", -(x**2) + y**2),
        ("2^3^x", 2 ** (3**x)),
        ("e^-x^2", math.exp(-(x**2))),
        ("x - y - 1", x - y - 1),
        ("x / y / 2 * -3", x / y / 2 * -3),
        ("2x + x y + 3xy + 2pix", 2 * x + 4 * x * y + 2 * math.pi * x),
        ("-1/2(x+1)(y-1)", -(x + 1) * (y - 1) / 2),
        ("x^2y + 2x^2", x**2 * y + 2 * x**2),
        ("x sin(y)^2", x * math.sin(y) ** 2),
        ("−½x² · y⁻¹ × π ÷ 3", -(x**2) / y * math.pi / 6),
        ("||y| - 2|x + 2|x||y|", abs(abs(y) - 2) * x + 2 * abs(x * y)),
        ("1e-3x + 2E2 + .5 + 2e - y", 1e-3 * x + 200.5 + 2 * math.e - y),
        ("2exp(x) + LN(X) + Abs(Y)", 2 * math.exp(x) + math.log(x) + abs(y)),
        (" =\u00a0x\u202f+\u200by\r\n", x + y),
        ("\ufeff[x + {y}]√2 + √x", (x + y) * 2**0.5 + x**0.5),
        ("np.log10(x) + math.pi + 𝑥", math.log10(x) + math.pi + x),
        ("max(0,5*x) + arctan2(y, x)", 5 * x + math.atan2(y, x)),
        ("eˣ - 2⁻ʸ", math.exp(x) - 2**-y),
        ("√y² + √y^4 x", abs(y) + y**2 * x),
        (r"-\frac{x^2y^2+x}{2} + \dfrac12x", -(x**2 * y**2 + x) / 2 + x / 2),
        (r"$\exp\left\{-\frac{1}{2}x^{2}\right\}\cdot\pi$", math.exp(-(x**2) / 2) * math.pi),
        (r"\sqrt[3]{y} + \sqrt{2\pi}\,\lvert y\rvert", math.cbrt(y) - y * math.tau**0.5),
        (r"2\log x - \sin^2 3x\cos y", 2 * math.log(x) - math.sin(3 * x) ** 2 * math.cos(y)),
        (r"\log\Gamma(x) + \log_{10} x + \ln|y|", math.lgamma(x) + math.log10(x) + math.log(-y)),
        (r"\operatorname{erf}(x) \times \mathrm{e}^{-y}", math.erf(x) * math.exp(-y)),
        (r"\binom{5}{2} + 3! + x! + beta(2, 3)", 16 + math.gamma(1 + x) + 1 / 12),
        ("Φ(x) + pnorm(y, 1, 2) + Γ(x)", special.ndtr([x, (y - 1) / 2]).sum() + math.gamma(x)),
        ("scipy.special.expit(x) + qlogis(x)", special.expit(x) + special.logit(x)),
        ("log_sum_exp(x, y, 1) + softplus(y)", special.logsumexp([x, y, 1]) + special.softplus(y)),
        ("lchoose(7, x) + lbeta(x, 2)", math.log(special.binom(7, x) * special.beta(x, 2))),
        ("pow(x, y) + square(y) + log(x, 2) + pi();", x**y + y**2 + math.log2(x) + math.pi),
        ("x.^2 .* pmax(x, y, 0) + xlogy(x, 2) + log1m(x)", x**3 + math.log(2**x * (1 - x))),
        ("-" * 999 + "x", -x),
    ],
    ids=lambda case: ascii(case)[:30],
)
def test_what_people_type_means_what_they_expect(text, meaning):
    assert value_of(text) == pytest.approx(meaning, 1e-14)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("  ", "type a log density"),
        ("x + sigma", "column 5 .*unknown name “sigma”"),
        ("xᵉ", "unknown name “xᵉ”"),
        ("sqr(x)", "did you mean sqrt"),
        ("__import__('os')", "unknown name “__import__”"),
        ("x + * y", r"column 5 .*“\*” is not expected"),
        ("x +", "column 3 .*stops short"),
        ("2(x + 1", "column 2 .*never closed"),
        ("x)", "column 2 .*closes nothing"),
        ("[x)", "expected “]”"),
        ("erf x", "erf needs brackets"),
        ("log x/2", "log needs brackets"),
        (r"\log x (1 - x)", "log needs brackets"),
        ("log2x", "log2 needs brackets"),
        ("sqrt 2x", "sqrt needs brackets"),
        (r"\gamma x", "gamma needs brackets"),
        ("dnorm(x, log=TRUE) + dnorm(y, log=TRUE)", "column 1 .*--model FILE.stan"),
        ("normal_lpdf(x | 0, 1)", "--model"),
        ("stats.norm.logpdf(x)", "--model"),
        ("x ~ normal(0, 1)", "--model"),
        ("pnorm(x, log.p = TRUE)", "go by position"),
        ("ifelse(x > 0, -x, -Inf)", "no conditions"),
        (r"\phi(x)", "write Phi"),
        (r"x + \sigma", r"column 5 .*unknown command “\\sigma”"),
        (r"\sin^{-1} x", "write asin"),
        ("log(2, x)", "base of a log comes second"),
        ("log(0,5)", "point for decimals"),
        ("x + gamma(-1)", "real number"),
        ("x + 1e-999", "too small"),
        ("x2", "column 2 .*before 2"),
        ("-0,5x", "column 3 .*point for decimals"),
        ("exp(0,5x)", "point for decimals"),
        ("max(x)", "two arguments"),
        ("f(x, y) = x", "column 9 .*right-hand side"),
        ("x % 2", "column 3 .*'%' has no meaning"),
        ("x / (1 - 1)", "column 3 .*divides by zero"),
        ("x + log(-1)", "column 5 .*real number"),
        ("9^9^9^9", r"column 4 .*at most 1e\+100"),
        ("1e999 x", "column 1 .*at most"),
        ("(" * 31 + "x" + ")" * 31, "column 31 .*30 deep"),
        ("x+" * 500 + "x", "1,000 characters"),
    ],
    ids=lambda case: case[:20],
)
def test_a_bad_formula_gets_a_message_that_points_at_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        parse(text)


PIECES = [*"xye019.,+-*/^|()[]=²⁻½√π _'\\\0٣İ", "**", "sin", "max(", "log(", "1e308", "np."]
PIECES += [r"\frac", r"\sqrt", "{", "}", "!", "gamma(", "log", "Φ"]


@settings(max_examples=1000, derandomize=True, deadline=None, database=None)
@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_junk_raises_only_the_products_own_error(text):
    with suppress(InputError):
        tape, value = parse(text)
        assert 0 <= value < len(tape.entries)
        assert to_latex(text)


def test_a_spec_refuses_a_formula_that_cannot_be_read():
    with pytest.raises(InputError, match="formula, column 3"):
        RunSpec.of(formula="x^^")


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("-(x^2 + y^2)/2", r"-\frac{x^{2} + y^{2}}{2}"),
        ("1/2x - (y - 1)", r"\frac{1}{2}\,x - \left(y - 1\right)"),
        ("(-x)^2 * 2e-3", r"\left(-x\right)^{2} \cdot 2 \times 10^{-3}"),
        ("gammaln(x) + ((√y))", r"\log\Gamma\left(x\right) + \sqrt{y}"),
    ],
)
def test_latex_shows_how_a_formula_was_understood(text, latex):
    assert to_latex(text) == latex


@pytest.mark.parametrize(
    "text",
    [
        "-(x + 1)(y - 2)/3 - -x",
        "-(x + 1)y/2 + x/-y * -(x - y)",
        "2^3^x - (2^3)^x + (x/2)^y",
        "sin²(x) pow(x + 1, y) ||y| - x| * ½",
        "-(x - y)^2/(2*.5^2) - (x + 1)!",
    ],
)
def test_latex_read_back_has_the_same_value(text):
    assert value_of(to_latex(text)) == pytest.approx(value_of(text), 1e-14)
