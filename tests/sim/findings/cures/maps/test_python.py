"""Cures for Python models: what is proposed, that it is checked, and that the lines are right."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import leapscope
from sim.findings.cures.maps.comparison import difference
from sim.findings.cures.maps.kinds import Bounding, Hold, Holding, Location, Rescaling, Scale
from sim.findings.cures.maps.mapped import mapped
from sim.findings.cures.survey import Survey
from sim.models.bounds import Bounds
from sim.models.function import central_differences
from tests.support.remaps import (
    SCHOOLS,
    assert_is_the_model_that_was_tried,
    assert_same_posterior,
    carried,
    normal_draws,
    proposed,
    schools_draws,
    target_of,
    version_of,
    walk_draws,
    with_lines,
)

HIERARCHY = """import numpy as np
y, se = np.array({y}), np.array({se})
parameters = ["mu", "tau", *(f"theta[{{j}}]" for j in range(1, 9))]
bounds = {{"tau": (0, None)}}
"""
CENTRED = """
def log_density(x):
    z, r = (x[2:] - x[0]) / x[1], (y - x[2:]) / se
    return -(x[0] ** 2 + x[1] ** 2) / 50 - 8 * np.log(x[1]) - (z @ z + r @ r) / 2
def gradient(x):
    z = (x[2:] - x[0]) / x[1]
    own = [z.sum() / x[1] - x[0] / 25, (z @ z - 8) / x[1] - x[1] / 25]
    return np.concatenate([own, (y - x[2:]) / se**2 - z / x[1]])
"""
NONCENTRED = """
def log_density(x):
    r = (y - x[0] - x[1] * x[2:]) / se
    return -(x[0] ** 2 + x[1] ** 2) / 50 - (x[2:] @ x[2:] + r @ r) / 2
"""
WALK = """import numpy as np
parameters = ["log_sd", *(f"level[{j}]" for j in range(12))]
def log_density(x):
    steps = np.diff(x[1:]) / np.exp(x[0])
    return -(x[0] ** 2 + x[1] ** 2 + steps @ steps) / 2 - 11 * x[0]
"""
REGRESSION = """import numpy as np
u, v, y = np.random.default_rng(0).normal(size=(3, 24))
groups = np.eye(4)[np.arange(24) % 4]
X, parameters = np.column_stack({columns}), {names}
def log_density(x):
    return -(((y - X @ x) ** 2).sum() + {prior} * x @ x) / 2
def gradient(x):
    return (y - X @ x) @ X - {prior} * x
"""
EFFECTS = '["level", "a[1]", "a[2]", "a[3]", "a[4]"]'
EDGE = """import numpy as np
parameters, bounds = ("rate", "sd"), {"sd": (0, None)}
def log_density(x):
    return -x[0] - x[1] if x[0] > 0.25 and x[1] < 1.5 else -np.inf
def gradient(x):
    return [-1.0, -1.0]
"""
PAIR = """import numpy as np
parameters = ["a", "b"]
bounds = {bounds}
def log_density(x):
    a, b = x
    return {density}
