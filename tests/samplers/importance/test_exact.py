"""Weighted draws are exact, the weights have the tail they should, and mistakes are caught."""

import math

import numpy as np
import pytest

from app.cli.main import main
from samplers.core.reference import Reference
from sim.diagnostics.pareto import pareto_k
from sim.report import analyse
from sim.spec import TargetSpec
from tests.support.densities import EXACT, stepper_on
from tests.support.runs import kept_statistic, sampled
from tests.support.statistics import LIMIT, errors_from

TUNINGS = {"importance": {"sampler": "importance", "reference_sd": 3.0}}
AREAS = {"normal": 2 * math.pi, "skewed": math.gamma(1.5) * 0.7 * math.sqrt(2 * math.pi)}


def errors(target, log_weight=lambda draws: draws["log_weight"]):
    positions, draws, _ = stepper_on(EXACT[target].model, **TUNINGS["importance"]).draw(200_000)
    weights = np.exp(log_weight(draws)) / AREAS[target]
    white = np.clip(EXACT[target].whiten(positions), -10, 10).T
    features = [weights - 1, *(weights * white), *(weights * (white**2 - 1))]
    return max(errors_from(each, 0) for each in features)


@pytest.mark.parametrize("target", EXACT)
def test_the_weighted_moments_and_the_evidence_are_exact(target):
    assert errors(target) < LIMIT


def test_a_weight_that_forgets_g_or_its_constant_is_caught(monkeypatch):
    assert errors("normal", lambda draws: draws["log_density"] + math.log(18 * math.pi)) > LIMIT
    monkeypatch.setattr(Reference, "normal", lambda centre, sds: Reference(centre, sds, 0.0))
    assert errors("normal") > LIMIT


@pytest.mark.parametrize(("sd", "k", "spread"), [(0.8, 0.36, 0.09), (0.5, 0.73, 0.13)])
def test_a_narrow_reference_has_the_reference_pareto_k(sd, k, spread):
    run = sampled(4000, sampler="importance", target="normal", reference_sd=sd, chains=40)
    found = [pareto_k(np.exp(each)) for each in kept_statistic(run, "log_weight")]
    assert np.mean(found) == pytest.approx(k, abs=LIMIT * spread / math.sqrt(40))


def test_a_high_pareto_k_is_warned_of_and_nothing_is_judged():
    report = analyse(sampled(5000, sampler="importance", target="normal", reference_sd=0.2))
    assert report.verdict.topics[0] == "high Pareto k"
    assert not any(each.check for each in report.parameters)


def test_the_reference_is_the_prior_or_broad_or_follows_a_far_formula():
    def of(sd=None, **target):
        return Reference.of(TargetSpec.of(**target).build_target(), sd)

    assert of(target="robot").sds == pytest.approx([math.sqrt(1.2)] * 2)
    assert of(2.0, target="robot").sds.tolist() == [2, 2]
    assert np.ravel(of(target="mixture-far")[:2]).tolist() == [0, 0, 10, 10]
    far = of(formula="-(x - 500)^2 / 0.02")
    assert abs(far.centre[0] - 500) < 0.1 < far.sds[0] < 1


def test_the_command_takes_the_reference_sd_and_prints_the_evidence_with_its_error(capsys):
    with pytest.raises(SystemExit):
        main(["sample", "--target", "normal", "--sampler", "importance", "--reference-sd", "1"])
    out, err = capsys.readouterr()
    assert "Kish's ESS 4,000" in out  # g is f, normalised
    assert "Log evidence 1.83787" in out
    assert not err
