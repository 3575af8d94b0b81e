"""A student's function as a sampler: exact if it is right, replayed, and refused if it fails."""

import numpy as np
import pytest

import leapscope
from app.scenes.format import Scene
from samplers.function.code import Code
from sim.report import analyse
from sim.spec import RunSpec
from tests.support.marks import on_density
from tests.support.runs import frames
from tests.support.students import ADAPTING, CHAIN, RIGHT, WRONG, written

TUNINGS = {"function": {"sampler": "function", "warmup": 100}}


def run_of(path, draws=20, **settings):
    return leapscope.sample("normal", sampler=path, draws=draws, warmup=0, **settings)


def test_the_truth_check_finds_a_right_function_exact_and_a_wrong_one_biased(tmp_path):
    right = run_of(written(tmp_path, RIGHT["mala"]), 1500, chains=2)
    wrong = run_of(written(tmp_path, WRONG["no Hastings ratio"]), 1500, chains=2)
    assert not analyse(right).biased
    assert analyse(wrong).biased
    assert leapscope.metrics(right)[0]["sampler"] == "mine.py"
    assert analyse(right).evaluations == 3000  # a value and a gradient at one new point


def test_calls_and_notes_are_stepped_through_beside_their_lines():
    run = leapscope.sample("normal", sampler="function", draws=1, chains=1)
    shown = list(frames(run))
    told, source = [run.story.narrate(each, False) for each in shown], dict(run.story.pseudocode)
    lit = [source[each.lines[0]].split(maxsplit=1)[1] for each in told]
    assert lit[:3] == [
        "def step(theta, target, rng):",
        'target.note("propose", new)',
        "log_ratio = target(new) - target(theta)",
    ]
    assert lit[-1] == ("return new" if shown[0].recording.draw.moved else "return theta")
    proposal = shown[0].recording.path.position[1]
    np.testing.assert_array_equal(on_density(run, shown[1]).points("diamond"), [proposal])
    assert f"{-proposal @ proposal / 2:.3f}".replace("-", "−") in told[2].text


@pytest.mark.parametrize("text", [ADAPTING, CHAIN], ids=["a class", "a whole chain"])
def test_a_sampler_with_state_is_exact_and_replays(text, tmp_path):
    (path := tmp_path / "mine.py").write_text(text, "utf-8")
    run = run_of(path, 1200, chains=2)
    assert not analyse(run).biased
    for iteration in (0, 700, 30):
        assert run.replay(1, iteration).path.is_faithful


def test_a_keyword_reaches_the_sampler(tmp_path):
    (path := tmp_path / "mine.py").write_text(
        "def step(x, target, rng, *, by=1): return x + by", "utf-8"
    )
    code = Code.read(path).tuned(by=3)
    run = leapscope.sample("normal", sampler="function", code=code, draws=5, warmup=0, chains=1)
    np.testing.assert_allclose(np.diff(run["x"]), 3)


def test_a_replay_reports_hidden_state(tmp_path):
    run = run_of(written(tmp_path, "    return np.random.normal(size=2)"), chains=1)
    assert "hidden state" in run.story.narrate(run.replay(0, 5).whole, False).text


def test_a_fault_names_its_file_and_line(tmp_path):
    with pytest.raises(leapscope.InputError, match=r"mine\.py, line 6: ValueError: target takes 2"):
        run_of(written(tmp_path, "    return target([1, 2, 3])"))


@pytest.mark.parametrize(
    "run", [{"sampler": "mine.py"}, {"sampler": "function", "code": "mine.py"}]
)
def test_a_scene_cannot_name_a_file_to_run(run, tmp_path, monkeypatch):
    monkeypatch.chdir(written(tmp_path, RIGHT["walk"]).parent)
    assert RunSpec.of(sampler="mine.py").tuning.label == "mine.py"
    with pytest.raises(leapscope.InputError, match=r"run\.(sampler|code)"):
        Scene.of(run=run)