"""
SHARES = np.array([0.1, 0.5, 0.9])
RNG = np.random.default_rng(0)
NOISE, SIDES = RNG.normal(size=(200, 2)), np.repeat([1, -1, 1, -1], 50)[:, None]
TIGHT, UNEVEN = np.full(8, 0.3), np.array([0.3, 30] * 4)


def schools(errors=SCHOOLS[1], form=CENTRED):
    return HIERARCHY.format(y=SCHOOLS[0].tolist(), se=errors.tolist()) + form


def regression(columns, names, prior=0.01):
    text = REGRESSION.format(columns=columns, names=names, prior=prior)
    return text, lambda target: normal_draws(target, np.zeros(target.dim))


def pair(density, points, bounds=None):
    return PAIR.format(density=density, bounds=bounds), lambda _: points


def edge_draws(_):
    return np.column_stack([0.25 + NOISE[:, 0] ** 2, np.log(1.5) - NOISE[:, 1] ** 2])


NAMED = schools().replace('*(f"theta[{j}]" for j in range(1, 9))', '*"abcdefgh"')
SAME = {
    "non-centre theta where its data are weak": (
        "funnel",
        schools(UNEVEN),
        lambda _: schools_draws(200, 0, UNEVEN),
    ),
    "non-centre a, b, c and 5 more": ("funnel", NAMED, lambda _: schools_draws(200)),
    "non-centre theta": ("funnel", schools(), lambda _: schools_draws(200)),
    "non-centre theta in part": (
        "funnel",
        schools(UNEVEN),
        lambda _: schools_draws(200, 0, UNEVEN),
    ),
    "centre theta on mu": (
        "inverted-funnel",
        schools(TIGHT, NONCENTRED),
        lambda _: schools_draws(200, 0, TIGHT, False),
    ),
    "sample the steps of level, non-centred": ("funnel", WALK, lambda _: walk_draws()),
    "sample x on axes that suit the posterior": (
        "scale",
        *regression("[u**0, 2000 + u]", 2, 1e-8),
    ),
    "sample b and c on axes that suit the posterior": (
        "ridge",
        *regression("[u**0, u, u + v / 500]", "['a', 'b', 'c']"),
    ),
    "sample the mean of a apart from the rest": ("ridge", *regression("[u**0, groups]", EFFECTS)),
    "declare the bounds of rate and sd": ("boundary", EDGE, edge_draws),
}
CHANGED = {
    "make a[1] the reference level": ("ridge", *regression("[u**0, groups]", EFFECTS, 0)),
    "give b a weak prior": (
        "improper",
        *pair("-a**2 - np.logaddexp(0, 4 - b)", NOISE + np.array([0, 9])),
    ),
    "give a a weak prior": (
        "improper",
        *pair("-b**2 - 9 / a", NOISE + np.array([4, 0]), {"a": (0, None)}),
    ),
    "make a positive": ("modes", *pair("-((a**2 - 9) ** 2) - b**2", NOISE / 6 + SIDES * [3, 0])),
    "order a and b": (
        "modes",
        *pair("-4 * (max(x) - 8) ** 2 - 4 * (min(x) - 2) ** 2", 5 + NOISE / 3 + SIDES * [3, -3]),
    ),
}


@pytest.mark.parametrize("action", [*SAME, *CHANGED])
def test_a_fault_gets_its_map_and_lines_that_make_the_same_change(action):
    cause, text, draw = (SAME | CHANGED)[action]
    version = version_of(text)
    points = draw(version.target)
    change, cured = proposed(version, points, action)
    assert (change.cause, bool(change.assumes), change.lines) == (cause, action in CHANGED, ())
    if action in SAME:
        assert_same_posterior(version.target, cured.target, points)
    inside = carried(points, version.target, cured.target)[:20]
    assert_is_the_model_that_was_tried(with_lines(text, change.code), cured.target, inside)


@pytest.mark.parametrize("action", [*SAME, *CHANGED])
def test_a_models_own_gradient_is_carried_through_the_map(action):
    _, text, draw = (SAME | CHANGED)[action]
    version = version_of(text)
    version.target = replace(version.target, gradient_notice="")
    points = draw(version.target)
    target = proposed(version, points, action)[1].target
    for point in carried(points, version.target, target)[:3]:
        slopes = central_differences(lambda at: float(target.log_values(at)), point)
        found = Survey(target, np.zeros(0), points).gradient(point)
        np.testing.assert_allclose(found, slopes, rtol=1e-3, atol=1e-3)


def test_the_learnt_map_is_a_last_resort_that_is_checked_and_prints_no_lines():
    version, points = version_of(schools()), schools_draws(200)
    change, cured = proposed(
        version, points, "centre each element of theta as far as its data allow"
    )
    assert (change.cause, change.code) == ("funnel", "")
    assert_same_posterior(version.target, cured.target, points)


def test_the_lines_of_a_second_change_follow_those_of_the_first():
    text = schools().replace("    z, r =", "    if x[0] < 1: return -np.inf\n    z, r =")
    version, points = version_of(text), schools_draws(400)
    points = points[points[:, 0] > 1][:200]
    for action in ("non-centre theta", "declare the bounds of mu"):
        change, cured = proposed(version, points, action)
        text, points = with_lines(text, change.code), carried(points, version.target, cured.target)
        version = cured
    assert_is_the_model_that_was_tried(text, version.target, points)


@pytest.mark.parametrize(
    ("density", "bounds"),
    [
        ("-a**2 - (b / 1e6) ** 2", None),
        ("-a**2 - np.log1p(b**2)", None),
        ("-a**2 - 0.999 * np.log(b) - b / 1000", {"b": (0, None)}),
    ],
)
def test_a_vague_but_proper_prior_is_not_called_improper(density, bounds):
    with pytest.raises(AssertionError, match="only these"):
        proposed(version_of(pair(density, NOISE, bounds)[0]), NOISE, "give b a weak prior")


def test_an_edge_that_moves_with_another_parameter_is_not_made_a_bound():
    text, _ = pair("-x @ x if a < b else -np.inf", NOISE)
    survey = Survey((version := version_of(text)).target, NOISE[None], np.sort(NOISE))
    with np.errstate(all="ignore"):
        causes = {it.change.cause for each in version.proposals(survey) for it in each.proposals}
    assert "boundary" not in causes


class NoJacobian(Rescaling):
    def log_factor(self, z, x):
        return 0.0


class OneShort(Rescaling):
    def log_factor(self, z, x):
        return 7 * z[1]


def noncentring(kind):
    location = Location(np.zeros(8), np.array([0]), np.ones((8, 1)))
    return kind(np.arange(2, 10), location, Scale(1, 1.0), 1.0, np.zeros(8), np.ones(8))


def bounded(place, low, high):
    return Bounding(
        np.array([place]), Bounds(np.array([[-np.inf, np.inf]])), Bounds(np.array([[low, high]]))
    )


@pytest.mark.parametrize(
    ("through", "how"),
    [
        (noncentring(Rescaling), ""),
        (noncentring(NoJacobian), "density"),
        (noncentring(OneShort), "density"),
        (Holding([Hold(np.array([0]), 300.0, False)]), "density"),
        (bounded(0, 0.0, np.inf), "support"),
        (bounded(5, -np.inf, 40.0), "support"),
    ],
)
def test_wrong_maps_are_refused(through, how):
    old, points = target_of(schools()), schools_draws(200)
    new = mapped(old, through, old.sampled_parameters)
    found = difference(old, new, points, carried(points, old, new))
    assert how in found
    assert bool(found) == bool(how)


def assert_has_quantiles(run, exact):
    """`exact` holds each parameter's quantiles at `SHARES`."""
    for name, quantiles in zip(run.names, exact.T, strict=True):
        below = run[name][:, :, None] < quantiles
        errors = below.reshape(20, -1, len(SHARES)).mean(axis=1).std(axis=0) / np.sqrt(19)
        assert (np.abs(below.mean(axis=(0, 1)) - SHARES) < 4.5 * errors).all()


def test_a_non_centred_model_is_sampled_to_the_exact_posterior_under_its_own_names():
    version, exact = version_of(schools()), schools_draws(40_000)
    cured = proposed(version, exact[:200], "non-centre theta")[1].source
    run = leapscope.sample(cured, chains=1, warmup=200, draws=1000, metric="stan", seed=1)
    assert run.names == version.target.parameters
    assert_has_quantiles(run, np.quantile(version.target.reported(exact), SHARES, axis=0))


def test_diagnose_cures_a_file_and_gives_a_model_to_sample(tmp_path):
    (path := tmp_path / "wait.py").write_text(
        "parameters = ['wait']\n"
        "log_density = lambda x: -(x[0] ** 2) / 2 if x[0] > 0 else -float('inf')\n"
        "gradient = lambda x: -x\n",
        "utf-8",
    )
    found = leapscope.diagnose(path, seed=1)
    assert [(it.cause, it.cure, it.code) for it in found] == [
        ("boundary", "same", 'bounds = {"wait": (0, None)}')
    ]
    run = leapscope.sample(found.cured, chains=1, warmup=200, seed=2)
    assert_has_quantiles(run, stats.halfnorm.ppf(SHARES)[:, None])
