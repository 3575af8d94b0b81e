from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samplers.errors import InputError
from samplers.typed import real, reals, whole, word

quick = settings(max_examples=100, derandomize=True, deadline=None)

COUNTS = {
    100_000: ["1e5", "1E+05", "100,000", "100 000", "100\u202f000", "100'000", "1,00,000", "100k"],
    1_000_000: ["1.000.000", "1,000,000", "1M", "10^6", "10**6", "10⁶", "1_000_000", "1.000e6"],
    2500: ["2.5e3", "2,5e3", "2.5k", "2.5×10³", "2,500.0", "2.500,00", " +2500 ", "２５００"],
    10: ["10.0", "10.00", "10.", "010", 10.0, np.int8(10), np.float32(10), np.array(10)],
    2**63 + 1: [str(2**63 + 1), 2**63 + 1],
}
REALS = {
    0.001: ["1e−3", "1e–3", "0,001", "0.001", ".001", ",001", "10^-3", "10⁻³", "1 x 10^{-3}"],
    0.5: ["0,5", "0,500", "50%", "50 %", Fraction(1, 2)],
    -1234.5: ["−1,234.5", "-1.234,5", "- 1 234,5", "-1234,500"],
    1.5: ["1.500", "1,5", "1,50"],
}


@pytest.mark.parametrize(("read", "table"), [(whole, COUNTS), (real, REALS)])
def test_each_spelling_gives_its_value(read, table):
    for value, spellings in table.items():
        assert [read(each) for each in spellings] == [value] * len(spellings)


@pytest.mark.parametrize(
    ("read", "text", "complaint"),
    [
        (whole, "10.000", "could mean 10 or 10000"),
        (whole, "1.500", "could mean 1.5 or 1500"),
        (real, "1,500", "could mean 1.5 or 1500"),
        (whole, "2,5", "should be a whole number"),
        (whole, 2.5, "should be a whole number"),
        (whole, "1e999999", "too large"),
        (real, "1e999", "too large"),
        (whole, True, "true or false"),
        (whole, np.True_, "true or false"),
        (reals, "1,500; 2", "could mean 1.5 or 1500"),
        (reals, 3, "a list of numbers"),
    ],
)
def test_what_is_ambiguous_or_unfit_is_refused_by_name(read, text, complaint):
    with pytest.raises(InputError, match=f"^size: .*{complaint}"):
        read(text, "size")


def test_what_is_no_number_is_refused():
    texts = ["", "-", "1 2", "1,2,3", "1.2.3", "1,000,00", "5m", "nan", "inf", "1e", "9" * 5000]
    for value in [*texts, None, np.nan, np.inf, [1], 1j, b"1"]:
        for read in (real, whole):
            with pytest.raises(InputError, match="should be a"):
                read(value)


def test_a_point_is_read_however_it_is_punctuated():
    texts = ["0.5,-1", "(0.5; −1)", "0,5; -1", "0.5 -1", "[0.5, -1]", "c(0.5, -1)"]
    assert {reals(each) for each in [*texts, np.array([0.5, -1]), ["0.5", -1]]} == {(0.5, -1)}
    assert (reals("1,2"), reals("100,200"), reals(" ")) == ((1, 2), (100, 200), ())


def test_a_word_is_matched_in_any_case_and_with_any_joint():
    known = ["dense", "forward-difference"]
    assert [word(each, known) for each in (" Dense", "Forward_Difference")] == known
    with pytest.raises(InputError, match="choose from dense, forward-difference"):
        word(3, known)


@quick
@given(st.floats(allow_nan=False, allow_infinity=False), st.integers(-(10**18), 10**18))
def test_what_python_prints_is_read_back_exactly(number, count):
    assert real(repr(number)) == real(f"{number:.17e}") == number
    assert whole(str(count)) == whole(f"{count:,}") == whole(f"{count:_}") == count


@quick
@given(st.text("0123456789.,_ '+-−eEkM%^×⁻³", max_size=9))
def test_any_text_is_refused_or_means_what_it_means_to_python(text):
    try:
        number = real(text)
    except InputError:
        number = None
    try:
        expected = float(text)
    except ValueError:
        return
    assert number == (expected if np.isfinite(expected) else None)
