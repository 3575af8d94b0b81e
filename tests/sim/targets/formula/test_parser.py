import math
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samplers.errors import InputError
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
        ("sin x", "sin needs brackets"),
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


@settings(max_examples=1000, derandomize=True, deadline=None, database=None)
@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_junk_raises_only_the_products_own_error(text):
    with suppress(InputError):
        tape, value = parse(text)
        assert 0 <= value < len(tape.entries)
