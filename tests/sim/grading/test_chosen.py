"""Homework on a target, formula or model of the lecturer's choice."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import leapscope
from sim.grading import mistakes, reference
from sim.grading.exact import EXACT
from sim.grading.grade import exams_for, grade_all
from sim.grading.standard import standard_exams
from sim.progress import Progress
from sim.spec import TargetSpec
from tests.support import students
from tests.support.statistics import LIMIT

POSITIVE = "parameters { real<lower=0> s; } model { s ~ gamma(3, 1); }"
IN_PYTHON = "parameters = 1\n\n\ndef log_density(x):\n    return -((x[0] - 3) ** 2) / 8\n"
WHOLE = students.HEAD


@cache
def exams(**settings):
    return exams_for(TargetSpec.of(**settings), Progress())


def graded(folder, text, on):
    (path := folder / "mine.py").write_text(text, "utf-8")
    return grade_all([path], on, Progress())[0]


@pytest.mark.parametrize("name", EXACT)
def test_exact_draws_are_of_their_targets_density(name):
    target, rng = TargetSpec.of(target=name).build_target(), np.random.default_rng(0)
    points = EXACT[name](target, rng.standard_normal((5000, target.dim)), rng)
    slopes = np.empty_like(points)
    for point, row in zip(points, slopes, strict=True):
        target.log_density(point, target.params, row)
    # Stein: the mean of g' + g · ∂ log f is 0.
    bent = np.tanh(points / 3)
    stein = np.hstack([slopes, (1 - bent**2) / 3 + bent * slopes])
    assert (np.abs(stein.mean(axis=0)) < LIMIT * stein.std(axis=0) / np.sqrt(len(stein))).all()


def test_a_gibbs_sweep_that_uses_old_values_is_caught_by_its_correlation(tmp_path):
    found = graded(tmp_path, WHOLE + students.GIBBS_AT_ONCE, exams(target="correlated"))
    assert "the correlation of x and y" in found.finding
    assert found.mistake == mistakes.OLD_VALUES


def test_one_wrong_coordinate_among_many_is_named(tmp_path):
    body = "    return rng.normal(size=30) * np.r_[np.ones(29), 1.2]"
    found = graded(tmp_path, WHOLE + body, exams(target="normal", dim=30))
    assert "the variance of x30 is" in found.finding


@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        ("    return rng.gamma(3, size=1)", "passes"),
        ("    return np.log(rng.gamma(2.5, size=1))", "biased"),
    ],
)
def test_a_model_is_judged_by_a_reference_run_as_sampled_or_as_declared(
    body, verdict, tmp_path, tmp_path_factory, monkeypatch
):
    monkeypatch.setattr("sim.grading.exam.MOST_DRAWS", 16_000)
    (model := tmp_path_factory.getbasetemp() / "positive.stan").write_text(POSITIVE, "utf-8")
    found = graded(tmp_path, WHOLE + body, exams(model=model))
    assert found.verdict == verdict
    assert "a reference run of 16,000 draws" in found.finding
    assert ("as declared" in found.finding) == (verdict == "passes")


@pytest.mark.thorough
def test_a_class_is_graded_on_a_plain_python_model(tmp_path, monkeypatch):
    monkeypatch.setattr("sim.grading.exam.MOST_DRAWS", 10_000)
    (model := tmp_path / "shifted.py").write_text(IN_PYTHON, "utf-8")
    walk = students.RIGHT["walk"].replace("rng.normal", "4 * rng.normal")
    right = graded(tmp_path, WHOLE + walk, exams(model=model))
    assert (right.verdict, "on shifted.py" in right.finding) == ("passes", True)
    assert "a reference run of 10,000 draws" in right.finding
    wrong = graded(tmp_path, WHOLE + "    return rng.normal(3, 4, size=1)", exams(model=model))
    assert (wrong.verdict, "too large" in wrong.finding) == ("biased", True)


def test_a_sampler_whose_bias_only_sticking_could_excuse_is_undecided(tmp_path):
    sticking = """import numpy as np


class Sticking:
    count = 0

    def step(self, x, target, rng):
        self.count += 1
        sd = 0.92 + 1 / self.count
        return x if 400 < self.count < 475 else sd * rng.normal(size=2)
"""
    found = graded(tmp_path, sticking, standard_exams()[:1])
    assert (found.verdict, "its chains stick" in found.finding) == ("undecided", True)


def test_a_reference_run_that_fails_its_diagnostics_is_refused(monkeypatch):
    monkeypatch.setattr(reference, "_SAMPLERS", [{"sampler": "mh", "step_size": 0.01}] * 2)
    with pytest.raises(leapscope.InputError, match="no reference run passes its own diagnostics"):
        reference.reference_draws(TargetSpec.of(target="normal"), 8000, 0, Progress())


@cache
def half_normal():
    normal = standard_exams()[0]
    folded = np.abs(normal.draws[:50_000])
    return [replace(normal, draws=folded, log_values=students.folded, build=students.half_normal)]


@pytest.mark.parametrize(
    ("body", "mistake"),
    [
        (students.REDRAWING, mistakes.REDRAWING),
        (students.RIGHT["walk"].replace("target(y)", "-y @ y / 2"), mistakes.OUTSIDE),
    ],
)
def test_a_mistake_at_an_edge_is_caught(body, mistake, tmp_path):
    assert graded(tmp_path, WHOLE + body, half_normal()).mistake == mistake


@pytest.mark.parametrize(
    ("name", "verdict", "is_long"),
    [
        ("CLASS", "passes", False),
        ("CHAIN", "passes", False),
        ("ADAPTING", "passes", True),
        ("NEVER_SETTLING", "biased", True),
    ],
)
def test_only_a_sampler_that_adapts_is_judged_on_its_long_run(name, verdict, is_long, tmp_path):
    found = graded(tmp_path, getattr(students, name), standard_exams()[:1])
    assert (found.verdict, "its long run" in found.finding) == (verdict, is_long)


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        ("np.array(chain)", "*np.transpose(chain), 0.5", "passes"),
        ("np.array(chain)", "{'draws': chain, 'rate': 1 / (n // 500)}", "passes"),
        ("chain = [x]", "chain, rng = [x], np.random.default_rng(42)", "passes"),
        ("for _ in range(n)", "from tqdm.auto import trange\n    for _ in trange(n)", "passes"),
        ("x = y", "x[:] = y", "stuck"),
    ],
)
def test_a_whole_chain_is_taken_as_students_return_it(old, new, verdict, tmp_path):
    found = graded(tmp_path, students.CHAIN.replace(old, new), standard_exams()[:1])
    assert found.verdict == verdict
    assert found.mistake == (mistakes.ONE_ARRAY if verdict == "stuck" else "")
