"""Run specs: their defaults, what they refuse, and how they change."""

import math

import pytest
from pydantic import ValidationError

from samplers.errors import InputError
from samplers.registry import SAMPLERS
from sim.spec import RunSpec


def test_the_default_is_adapted_nuts_on_the_robot():
    spec = RunSpec.of()
    assert (spec.target, spec.sampler, spec.tuning.adapts, spec.max_depth) == (
        "robot",
        "nuts",
        True,
        10,
    )


def test_the_fixed_tunings_are_the_posters():
    labels = [RunSpec.of(sampler=name).tuning.label for name in ("mh", "hmc", "nuts-slice")]
    assert labels == ["σ = 0.15", "ε = 0.2, L = 20", "ε = 0.3, depth 5"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"sampler": "magic"}, "sampler: unknown name 'magic'; choose from rejection"),
        ({"target": "moon"}, "target: unknown name 'moon'"),
        *[({"step_size": bad}, "step_size") for bad in (0, -1, math.nan, math.inf, "fast")],
        ({"max_depth": 13}, "max_depth"),
        ({"target_acceptance": 1}, "target_acceptance"),
        ({"metric": "round"}, "metric"),
        ({"warmup": -1}, "warmup"),
        *[({"chains": bad}, "chains") for bad in (0, 65, 1.5)],
        ({"seed": -1}, "seed"),
        ({"target": "normal", "dim": 1001}, "dim"),
        ({"steps": 10}, "steps does not apply to nuts"),
        ({"dim": 3}, "dim does not apply to robot"),
        ({"sampler": "rejection", "warmup": 10}, "warmup does not apply to rejection"),
        ({"colour": "red"}, "colour: there is no such field"),
        *[({"start": bad}, "start") for bad in ("1,x", "nan,0")],
    ],
)
def test_a_bad_setting_is_refused_in_one_line_that_names_it(settings, message):
    with pytest.raises(InputError, match=message) as refusal:
        RunSpec.of(**settings)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize("typed", ["0.5,-1", " (0.5; −1) ", "0.5 -1", "[0.5, -1]"])
def test_a_start_is_read_as_people_type_it(typed):
    assert RunSpec.of(start=typed).start == (0.5, -1.0)


def test_names_forgive_case_and_underscores():
    assert RunSpec.of(sampler=" NUTS_Slice ").sampler == "nuts-slice"


def test_a_spec_cannot_be_changed_in_place():
    with pytest.raises(ValidationError, match="frozen"):
        RunSpec.of().seed = 1


def test_a_new_sampler_starts_from_its_own_defaults_and_keeps_the_rest():
    spec = RunSpec.of(step_size=0.01, seed=7, start=(1, 1), temperature=1e4)
    expected = RunSpec.of(sampler="mh", seed=7, start=(1, 1), temperature=1e4)
    assert spec.changed(sampler="mh") == expected


def test_a_new_target_drops_the_old_start_and_options():
    spec = RunSpec.of(step_size=0.01, start=(1, 1), temperature=1e4)
    assert spec.changed(target="donut") == RunSpec.of(target="donut", step_size=0.01)


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_a_spec_survives_json(sampler):
    spec = RunSpec.of(sampler=sampler, start=(0.1 + 0.2, -1))
    read = RunSpec.model_validate_json(spec.model_dump_json())
    assert (read, hash(read)) == (spec, hash(spec))


def test_a_broken_run_says_so_in_its_label():
    assert "BROKEN: euler" in RunSpec.of(sampler="hmc", euler=True).tuning.label
