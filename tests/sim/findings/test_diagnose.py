import numpy as np
import pytest

import leapscope
from samplers.errors import Cancelled, InputError
from sim.draws import ArrayDraws
from sim.findings.diagnose import diagnose
from sim.formats.stan_csv.writing import write_stan
from sim.models.source import Source
from sim.posterior import Posterior
from sim.progress import Progress
from sim.report import analyse
from tests.support.diagnoses import SICK, normals, of_columns, sampled

CLEAR = "No problem was found"
CHAIN = np.arange(4)[:, None]


def with_one(values, value, rng):
    values = values.astype(float)
    values[rng.integers(4), rng.integers(values.shape[1])] = value
    return values


# Each spoils a healthy column, and is a problem unless it is among `ONLY_UNCHECKED`.
SPOILS = {
    "frozen apart": lambda x, rng: 0 * x + rng.normal(size=(4, 1)),
    "frozen whole numbers": lambda x, rng: 0 * x + (rng.integers(4) == CHAIN),
    "one chain frozen": lambda x, rng: np.where(rng.integers(4) == CHAIN, 0.2, x),
    "one chain shifted": lambda x, rng: x + 3 * (rng.integers(4) == CHAIN),
    "one chain wider": lambda x, rng: x * (1 + 5 * (rng.integers(4) == CHAIN)),
    "one chain missing": lambda x, rng: np.where(rng.integers(4) == CHAIN, np.nan, x),
    "integers apart": lambda x, rng: np.round(x) + 10 * CHAIN,
    "an indicator apart": lambda x, rng: (x > 2.5) ^ (CHAIN > 1),
    "apart with NA": lambda x, rng: with_one(x + 30 * CHAIN, np.nan, rng),
    "apart with inf": lambda x, rng: with_one(x + 30 * CHAIN, np.inf, rng),
    "apart and tiny": lambda x, rng: 1e-200 * (x + 30 * CHAIN),
    "apart and vast": lambda x, rng: 1e200 * (x + 30 * CHAIN),
    "apart and far from zero": lambda x, rng: 1e9 + 1e-3 * (x + 30 * CHAIN),
    "drifting": lambda x, rng: np.cumsum(x, axis=1),
    "trending": lambda x, rng: x + np.linspace(0, 5, x.shape[1]),
    "one NA": lambda x, rng: with_one(x, np.nan, rng),
    "one inf": lambda x, rng: with_one(x, -np.inf, rng),
    "all NA": lambda x, rng: np.nan * x,
}
ONLY_UNCHECKED = ("one NA", "one inf", "all NA")


@pytest.mark.parametrize("spoil", SPOILS)
@pytest.mark.parametrize("is_derived", [False, True])
def test_one_spoilt_column_ends_the_all_clear_and_is_named(spoil, is_derived):
    for seed in range(3):
        rng, columns = np.random.default_rng(seed), list(normals(4, seed=seed, rho=0.3))
        place = rng.integers(1, 4)
        columns[place] = SPOILS[spoil](columns[place], rng)
        draws = ArrayDraws({f"c{at}": each for at, each in enumerate(columns)})
        draws.declared = 1 if is_derived else None
        found = diagnose(Posterior(draws))
        assert CLEAR not in found.verdict
        assert f"(c{place})" in found.verdict
        assert found[0].parameters[0] == f"c{place}"
        assert found[0].severity == ("note" if spoil in ONLY_UNCHECKED else "problem")


@pytest.mark.parametrize("seed", range(5))
def test_constant_discrete_and_derived_columns_raise_no_alarm(seed):
    a, b, c = normals(3, seed=seed, rho=0.3)
    derived = {"sum": a + b, "near": a + 0.01 * b, "exp": np.exp(0.02 * a), "tiny": 1e-200 * a}
    constant = {"one": 1 + 0 * a, "zero": 0 * a, "rounded": np.sin(a) ** 2 + np.cos(a) ** 2}
    discrete = {"rare": c > 2.7, "rarer": c == c.max(), "coin": c > 0, "count": np.round(c + 5)}
    found = of_columns(a=a, b=b, **derived, **constant, **discrete)
    assert (found.verdict, list(found)) == (f"{CLEAR}.", [])


