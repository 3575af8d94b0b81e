import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samplers.formatting import to_error
from samplers.typed import real


@pytest.mark.parametrize(
    ("value", "error", "spread", "text"),
    [
        (2459000.5000123, 1.6e-5, 1e-3, "2,459,000.500012"),
        (-4.6123, 0.13, 1, "−4.61"),
        (-1e-17, 0.016, 1, "0.000"),
        (12345.6, 130, 1e4, "12,346"),
        (1.23456e-9, 2e-12, 1e-10, "1.2346e-09"),
        (2459000.5, math.nan, 1e-3, "2,459,000.50000"),
        (2459000.5, None, None, "2,459,000.5"),
        (math.nan, 1, 1, "–"),
        (None, 1, 1, "–"),
    ],
)
def test_digits_go_down_to_the_monte_carlo_error(value, error, spread, text):
    assert to_error(value, error, spread) == text


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.floats(-1, 1), st.integers(-200, 200), st.floats(-12, 2))
def test_rounding_is_always_far_smaller_than_the_error(mantissa, exponent, relative):
    value, error = mantissa * 10.0**exponent, 10 ** (exponent + relative)
    assert abs(real(to_error(value, error).replace(",", "")) - value) < error / 10
