"""Many rows of a small program are reported by another of stanli's functions than a few are."""

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from sim.models.stan import runtime
from sim.models.stan.runtime import Generator, Program

TEXT = """
transformed data { real drawn = normal_rng(0, 1); print("loaded"); }
parameters { real<lower=drawn> a; real<lower=a, upper=a + 2> b; simplex[3] s; cov_matrix[2] S; }
transformed parameters {
  real<upper=1> c = b - a;
  matrix[2, 3] m = S[:, 1] * s';
  if (s[1] > 0.6) reject("too large");
}
"""


@pytest.fixture(autouse=True)
def every_load_is_quick(monkeypatch):
    monkeypatch.setattr(runtime, "_QUICK_LOAD", math.inf)


def singly(program, rows, generator):
    return np.vstack([program.constrain(row[None], generator)[0] for row in rows])


def test_many_rows_give_the_numbers_and_the_failures_of_single_ones():
    printed = runtime.collect_prints()
    program, rows = Program(TEXT, {}), np.random.default_rng(0).normal(size=(300, 7))
    out, failed = program.constrain(rows, Generator(0))
    assert program._writer().wrote(rows, np.empty(out.shape), np.empty(len(out)))
    assert 0.3 < failed.mean() < 0.9
    np.testing.assert_array_equal(out, singly(program, rows, Generator(0)))
    assert printed == ["loaded"]


def test_threads_that_report_at_once_each_get_their_own_rows():
    program, batches = Program(TEXT, {}), np.random.default_rng(0).normal(size=(8, 500, 7))
    alone = [program.constrain(rows, Generator(0))[0] for rows in batches]
    with ThreadPoolExecutor(4) as pool:
        together = [*pool.map(lambda rows: program.constrain(rows, Generator(0))[0], batches)]
    np.testing.assert_array_equal(together, alone)


def test_generated_quantities_keep_to_their_own_stream():
    program = Program(
        "parameters { real x; } generated quantities { real y = normal_rng(x, 1); }", {}
    )
    rows = np.zeros((100, 1))
    np.testing.assert_array_equal(
        program.constrain(rows, Generator(3))[0], singly(program, rows, Generator(3))
    )
