import math
import re

import numpy as np
import pytest

import leapscope
from benchmarks.ward.patients import patients
from samplers.errors import Cancelled, InputError
from sim.draws import ArrayDraws
from sim.findings import diagnose as causes
from sim.findings.api import attempt
from sim.findings.finding import Pair, Replay
from sim.formats.stan_csv.writing import write_stan
from sim.models.examples import examples
from sim.models.source import Source
from sim.posterior import Posterior
from sim.progress import Progress

WARD = patients("first")
QUICK = ("neal", "uniform-prior", "product", "flat-sum", "sign", "unused", "half-cauchy")


def diagnose(draws, **given):
    return causes.diagnose(Posterior(draws), **given)


def sampled(name, **settings):
    return attempt(WARD[name].spec(**settings), WARD[name].draws, Progress(threads=1))


def normals(*shape):
    return np.random.default_rng(1).normal(size=(*shape, 4, 500))


@pytest.mark.parametrize("name", [*QUICK, "wrong-sign", "long-step", "brief"])
def test_the_first_finding_names_the_cause_and_the_parameter(name):
    diagnosis = diagnose(sampled(name))
    assert WARD[name].is_named_by(diagnosis), diagnosis


def test_the_lines_offered_for_a_funnel_cure_it():
    (found,) = diagnose(sampled("schools"))
    assert (found.cause, found.severity, found.parameters[0]) == ("funnel", "problem", "tau")
    assert isinstance(found.picture, Pair)
    assert found.picture.x == ("tau", "log")
    declared, made, prior = re.findall(r"\{\n\s*([^;]*;)", found.code)
    text = WARD["schools"].model.text.replace("theta ~ normal(mu, tau);", prior)
    text = text.replace("vector[8] theta; }", f"{declared} }} transformed parameters {{ {made} }}")
    cured = leapscope.diagnose(Source.read("cured.stan", text=text))
    assert all(each.severity == "note" for each in cured), cured


def test_a_boundary_gives_the_models_words_the_declaration_and_a_path():
    run = sampled("unbounded-chance")
    found = diagnose(run)[0]
    assert "binomial" in found.evidence
    assert found.code == "real<lower=0> p;"
    assert isinstance(found.picture, Replay)
    assert run.replay(*found.picture[:2]).draw.divergent


@pytest.mark.parametrize("name", ["schools", "uniform-prior"])
def test_a_saved_fit_is_diagnosed_alone_and_with_its_model(name, tmp_path):
    run = sampled(name, metric="diagonal")
    write_stan(tmp_path / "fit.csv", run, run.length, Progress())
    files = sorted(tmp_path.glob("*.csv"))
    alone, helped = leapscope.diagnose(files), leapscope.diagnose(files, model=WARD[name].model)
    assert WARD[name].is_named_by(alone), alone
    assert WARD[name].is_named_by(helped), helped
    assert "The model would add" in alone.limits
    assert not helped.limits
    other = WARD[name].model.edited(WARD[name].model.text.replace("normal(0, ", "normal(4, "))
    assert "not this model's" in leapscope.diagnose(files, model=other).limits
    assert ("step size is unstable" in helped[0].evidence) == (name == "schools")


def test_a_fit_of_another_model_is_refused():
    with pytest.raises(InputError, match="it has no mu"):
        leapscope.diagnose({"a": normals()}, model=WARD["schools"].model)


def test_constant_discrete_and_derived_columns_raise_no_alarm():
    a, b, c = normals(3)
    derived = {"sum": a + b, "near": a + 0.01 * b, "exp": np.exp(0.02 * a), "one": 1 + 0 * a}
    discrete = {"rare": c > 2.7, "count": np.round(np.exp(c)), "lost": math.nan * a}
    assert not diagnose(ArrayDraws({"a": a, "b": b} | derived | discrete))


def test_divergences_that_fit_no_cause_are_unexplained():
    a, b, c = normals(3)
    (found,) = diagnose(ArrayDraws({"a": a, "b": b}, {"divergent": c > 1.5}))
    assert (found.cause, found.severity) == ("unexplained", "problem")


@pytest.mark.parametrize("statistic", [None, "log_weight", "walker"])
def test_only_true_chains_can_show_modes(statistic):
    values = normals() + 20 * np.array([0, 0, 1, 1])[:, None]
    statistics = {statistic: np.zeros((4, 500), int)} if statistic else {}
    causes = [each.cause for each in diagnose(ArrayDraws({"a": values}, statistics))]
    assert ("modes" in causes) == (statistic is None)


def test_a_violated_envelope_reaches_the_user():
    found = diagnose(ArrayDraws({"a": normals()}, {"violation": normals() > 2}))[0]
    assert (found.cause, found.title) == ("unexplained", "Envelope violated")


def test_a_diagnosis_can_be_cancelled_partway():
    progress = Progress(lambda share: share > 0 and progress.cancel())
    with pytest.raises(Cancelled):
        diagnose(ArrayDraws({"a": normals()}), progress=progress)
    assert progress.share < 1


def test_a_mirrored_mode_is_found_though_no_chain_went_there():
    (found,) = diagnose(sampled("sign", start=(0.0, 1.4)))
    assert (found.cause, found.parameters) == ("modes", ("root",))
    assert "No chain has been there" in found.evidence


@pytest.mark.parametrize(("iact", "severity"), [(130, "note"), (500, "problem")])
def test_an_ess_is_a_problem_only_well_short_of_the_wanted_one(iact, severity):
    rho, noise = (iact - 1) / (iact + 1), np.random.default_rng(1).normal(size=(4, 10_000))
    series = noise.copy()
    for at in range(1, noise.shape[1]):
        series[:, at] = rho * series[:, at - 1] + math.sqrt(1 - rho**2) * noise[:, at]
    (found,) = diagnose(ArrayDraws({"a": series}))
    assert (found.cause, found.severity) == ("short", severity)


def test_chains_frozen_in_a_neck_are_not_taken_for_modes():
    run = leapscope.sample(examples()["Eight schools"], sampler="nuts-slice", draws=300)
    assert [(each.cause, each.parameters[0]) for each in diagnose(run)] == [("funnel", "tau")]


def test_a_fit_with_a_unit_vector_is_not_said_to_be_another_models(tmp_path):
    text = "parameters { unit_vector[3] u; } model { target += 2 * u[1]; }"
    model = Source.read("sphere.stan", text=text)
    run = leapscope.sample(model, draws=200)
    write_stan(tmp_path / "fit.csv", run, run.length, Progress())
    assert not leapscope.diagnose(sorted(tmp_path.glob("*.csv")), model=model).limits
