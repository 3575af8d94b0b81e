"""Each sick program gets the cure that it needs written, and the check bears out what it claims."""

import numpy as np
import pytest

from sim.findings.cures import check, stan
from sim.findings.cures.surveying import survey_of
from sim.findings.cures.text.code import Unfit
from sim.findings.cures.trial import Length, run_trial
from sim.models.stan import syntax
from sim.progress import Progress
from tests.support import sick

GLIMPSE = Length(2, 150, 50, 15_000)
MANY = Length(8, 100, 30, 15_000)


@pytest.fixture(autouse=True)
def _no_slip_is_forgiven(monkeypatch):
    monkeypatch.setattr(stan, "UNWORKABLE", (Unfit,))
    monkeypatch.setattr("sim.findings.cures.change.UNWORKABLE", (Unfit,))
    monkeypatch.setattr(check, "POINTS", 40)
    monkeypatch.setattr(check, "_EDGES", 3)
    with np.errstate(all="ignore"):
        yield


def surveyed(version, length=GLIMPSE):
    progress = Progress(threads=1)
    return survey_of(run_trial(version.target, 1, length, progress), 1, progress)


def cures_for(version, survey, cause):
    proposals = version.silent_faults(lambda: survey)
    groups = [proposals] if proposals else (each.proposals for each in version.proposals(survey))
    for change, make in (proposal for group in groups for proposal in group):
        if change.cause == cause and (cured := make()):
            yield change, cured


@pytest.mark.parametrize("name", sick.PROGRAMS)
def test_the_cure_is_written_and_keeps_names_and_comments(name):
    case = sick.PROGRAMS[name]
    version = stan.StanVersion.of(sick.target(case["stan"]))
    survey = surveyed(version, MANY if case["cause"] == "modes" else GLIMPSE)
    cures = cures_for(version, survey, case["cause"])
    change, cured = next(each for each in cures if case["holds"] in each[1].text)
    assert bool(change.assumes) == case.get("changes", False)
    assert change.lines
    assert set(version.target.parameters) <= set(cured.target.parameters)
    assert set(syntax.comments(version.text)) <= set(syntax.comments(cured.text))
    if not change.assumes:
        assert cured.difference(version, survey.points, surveyed(cured).points) == ""


@pytest.mark.parametrize(
    "program",
    [
        "parameters { real<lower=0> s; } model { log(s) ~ normal(0, 1); target += -log(s); }",
        "parameters { real<lower=0> s; } model { target += normal_lpdf(log(s) | 0, 1) - log(s); }",
        "parameters { real a; real b; } model { a + b ~ normal(0, 1); a - 2 * b ~ normal(0, 1); }",
        "parameters { real a; real b; } model { y - a - exp(b) * x ~ normal(0, 1); }",
        "parameters { real m; } model { log(wait) ~ normal(m, 1); }",
        """functions { real half_lp(real u) { target += u; return exp(u); } }
        // data
        parameters { real u; } model { real s = half_lp(u); s ~ exponential(1); }""",
        """parameters { real c; real b; }
        model {
          c ~ std_normal(); b ~ std_normal();
          for (n in 1:N) y[n] ~ normal(x[n] < c ? 0 : b * (x[n] - c), 1);
        }""",
    ],
)
def test_an_adjustment_a_linear_map_a_likelihood_and_a_kink_are_no_faults(program):
    version = stan.StanVersion.of(sick.target(program))
    assert version.silent_faults(lambda: surveyed(version)) == []


def test_effects_that_are_merely_alike_are_not_called_modes():
    version = stan.StanVersion.of(
        sick.target(
            "parameters { vector[2] z; real w; } model { z ~ std_normal(); w ~ cauchy(0, 1); }"
        )
    )
    assert not list(cures_for(version, surveyed(version, MANY), "modes"))


def test_an_authors_proper_prior_is_never_overridden():
    version = stan.StanVersion.of(
        sick.target("parameters { real<lower=0> s; } model { s ~ lognormal(4, 3); }")
    )
    assert not list(cures_for(version, surveyed(version), "improper"))
