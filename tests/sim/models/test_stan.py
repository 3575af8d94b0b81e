import gc
import math

import numpy as np
import pytest

from sim.models.errors import ModelError
from sim.models.load import build
from sim.models.source import Source
from sim.models.stan import syntax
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
ONE = "parameters { real x; }\n"


def test_the_kernels_give_stans_density_with_its_jacobian(stan):
    target = stan("parameters { real<lower=0> x; } model { x ~ gamma(3, 2); }")
    gc.collect()
    point, gradient = np.array([0.4]), np.empty(1)
    expected = 3 * 0.4 - 2 * math.exp(0.4)
    assert target.log_density(point, target.params, gradient) == pytest.approx(expected)
    assert target.log_value(point, target.params) == pytest.approx(expected)
    assert gradient[0] == pytest.approx(3 - 2 * math.exp(0.4))
    assert target.constants_dropped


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
    assert (target.parameters[target.declared :], target.generated) == (("twice", "noise"), 1)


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
        ('parameters { real x; } model {\n if (x > 9) fatal_error("no"); }', 2, "cannot run this"),
        ("", None, "no parameters"),
        ("parameters { vector[10001] x; }", None, "10,001 parameters, and the limit is 10,000"),
        ("parameters { matrix[100000, 100000] x; }", None, "the limit is 10,000"),
        ("parameters { real x; }\0 model { x ~ normal(5, 1); }", None, "NUL"),
        (
            f"{ONE}generated quantities {{\n tuple(real, int) t = (x, 1); }}",
            3,
            "t is of type tuple",
        ),
        (f"{ONE}generated quantities {{\n complex_vector[2] z; }}", 3, "z is of type complex"),
        (
            f"{ONE}generated quantities {{ real a = x; real b;\n"
            "{ b = get_real(to_complex(x, 1)); }\n real c = x; }",
            3,
            "cannot run this: unsupported function",
        ),
        (f"{ONE}generated quantities {{\n int k = int_step(x); }}", 3, "function int_step"),
        (
            f"transformed data {{ int n = 50000;\n array[n, n - 1] real vast; }} {ONE}",
            2,
            "vast would hold 2,499,950,000 numbers, and the limit is 20,000,000",
        ),
        (f"{ONE}model {{ target += {'(' * 5000}x{')' * 5000}; }}", 2, "nested more than 150"),
    ],
    ids=lambda value: ascii(value)[:40],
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


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_program_opens_however_it_was_saved(stan, encoding):
    target = stan(f"// Größe\n{ONE}model {{ x ~ normal(3, 1); }}".encode(encoding))
    assert target.source.text.startswith("// Größe")
    assert target.log_values(np.ones(1)) == -2


def test_includes_nested_without_end_are_refused(stan, saved):
    for at in range(60):
        saved(f"deep{at}.stan", f"#include deep{at + 1}.stan")
    with pytest.raises(ModelError, match="line 1: includes are nested more than 50 deep"):
        stan("#include deep0.stan")


@pytest.mark.parametrize("statement", ["y ~ poisson_log(m);", "for (n in 1:N) y[n] ~ poisson(m);"])
def test_the_way_round_an_empty_array_is_named_and_works(stan, statement):
    text = "data { int N; array[N] int y; } parameters { real m; }\nmodel { m ~ normal(0, 1);\n"
    with pytest.raises(ModelError, match=r"line 3: this is valid Stan.*if \(N > 0\)"):
        stan(f"{text}{statement} }}", {"N": 0, "y": []})
    assert stan(f"{text}if (N > 0) {statement} }}", {"N": 0, "y": []}).log_values([2.0]) == -2


@pytest.mark.parametrize("unknown", ["normal", "real"], ids=["in one block", "in all"])
def test_a_program_that_the_grammar_does_not_take_still_samples(saved, monkeypatch, unknown):
    parse = syntax.parse
    monkeypatch.setattr(syntax, "parse", lambda text: None if unknown in text else parse(text))
    saved("a.json", {"m": 5, "patient": "A. N. Other"})
    text = """data { real m; /* patient */ } parameters { array[2] vector<lower=0>[2] v; real x; }
    model { x ~ normal(m, 1); for (each in v) each ~ exponential(1); }"""
    run = sampled(1000, model=saved("a.stan", text))
    assert run.spec.model.stan_text().tree is None
    assert run.spec.model.declared_values() == {"m": 5}
    assert errors_from_moments(kept(run, "x"), 5, 1) < LIMIT
    assert errors_from_moments(kept(run, "v[2,1]"), 1, 1) < LIMIT


def test_fifty_thousand_generated_quantities_fit_a_default_run(saved):
    text = f"{ONE}model {{ x ~ normal(0, 1); }} generated quantities {{"
    text += "vector[50000] g = x + linspaced_vector(50000, 1, 50000); }"
    run = sampled(20, model=saved("a.stan", text), warmup=20)
    assert run.limit >= 2000
    np.testing.assert_allclose(run["g[50000]"], run["x"] + 50_000)
