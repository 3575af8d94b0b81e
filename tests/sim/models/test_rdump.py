import math

import pytest

from sim.models.data import beside, read
from sim.models.errors import ModelError


def test_a_dump_is_found_beside_its_model_and_read_column_by_column(saved):
    text = """N <-\n3L # rows
    "y" <- c(1.5, -Inf,\n 2e1)
    k = 3:1; none <- integer(0)
    X <- structure(c(11, 21, 12, 22, 13, 23), .Dim = c(2L, 3L))"""
    path = saved("m.data.R", text)
    assert beside(path.with_name("m.stan"), {"N"}) == path
    matrix = [[11, 12, 13], [21, 22, 23]]
    assert read(path) == {
        "N": 3,
        "y": [1.5, -math.inf, 20],
        "k": [3, 2, 1],
        "none": [],
        "X": matrix,
    }


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("N <- 2\ny <- rnorm(N)", "line 2: not R's dump"),
        ("X <- structure(1:3, .Dim = 2:3)", "size 3"),
    ],
)
def test_other_r_code_is_refused(saved, text, words):
    with pytest.raises(ModelError, match=words):
        read(saved("m.R", text))
