import gc
import math

import numpy as np
import pytest

from sim.models.errors import ModelError
from sim.models.load import build
from sim.models.source import Source
from sim.studies.budget import judged_parameters
from tests.support.runs import kept, sampled
from tests.support.statistics import LIMIT, errors_from_moments

SHAPES = """parameters {
  real<lower=0> tau;  // real<upper=1> decoy;
  matrix[2, 3] Z;
  array[2] vector<upper=4>[3] a;
  array[2, 2] real<lower=0, upper=1> p;
  array[2] matrix[2, 2] m;
  array[2] simplex[3] s;
  real<offset=1, multiplier=tau> w, v;
  real<lower=-tau, upper=2> moving;
  cholesky_factor_corr[3] L;
}
transformed parameters { real twice = 2 * tau; }
generated quantities { real noise = normal_rng(0, 1); }
"""


def test_the_kernels_give_stans_density_with_its_jacobian(stan):
    target = stan("parameters { real<lower=0> x; } model { x ~ gamma(3, 2); }")
    gc.collect()
    point, gradient = np.array([0.4]), np.empty(1)
    expected = 3 * 0.4 - 2 * math.exp(0.4)
    assert target.log_density(point, target.params, gradient) == pytest.approx(expected)
    assert target.log_value(point, target.params) == pytest.approx(expected)
    assert gradient[0] == pytest.approx(3 - 2 * math.exp(0.4))
    assert target.constants_dropped


def test_each_sampled_name_is_the_coordinate_that_moves_its_parameter(stan):
    target = stan(SHAPES)
    point = np.random.default_rng(0).normal(size=target.dim)
    changes = target.reported(point + 0.1 * np.eye(target.dim)) != target.reported(point)
    for index, own in enumerate(target.coordinates):
        name, movers = target.parameters[index], set(np.flatnonzero(changes[:, index]))
        assert movers - {0} <= set(own)  # tau is in others' constraints
        if len(own) == 1:
            assert own[0] in movers
            assert name in target.sampled_parameters[own[0]]
    assert target.parameters[len(target.coordinates) :] == ("twice", "noise")
    assert target.generated == 1
    np.testing.assert_allclose(target.sampled(target.reported(point)), point)


def test_names_and_bounds_are_as_declared(stan):
    target = stan(SHAPES)
    labels = {"log tau", "Z[2,3]", "log(4 − a[1,2])", "logit p[2,1]", "unconstrained s[2,2]"}
    assert labels | {"standardised v", "unconstrained moving"} <= set(target.sampled_parameters)
    bounds = dict(zip(target.parameters, target.bounds.tolist(), strict=False))
    assert [bounds[name] for name in ("tau", "a[2,1]", "p[1,2]", "Z[1,1]")] == [
        [0, math.inf],
        [-math.inf, 4],
        [0, 1],
        [-math.inf, math.inf],
    ]
    assert math.isnan(bounds["moving"][0])


@pytest.mark.parametrize(
    ("data", "lower", "mean"),
    [
        ({"L": "-inf", "pos": 0}, "L", 0),
        ({"L": 0, "pos": 1}, "(pos ? 0 : negative_infinity())", 100),
        ({"L": 0, "pos": 0}, "(pos ? 0 : negative_infinity())", -100),
    ],
)
def test_a_bound_that_may_be_infinite_gives_the_exact_posterior(saved, data, lower, mean):
    text = f"data {{ real L; int pos; }} parameters {{ real<lower={lower}> a; }}"
    path = saved("a.stan", f"{text} model {{ a ~ normal({mean}, 1); }}")
    assert errors_from_moments(kept(sampled(2000, model=path, data=data), 0), mean, 1) < LIMIT


def test_generated_quantities_follow_the_seed_and_not_the_batches(stan):
    target = stan(SHAPES)
    points, seeded = np.zeros((7, target.dim)), target.transform.seeded
    whole, report = seeded(1)(points)[:, -1], seeded(1)
    assert np.array_equal(whole, np.vstack([report(points[:3]), report(points[3:])])[:, -1])
    assert len({*whole, *seeded(2)(points)[:, -1]}) == 14


