"""Advice tells an edge of the support from curvature, and following it helps."""

import re
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from samplers.core.records import EVENT, Event, Points
from samplers.recording import Recording
from sim.findings.edges import crossed, gather
from sim.findings.remedies import cure, warnings
from sim.findings.truth import against_truth
from sim.posterior import Posterior
from sim.report import analyse
from tests.support.runs import sampled


def edge_of(density, inside, outside):
    """What one step of a path crossed, on a density of three parameters."""

    def log_values(points):
        values = np.asarray(density(*np.moveaxis(points, -1, 0)), float)
        return np.where(np.isfinite(values), values, -np.inf)

    events = np.zeros(1, EVENT)
    events["kind"], events["index"] = Event.LEAPFROG, -1
    path = Points(np.array([inside, outside], float), np.zeros(2))
    model = SimpleNamespace(log_values=log_values, sampled_parameters=("a", "b", "c"))
    return crossed(model, Recording(events, path, *[None] * 5))


@pytest.mark.parametrize(
    ("density", "words", "side", "is_abrupt"),
    [
        (lambda a, b, c: 0 * np.log(b) - a**2, "b = 0", 1, True),
        (lambda a, b, c: 3 * np.log(b + 0.25), "b = −0.25", 1, False),
        (lambda a, b, c: -1 / b + 0 * np.log(b), "b = 0", 1, False),
        (lambda a, b, c: np.where(c < 2459000.5, -(a**2), -1e10), "c = 2459000.5", -1, True),
        (lambda a, b, c: 0 * np.log(b - a), "a boundary in a and b", 0, True),
    ],
)
def test_an_edge_is_named_with_its_side_and_its_kind(density, words, side, is_abrupt):
    edge = edge_of(density, (0.1, 0.7, 2459000.2), (0.4, -0.9, 2459000.9))
    assert (str(edge), edge.side, edge.is_abrupt) == (words, side, is_abrupt)


@pytest.mark.parametrize("far", [30.0, 2000.0, np.inf], ids=["steep", "overflowing", "infinite"])
def test_a_path_that_blows_up_has_met_no_edge(far):
    assert edge_of(lambda a, b, c: a - np.exp(a), (0, 0, 0), (far, 1, 1)) is None


def test_a_lower_and_an_upper_bound_are_counted_apart_and_cured_together():
    def box(a, b, c):
        return 0 * np.log((a - 1) * (3 - a))

    edges = gather([*(edge_of(box, (2, 0, 0), (a, 1, 1)) for a in (0.3, 3.4, -5)), None])
    assert [(str(edge), edge.paths) for edge in edges.found] == [("a = 1", 2), ("a = 3", 1)]
    assert "replace a by (1 + 2/(1 + exp(−a))), and add a − 2 log(1 + exp(a))" in cure(edges, {})


def divergence_advice(**settings):
    report = analyse(posterior := Posterior(sampled(1000, **settings)))
    return report, next((it for it in warnings(posterior, report) if "diverged:" in it), None)


def test_the_advice_on_an_edge_names_it_and_ends_the_divergences():
    formula = "-(x^2+y^2)/2 + 0log(x)"
    _, advice = divergence_advice(formula=formula)
    assert "edge of the support at x = 0" in advice
    assert "acceptance" not in advice
    old, jacobian = re.search(r"replace x by (.*), and add (.*) to the log", advice).groups()
    run = sampled(1000, formula=f"{formula.replace('x', old)} + {jacobian}")
    report, half_normal_mean = analyse(run), np.sqrt(2 / np.pi)
    assert report.divergences < 10
    error = 0.603 / np.sqrt(report.parameters[0].estimate.ess)
    assert np.exp(run["x"]).mean() == pytest.approx(half_normal_mean, abs=4 * error)


def test_the_advice_on_curvature_names_no_edge_and_cuts_the_divergences():
    before, advice = divergence_advice(target="banana", target_acceptance=0.7)
    assert "curvature" in advice
    assert "support" not in advice
    aim = re.search(r"target acceptance to ([\d.]+)", advice)[1]
    after, _ = divergence_advice(target="banana", target_acceptance=aim)
    assert after.divergences < before.divergences / 3


def test_one_divergence_is_enough_to_withhold_agreement():
    report = analyse(sampled(1000, target="normal"))
    assert "agree" in against_truth(report)
    assert "agree" not in against_truth(replace(report, divergences=1))
