import math
import sys

import numpy as np
import pytest

import leapscope
from sim.models.errors import ModelError
from sim.models.load import build
from sim.models.stan.target import from_text
from tests.support.runs import all_positions, kept, sampled
from tests.support.statistics import LIMIT, errors_from_moments

NAMES = ["free", "above", "below", "share"]
BOUNDS = {"above": (1, None), "below": (-math.inf, 0), "share": (2, 4)}


def log_density(x):
    """Normal; 1 + gamma(3); −gamma(2); 2 + 2 beta(2, 3)."""
    a, b, c, d = x[0], x[1] - 1, -x[2], (x[3] - 2) / 2
    return -a * a / 2 + 2 * math.log(b) - b + math.log(c) - c + math.log(d * (1 - d) ** 2)


def gradient(x):
    return [-x[0], 2 / (x[1] - 1) - 1, 1 / x[2] + 1, 1 / (x[3] - 2) - 2 / (4 - x[3])]


def model(**parts):
    return leapscope.model(log_density, parameters=NAMES, bounds=BOUNDS, **parts)


def test_bounded_parameters_are_sampled_with_their_jacobian():
    run = sampled(3000, model=model(gradient=gradient), chains=1)
    assert run.target.sampled_parameters[1:] == (
        "log(above − 1)",
        "log(−below)",
        "scaled logit share",
    )
    for index, moments in enumerate([(0, 1), (4, 3), (-2, 2), (2.8, 0.16)]):
        assert errors_from_moments(kept(run, index), *moments) < LIMIT


def test_without_a_gradient_it_is_differenced_and_the_target_says_so():
    targets, slopes = [build(model(gradient=gradient)), build(model())], np.empty((2, 4))
    for target, out in zip(targets, slopes, strict=True):
        target.log_density(np.array([0.3, -1.0, 0.7, 1.5]), target.params, out)
    np.testing.assert_allclose(*slopes, rtol=1e-7)
    assert ["central differences" in each.gradient_notice for each in targets] == [False, True]


@pytest.mark.parametrize("seed", range(10))
def test_bounds_give_the_values_density_and_gradient_that_stans_give(seed):
    rng = np.random.default_rng(seed)
    lows = rng.choice([-np.inf, -1e3, -2.5, 0], 6)
    highs = rng.choice([np.inf, 1e3, 1, 1e-3], 6)
    bounds = {"x": (7, 8)}  # which those of its elements override
    for at, pair in enumerate(zip(lows, highs, strict=True)):
        bounds[f"x[{at + 1}]"] = [None if np.isinf(it) and seed % 2 else it for it in pair]
    parts = {"parameters": 6, "bounds": bounds, "gradient": np.cos}
    ours = build(leapscope.model(lambda x: np.sin(x).sum(), **parts))
    stans = from_text(
        "data { vector[6] l, h; } parameters { vector<lower=l, upper=h>[6] x; }"
        "model { target += sin(x); }",
        {"l": lows, "h": highs},
    )
    assert ours.sampled_parameters == stans.sampled_parameters
    points, slopes = rng.normal(0, 3, (2, 3, 6)), np.empty((2, 6))
    np.testing.assert_allclose(ours.reported(points), stans.reported(points), atol=1e-10)
    np.testing.assert_allclose(ours.sampled(ours.reported(points)), points, atol=1e-6)
    for point in points[0]:
        both = zip((ours, stans), slopes, strict=True)
        values = [each.log_density(point, each.params, out) for each, out in both]
        np.testing.assert_allclose(*values, atol=1e-9)
        np.testing.assert_allclose(*slopes, atol=1e-7)


def test_a_function_that_changes_its_argument_does_not_change_the_draws():
    def careless(x):
        value = -(x @ x) / 2
        x[:] = 0
        return value

    first, second = (
        all_positions(sampled(50, model=leapscope.model(f, parameters=2), sampler="mh", warmup=0))
        for f in (careless, lambda x: -(x @ x) / 2)
    )
    assert np.array_equal(first, second)


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("sampler", ["nuts", "mh"])
def test_an_exception_in_mid_run_stops_it_at_once_and_names_its_line(saved, sampler, threads):
    text = "parameters = ['x']\ncalls = []\ndef log_density(x):\n calls.append(1)\n"
    text += " if len(calls) > 300:\n  raise KeyError(len(calls))\n return -x[0] ** 2"
    with pytest.raises(ModelError, match=r"app.py, line 6: KeyError: 30[1-4]$") as caught:
        sampled(1000, threads, model=saved("app.py", text), sampler=sampler)
    assert isinstance(caught.value.__cause__, KeyError)


def test_ctrl_c_inside_a_function_is_not_swallowed():
    def interrupted(x):
        raise KeyboardInterrupt

    target = build(leapscope.model(interrupted, parameters=1))
    with pytest.raises(KeyboardInterrupt):
        target.log_value(np.zeros(1), target.params)


def test_a_picture_of_the_density_leaves_a_gap_where_the_function_raises():
    target = build(leapscope.model(lambda x: math.log(x[0]), parameters=1))
    assert target.log_values(np.array([[-1.0], [1.0]])).tolist() == [-math.inf, 0]
    assert target.rejection(np.array([-1.0])).startswith("ValueError")


def test_a_file_sees_its_data_and_its_neighbours_but_hides_no_module(saved, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    saved("a_neighbour.py", "SCALE = 3")
    text = "from a_neighbour import SCALE\nparameters = 1\n"
    text += "log_density = lambda x: SCALE * data['y'].sum()\nif __name__ == '__main__': 1 / 0"
    before = sys.modules["samplers"]
    target = build(leapscope.model(saved("samplers.py", text), {"y": [1, 4]}))
    assert target.log_values(np.zeros(1)) == 15
    assert sys.modules["samplers"] is before


GOOD = "parameters = ['a', 'b']\ndef log_density(x):\n return -x @ x\n"


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("x = 1\ndef f(:\n", 2, "SyntaxError"),
        ("\nimport absent_module", 2, "ModuleNotFoundError"),
        ("raise SystemExit(3)", 1, "SystemExit"),
        ("x = 1", None, "should define parameters and log_density"),
        (GOOD + "del parameters", 1, "should be a list of names"),
        (GOOD.replace("'b'", "'a'"), 1, "a more than once"),
        (GOOD + "parameters = 10_001", None, "the limit is 10,000"),
        (GOOD + "bounds = {'c': (0, 1)}", 4, "c, which is not a parameter"),
        (GOOD + "bounds = {'a': (1, 0)}", 4, r"should be \(low, high\)"),
        (GOOD.replace("(x)", "(a, b)"), 2, "one argument"),
        (GOOD.replace("return ", ""), 2, "should return one number, not None"),
        (GOOD.replace("@", "*"), 2, "should return one number, not 2"),
        (GOOD + "def gradient(x):\n return [1]", 4, "should return 2 numbers"),
        (GOOD.replace("-x @ x", "x[2]"), 3, "IndexError"),
        (GOOD.replace("-x @ x", "float('nan')"), 2, "every start.*NaN"),
    ],
)
def test_a_bad_file_is_refused_at_its_line(saved, text, line, words):
    with pytest.raises(ModelError, match=words) as caught:
        sampled(10, model=saved("mine.py", text))
    assert caught.value.file.endswith("mine.py")
    assert caught.value.line == line
