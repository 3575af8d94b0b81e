"""Grading tells right samplers from wrong ones, and survives whatever a file does."""

import numpy as np
import pytest

import leapscope
from samplers.function import student
from sim.grading import mistakes
from sim.grading.grade import grade
from sim.grading.standard import DENSITIES
from tests.support.statistics import LIMIT
from tests.support.students import RIGHT, WALK, WRONG, written


@pytest.mark.parametrize("name", DENSITIES)
def test_an_exam_is_drawn_from_its_own_density(name):
    exam, normals = DENSITIES[name], np.random.default_rng(0).standard_normal((20_000, 2))
    points = exam.shape(normals)
    np.testing.assert_allclose(exam.whiten(points), normals, atol=1e-5)
    slopes = np.array([exam.evaluate(*point)[1:] for point in points.tolist()])
    stein = np.hstack([slopes, 1 + points * slopes])  # each has mean 0 under the density
    assert (np.abs(stein.mean(axis=0)) < LIMIT * stein.std(axis=0) / np.sqrt(len(stein))).all()
    for axis, nudge in enumerate(1e-6 * np.eye(2)):
        rise = exam.evaluate(*points[0] + nudge)[0] - exam.evaluate(*points[0] - nudge)[0]
        assert rise / 2e-6 == pytest.approx(slopes[0, axis], abs=1e-6)


@pytest.mark.parametrize("name", ["walk", "mala"])
def test_a_right_sampler_passes(name, tmp_path):
    found = grade(written(tmp_path, RIGHT[name]))
    assert found.verdict == "passes"
    assert "times tuned MH's" in found.evidence
    assert 0 < found.ess_per_evaluation < 1


def test_a_walk_too_timid_to_show_that_it_has_no_test_is_not_passed(tmp_path):
    found = grade(written(tmp_path, "    return x + 0.01 * rng.normal(size=len(x))"))
    assert (found.verdict, "could miss a gross bias" in found.evidence) == ("undecided", True)


@pytest.mark.parametrize(
    ("name", "words", "mistake"),
    [
        ("no Hastings ratio", "variance is", mistakes.NO_HASTINGS_OR_ENERGY),
        ("a lopsided proposal", "mean of", mistakes.NO_HASTINGS),
        ("retrying until accepted", "on a peaked", mistakes.NO_REPEAT),
    ],
)
def test_a_classic_mistake_is_caught_and_named(name, words, mistake, tmp_path):
    found = grade(written(tmp_path, WRONG[name]))
    assert found.verdict == "biased"
    assert words in found.evidence
    assert found.evidence.endswith(mistake)


@pytest.mark.parametrize(
    ("body", "verdict", "words"),
    [
        ("    return x", "stuck", "it moved in 0 of"),
        (
            RIGHT["walk"].replace("rng.normal(size=len(x))", "[rng.normal(), 0]"),
            "stuck",
            "y hardly changes",
        ),
        (RIGHT["walk"].replace(WALK, "-x"), "stuck", "distance from the origin never changes"),
        (RIGHT["walk"].replace(WALK, f"np.copysign({WALK}, x)"), "stuck", "x never changes sign"),
        ("    return rng.normal(size=2)", "biased", "grade it with --target"),
        (RIGHT["walk"].replace("np.log(rng.random())", "rng.random()"), "biased", mistakes.GREEDY),
        (
            RIGHT["walk"].replace("(y) - target(x)", "(x) - target(y)"),
            "biased",
            mistakes.UPSIDE_DOWN,
        ),
        ("    print('{', end='')\n    return x[3]", "error", "line 7: IndexError"),
        (
            "    if rng.random() < 0.5:\n        return x[:1]\n    return x",
            "error",
            "line 7: step returned shape (1,)",
        ),
        ("    x += 1", "error", "returned nothing"),
        ("    sys.exit(0)", "error", "line 6: it called sys.exit"),
        ("    return x +", "error", "line 6: SyntaxError"),
        ("    import os; os._exit(3)", "error", "status 3"),
        ("    while True: target(x)", "timeout", "line 6: it was still running"),
    ],
)
def test_whatever_a_file_does_becomes_its_verdict(body, verdict, words, tmp_path, monkeypatch):
    monkeypatch.setattr(student, "STEP_SECONDS", 0.3 if verdict == "timeout" else 10)
    found = grade(written(tmp_path, body))
    assert found.verdict == verdict
    assert words in found.evidence
    assert np.isnan(found.ess_per_evaluation)


def test_a_slow_first_step_is_no_timeout(tmp_path):
    once = "    if not step.__dict__: import time; step.began = time.sleep(0.4)\n"
    assert grade(written(tmp_path, once + "    return x + 1")).verdict == "biased"


def test_a_function_is_graded_from_python():
    shift = 0.5
    assert leapscope.grade(lambda x, target, rng: x + shift).verdict == "biased"
