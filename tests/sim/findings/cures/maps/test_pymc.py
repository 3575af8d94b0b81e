"""The lines that are printed for a PyMC model, put in its text, give the model that was tried."""

import numpy as np
import pytest

from sim.findings.cures.maps.comparison import difference
from sim.findings.cures.maps.version import MapVersion
from sim.models.load import build, describe
from tests.support.remaps import (
    SCHOOLS,
    assert_is_the_model_that_was_tried,
    carried,
    normal_draws,
    proposed,
    schools_draws,
    target_of,
    version_of,
    walk_draws,
    with_lines,
)

pytestmark = pytest.mark.pymc

HEAD = f"""import numpy as np, pymc as pm
y, se = np.array({SCHOOLS.tolist()})
u, v, noise = np.random.default_rng(0).normal(size=(3, 24))
with pm.Model(coords={{"school": list("ABCDEFGH")}}) as model:
"""
TOP = 'mu = pm.Normal("mu", 0, 5)', 'spread = pm.HalfNormal("tau", 5)'
CENTRED = *TOP, 'theta = pm.Normal("theta", mu, spread, dims="school")'
NOISE = np.random.default_rng(0).normal(size=(200, 2))
SIDES, UNEVEN = np.repeat([1, -1, 1, -1], 50)[:, None], np.array([0.3, 30] * 4)


def model(*lines):
    return HEAD + "".join(f"    {line}\n" for line in lines)


def seen(mean, sd="1", data="noise"):
    return f'pm.Normal("seen", {mean}, {sd}, observed={data})'


def normal(target):
    return normal_draws(target, np.zeros(target.dim))


CASES = {
    "non-centre theta where its data are weak": (
        model(*CENTRED, seen("theta", UNEVEN.tolist(), "y")),
        lambda _: schools_draws(200, 0, UNEVEN),
    ),
    "non-centre theta": (model(*CENTRED, seen("theta", "se", "y")), lambda _: schools_draws(200)),
    "non-centre theta in part": (
        model(*CENTRED, seen("theta", UNEVEN.tolist(), "y")),
        lambda _: schools_draws(200, 0, UNEVEN),
    ),
    "centre z on mu": (
        model(*TOP, 'z = pm.Normal("z", dims="school")', seen("mu + spread * z", 0.3, "y")),
        lambda _: schools_draws(200, 0, np.full(8, 0.3), False),
    ),
    "sample the steps of w, non-centred": (
        model(
            's = pm.LogNormal("s")',
            'w = pm.GaussianRandomWalk("w", sigma=s, init_dist=pm.Normal.dist(), steps=11)',
        ),
        lambda _: walk_draws(),
    ),
    "sample a and b[2] on axes that suit the posterior": (
        model(
            'a = pm.Normal("a", 0, 1000)',
            'b = pm.Normal("b", 0, 10, shape=2)',
            seen("a + b[0] * v + b[1] * (2000 + u)"),
        ),
        normal,
    ),
    "sample the mean of a apart from the rest": (
        model(
            'level = pm.Normal("level", 0, 10)',
            'a = pm.Normal("a", 0, 10, dims="school")',
            seen("level + a[np.arange(24) % 8]"),
        ),
        normal,
    ),
    "make a[1] the reference level": (
        model(
            'level = pm.Flat("level")', 'a = pm.Flat("a", dims="school")', seen("level + a", 1, "y")
        ),
        normal,
    ),
    "declare the bounds of a": (
        model(
            'a = pm.Normal("a", shape=2)',
            'pm.Potential("edge", pm.math.switch(a > 0.5, 0, -np.inf))',
        ),
        lambda _: 0.5 + NOISE**2 / 2,
    ),
    "give b a weak prior": (
        model(
            'a = pm.Normal("a")',
            'b = pm.Flat("b")',
            'pm.Bernoulli("seen", logit_p=b, observed=[1, 1])',
        ),
        lambda _: NOISE + np.array([0, 9]),
    ),
    "make a[1] positive": (
        model('a = pm.StudentT("a", nu=4, shape=2)', seen("a[0] ** 2", 1, 9)),
        lambda _: NOISE / 6 + SIDES * [3, 0],
    ),
    "order a": (
        model(
            'a = pm.Normal("a", 5, 5, shape=2)',
            seen("pm.math.stack([a.max(), a.min()])", 0.3, [8, 2]),
        ),
        lambda _: 5 + NOISE / 3 + SIDES * [3, -3],
    ),
    "order a and b": (
        model(
            'a = pm.Gamma("a", 2, 0.1)',
            'b = pm.Exponential("b", 0.1)',
            seen("pm.math.stack([a + b, a * b])", 0.3, [10, 16]),
        ),
        lambda _: np.log(4) + NOISE / 30 + SIDES * np.log([2, 0.5]),
    ),
}


@pytest.fixture(autouse=True)
def _needs_pymc():
    pytest.importorskip("pymc")


@pytest.mark.parametrize("action", CASES)
def test_the_lines_make_the_change_that_was_tried(action):
    text, draw = CASES[action]
    version = version_of(text)
    points = draw(version.target)
    change, cured = proposed(version, points, action)
    inside = carried(points, version.target, cured.target)
    assert_is_the_model_that_was_tried(with_lines(text, change.code), cured.target, inside[:20])
    assert all(" = pm." in text.split("\n")[line - 1] for line in change.lines)
    assert len(change.lines) == len(change.variables)


def test_a_model_in_memory_gets_lines_from_its_graph_and_is_checked():
    text, draw = CASES["non-centre theta"]
    version = MapVersion.of(build(describe(target_of(text).pymc_model)))
    change, cured = proposed(version, points := draw(None), "non-centre theta")
    assert change.lines == ()
    assert change.code.split("\n")[1:] == [
        'theta_z = pm.Normal("theta_z", mu=0, sigma=1, dims="school")',
        'theta = pm.Deterministic("theta", mu + tau * theta_z, dims="school")',
    ]
    inside = carried(points, version.target, cured.target)
    assert difference(version.target, cured.target, points, inside) == ""
    assert cured.target.axes == version.target.axes