def test_generated_quantities_that_fail_leave_the_parameters(stan, capfd):
    target = stan(
        "parameters { real x; } transformed parameters { real y = 2 * x; }\n"
        "generated quantities { real g = normal_rng(0, x); }"
    )
    values = target.transform.seeded(0)(np.array([[1.0], [-1.0], [-2.0]]))
    assert values[:, :2].tolist() == [[1, 2], [-1, -2], [-2, -4]]
    assert np.isnan(values[:, 2]).tolist() == [False, True, True]
    assert capfd.readouterr().err.count("line 2: normal_rng: Scale parameter is -1") == 1


def test_a_rejected_point_has_no_density_and_gives_stans_reason(stan):
    target = stan("parameters { real x; }\nmodel {\n x ~ normal(0, 1);\n 1 ~ normal(0, x);\n}")
    assert target.log_values(np.array([[-1.0]]))[0] == -math.inf
    assert "Scale parameter is -1, but must be positive" in target.rejection(np.array([-1.0]))
    assert target.find_fault(np.array([-1.0]), True).line == 4
    assert target.rejection(np.array([1.0])) == ""


def test_printing_is_bounded_and_stays_off_standard_output(stan, capfd):
    target = stan('parameters { real x; } model { print("x is ", x); }')
    target.log_values(np.ones((500, 1)))
    out, err = capfd.readouterr()
    assert out == ""
    assert err.splitlines() == target.printed
    assert (target.printed[0], len(target.printed)) == ("x is 1", 21)


def test_includes_are_held_by_the_source(saved):
    inner = saved("parts/inner.stan", "real half(real x) { return x / 2; }")
    saved("parts/outer.stan", "// #include nothing\n#include inner.stan\n")
    text = 'functions {\n#include "parts/outer.stan"\n}'
    text += "parameters { real x; } model { target += half(x); }"
    source = Source.read(saved("model.stan", text))
    inner.write_text("real half(real x) {\n return y; }", "utf-8")
    assert build(source).log_values(np.array([3.0])) == 1.5
    with pytest.raises(
        ModelError, match=r'inner.stan, line 2: Identifier "y" not in scope'
    ) as caught:
        build(source.edited(text))
    assert (caught.value.file, caught.value.line) == (str(inner), 2)


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("parameters {\n real x\n}", 3, 'Expected ";"'),
        ("\ufeffparameters { real x; }\r\nmodel {\r\n y ~ normal(0, 1); }", 3, "not in scope"),
        ("\n#include absent.stan\n", 2, "cannot find the included file absent.stan"),
        ("#include model.stan", 1, "would never end"),
        (
            'transformed data {\n int n = 1;\n reject("no ", n);\n} parameters { real x; }',
            3,
            "no 1",
        ),
        (
            "parameters { vector[2] x; }\nmodel {\n for (i in 1:3) {\n target += x[i]; } }",
            4,
            "index",
        ),
        ("parameters { real x;\n complex z; }", 2, "cannot run this"),
        ("", None, "no parameters"),
        ("parameters { vector[10001] x; }", None, "10,001 parameters, and the limit is 10,000"),
        ("parameters { matrix[100000, 100000] x; }", None, "the limit is 10,000"),
        (b"// ok\n// caf\xe9", 2, "UTF-8"),
    ],
)
def test_a_bad_program_is_refused_at_its_line(stan, text, line, words):
    with pytest.raises(ModelError, match=words) as caught:
        stan(text)
    assert caught.value.file.endswith("model.stan")
    assert caught.value.line == line
    assert "\n" not in str(caught.value)


def test_studies_judge_every_variable_and_no_constant(stan):
    target = stan("parameters { corr_matrix[2] R; vector[20] x; real<lower=0> tau; }")
    names = [target.parameters[place] for place in judged_parameters(target, 5)]
    assert names == ["R[2,1]", "R[1,2]", "x[1]", "x[2]", "tau"]