def test_a_few_divergences_beside_a_high_r_hat_are_a_problem():
    a = normals() + 0.5 * (CHAIN == 0)
    found = of_columns({"divergent": normals(seed=2) > 3.1}, a=a)
    assert found.verdict.startswith("The estimates cannot be trusted: divergences; ")
    assert "high R-hat (a)" in found.verdict
    assert found[0].severity == "problem"


def test_draws_that_do_not_mark_divergences_say_that_these_went_unchecked():
    unchecked = "Divergences could not be checked"
    assert unchecked in of_columns(a=normals()).limits
    assert unchecked not in of_columns({"divergent": normals() > 9}, a=normals()).limits


@pytest.mark.parametrize("statistic", ["divergent", "saturated"])
def test_trouble_that_fits_no_cause_is_unexplained_and_the_depth_is_left_alone(statistic):
    a, b, c = normals(3)
    (found,) = of_columns({statistic: c > 0.5}, a=a, b=b)
    assert (found.cause, found.severity) == ("unexplained", "problem")
    assert "depth" not in found.advice
    assert "The model would show" in found.evidence


@pytest.mark.parametrize("name", ["schools", "uniform-prior", "unused", "long-step", "brief"])
def test_causes_clear_no_symptom(name):
    report = analyse(posterior := Posterior(sampled(name)))
    found = diagnose(posterior, report)
    assert set(report.verdict.flags) <= set(found.flags)
    assert found[0].severity == report.verdict.level == "problem"


def test_chains_that_stan_could_not_start_are_counted_and_are_a_problem():
    text = "parameters { real a; } model { a ~ uniform(5, 6); }"
    found = leapscope.diagnose(Source.read("far.stan", text=text), metric="stan")
    assert found.verdict == "The estimates cannot be trusted: cannot start."
    assert "4 of 4 chains could not start" in found[0].evidence


@pytest.mark.parametrize("name", ["schools", "uniform-prior"])
def test_a_saved_fit_is_diagnosed_alone_and_with_its_model(name, tmp_path):
    run = sampled(name, metric="diagonal")
    write_stan(tmp_path / "fit.csv", run, run.length, Progress())
    files = sorted(tmp_path.glob("*.csv"))
    alone, helped = leapscope.diagnose(files), leapscope.diagnose(files, model=SICK[name].model)
    assert SICK[name].is_named_by(alone), alone
    assert SICK[name].is_named_by(helped), helped
    assert "likely cause, by the draws alone. The model would show" in alone[0].evidence
    assert "would show" not in helped[0].evidence + helped.limits
    other = SICK[name].model.edited(SICK[name].model.text.replace("normal(0, ", "normal(4, "))
    misled = leapscope.diagnose(files, model=other)
    assert "not this model's" in misled.limits
    assert "by the draws alone" in misled[0].evidence
    assert ("step size is unstable" in helped[0].evidence) == (name == "schools")


def test_a_fit_of_another_model_is_refused():
    with pytest.raises(InputError, match="it has no mu"):
        leapscope.diagnose({"a": normals()}, model=SICK["schools"].model)


def test_a_violated_envelope_reaches_the_user():
    found = of_columns({"violation": normals() > 2}, a=normals())[0]
    assert (found.cause, found.title) == ("unexplained", "Envelope violated")


def test_a_diagnosis_can_be_cancelled_partway():
    progress = Progress(lambda share: share > 0 and progress.cancel())
    with pytest.raises(Cancelled):
        diagnose(Posterior(ArrayDraws({"a": normals()})), progress=progress)
    assert progress.share < 1


def test_a_fit_with_a_unit_vector_is_not_said_to_be_another_models(tmp_path):
    text = "parameters { unit_vector[3] u; } model { target += 2 * u[1]; }"
    model = Source.read("sphere.stan", text=text)
    run = leapscope.sample(model, draws=200)
    write_stan(tmp_path / "fit.csv", run, run.length, Progress())
    assert not leapscope.diagnose(sorted(tmp_path.glob("*.csv")), model=model).limits
