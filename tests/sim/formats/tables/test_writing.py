import csv
import math

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from sim.formats.tables.writing import cell, tab_separated, write_rows


@settings(derandomize=True, deadline=None)
@given(st.floats(allow_nan=False))
@example(0.1 + 0.2)
def test_a_number_reads_back_with_the_same_bits(tmp_path_factory, number):
    path = tmp_path_factory.getbasetemp() / "numbers.csv"
    write_rows(path, [{"plain": number, "numpy": np.float64(number)}])
    (row,) = csv.DictReader(path.read_text("utf-8").splitlines())
    assert [float(text).hex() for text in row.values()] == [number.hex()] * 2


@pytest.mark.parametrize("text", ["-x^2", "=1+1", "+x", "@SUM(A1)", " -x", "\t=1", "−x^2"])
def test_text_that_a_spreadsheet_would_run_stays_text(text):
    assert cell(text).startswith("'")


def test_a_formulas_symbols_are_spelt_out_with_the_same_meaning():
    assert cell("(x²² · 2)⁻² − eˣ") == "(x^(22) * 2)^(-2) - e^(x)"


def test_a_negative_number_stays_a_number_and_an_undefined_one_is_empty():
    assert [*map(cell, (-1.5, math.nan, None, True, "x"))] == ["-1.5", "", "", "true", "x"]


def test_the_clipboard_keeps_a_tab_inside_its_cell():
    text = tab_separated([{"formula": "-x\t- y", "ess": 2.5}])
    assert list(csv.reader(text.splitlines(), "excel-tab")) == [
        ["formula", "ess"],
        ["'-x\t- y", "2.5"],
    ]
