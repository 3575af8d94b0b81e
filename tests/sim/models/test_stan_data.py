import io
import json
import zipfile

import numpy as np
import pytest

from sim.models.errors import MissingData, ModelError
from sim.models.source import Source

PROGRAM = """data {
  int<lower=1> N;
  array[N] int<lower=0, upper=1> k;
  matrix[N + 1, N] X;
  vector[1] w;
  real most;
}
parameters { real x; }
model { target += x * (sum(k) + 10 * X[3, 1] + 1000 * w[1] + (most > 1e300)); }
"""
DATA = {"N": 2, "k": [1, 0], "X": [[1, 2], [3, 4], [5, 6]], "w": [0.5], "most": "Inf"}


def zipped(text):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("any.json", text)
    return content.getvalue()


def total(target):
    return target.log_values(np.ones(1))


@pytest.mark.parametrize(
    "content",
    [
        DATA,
        DATA | {"N": [2], "w": 0.5, "most": ["inf"]},  # R, boxed or unboxed
        DATA | {"N": 2.0, "k": [True, False], "most": float("inf")},
        DATA | {"k": [[1.0], [0.0]], "N": "2", "note": "from the lab", "gaps": [None]},
        json.dumps(DATA, indent=1).replace("\n", "\r\n").encode("utf-8-sig"),
        json.dumps(DATA).encode("utf-16"),
        json.dumps(DATA).replace('"Inf"', "Inf"),
    ],
)
def test_data_as_it_is_really_saved_gives_one_answer(stan, saved, content):
    assert total(stan(PROGRAM, saved("given.json", content))) == 552


def test_data_may_be_pythons_values(stan):
    arrays = {"N": np.int64(2), "X": np.arange(1.0, 7).reshape(3, 2), "k": range(1, -1, -1)}
    assert total(stan(PROGRAM, DATA | arrays)) == 552


@pytest.mark.parametrize("name", ["model.json", "model.data.json", "trial.json", "model.json.zip"])
def test_data_is_found_beside_the_model(stan, saved, name):
    saved("other.json", {"N": 1})
    saved("broken.json", "{")
    path = saved(name, zipped(json.dumps(DATA)) if name.endswith("zip") else DATA)
    target = stan(PROGRAM)
    assert (total(target), target.source.data_file) == (552, str(path))


def test_two_files_that_would_do_are_not_chosen_between(stan, saved):
    saved("a.json", DATA)
    saved("b.json", DATA)
    with pytest.raises(MissingData, match=r"line 2: the model needs data \(N, k, X, w, most\)"):
        stan(PROGRAM)


@pytest.mark.parametrize(
    ("change", "line", "words"),
    [
        ({"X": ...}, 4, "given.json lacks X"),
        ({"X": [[1, 3, 5], [2, 4, 6]]}, 4, "X is 2 × 3, but is declared as 3 × 2.*transposed"),
        ({"X": [1, 2, 3, 4, 5, 6]}, 4, "X is a list of 6"),
        ({"X": [[1, 2], [3], [5, 6]]}, 4, "rows of different lengths"),
        ({"k": [1]}, 3, r"k is a list of 1, but is declared as a list of 2 \(N\)"),
        ({"k": [1, 0.5]}, 3, r"k\[2\] is 0.5, not a whole number"),
        ({"k": [1, None]}, 3, r"k\[2\] is missing"),
        ({"k": [1, 2]}, 3, "must be less than or equal to 1"),
        ({"k": {"0": 1, "1": 0}}, 3, "not a number"),
        ({"w": ["0,5"]}, 5, r'w\[1\] is "0,5", not a number'),
        ({"N": -1}, 3, "N is -1"),
    ],
)
def test_misshapen_data_is_refused_at_its_declaration(stan, saved, change, line, words):
    data = {name: value for name, value in (DATA | change).items() if value is not ...}
    with pytest.raises(ModelError, match=words) as caught:
        stan(PROGRAM, saved("given.json", data))
    assert caught.value.line == line


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ('{"N": 2,\n"k": [1, 0}', "given.json, line 2: not valid JSON"),
        ("N <- 2", "line 1: not valid JSON"),
        ([DATA], "must be a JSON object"),
        ('{"N": 2, "N": 3}', "N is given twice"),
    ],
)
def test_a_file_that_is_not_data_is_refused(stan, saved, content, words):
    with pytest.raises(ModelError, match=words):
        stan(PROGRAM, saved("given.json", content))


def test_a_size_may_be_any_expression(stan):
    text = "data { array[2] int n; vector[max(n) %/% 2] y; } parameters { real x; }"
    with pytest.raises(ModelError, match=r"declared as a list of 3 \(max\(n\) %/% 2\)"):
        stan(text, {"n": [7, 1], "y": [1, 2]})


def test_a_source_gives_only_the_data_that_is_declared_even_with_a_mistake_further_on(saved):
    saved("model.json", DATA | {"patients": ["A. N. Other"], "x": 1})
    for text in (PROGRAM, PROGRAM.replace("real x;", "real x")):
        assert Source.read(saved("model.stan", text)).declared_values() == DATA
