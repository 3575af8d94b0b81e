import csv
import io
import math

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from sim.draws import ArrayDraws, Origin
from sim.formats.draws_csv.writing import write_draws
from sim.formats.stan_csv.writing import write_stan
from sim.formats.tables.writing import cell, tab_separated, write_rows
from sim.progress import Progress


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


@pytest.mark.parametrize("text", ["=1+1", "x,=1+1", "x;=1+1", "x\n@A1"])
def test_no_cell_that_is_written_from_a_fit_s_words_is_a_formula(tmp_path, text):
    draws = ArrayDraws({text: [0.5, 1.5]})
    draws.origin = Origin({"sampler": text, "target": text}, broken={text: ""})
    write_draws(tmp_path / "draws.csv", draws, 2, Progress())
    write_stan(tmp_path / "fit.csv", draws, 2, Progress())
    write_rows(tmp_path / "rows.csv", [{text: text}])
    for path in tmp_path.glob("*.csv"):
        written = path.read_text("utf-8")
        assert ";=" not in written
        assert not [
            c for row in csv.reader(io.StringIO(written)) for c in row if c[:1] in ("=", "@")
        ]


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
