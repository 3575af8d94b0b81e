import numpy as np
import pytest

import leapscope
from samplers.errors import InputError
from sim.models.errors import ModelError
from sim.models.examples import examples
from sim.spec import RunSpec
from tests.support.runs import all_positions, kept, sampled
from tests.support.statistics import LIMIT, errors_from_moments

COIN = examples()["A coin"]


@pytest.mark.parametrize("path", examples().values(), ids=examples())
def test_every_example_samples_with_the_data_beside_it(path):
    run = leapscope.sample(path, draws=50, warmup=100, chains=1)
    assert all(row["sd"] > 0 and row["target"] == path.name for row in leapscope.metrics(run))


@pytest.mark.parametrize("sampler", ["mh", "hmc", "nuts"])
def test_a_stan_model_of_one_parameter_gives_its_exact_posterior(sampler):
    run = sampled(10_000, 2, model=COIN, sampler=sampler, adapt=True)
    assert errors_from_moments(kept(run, 0), 9 / 14, 45 / 14**2 / 15) < LIMIT


def test_threads_change_neither_the_draws_nor_the_generated_quantities():
    one, two = (sampled(200, threads, model=examples()["A regression"]) for threads in (1, 2))
    assert np.array_equal(all_positions(one), all_positions(two))
    assert abs(np.corrcoef(one["y_at_25"][:2])[0, 1]) < LIMIT / np.sqrt(200)


def test_a_change_of_text_or_data_is_another_spec():
    spec = RunSpec.of(model=COIN)
    edited = spec.changed(model=spec.model.edited(spec.model.text.replace("(2, 2)", "(1, 1)")))
    other_data = RunSpec.of(model=COIN, data={"tosses": 10, "heads": 1})
    assert len({spec, RunSpec.of(model=str(COIN)), edited, other_data}) == 3
    values = {
        float(each.build_target().log_values(np.ones(1))) for each in (spec, edited, other_data)
    }
    assert len(values) == 3
    assert spec.changed(seed=1).model == spec.model
    assert spec.changed(target="banana").changed(model=COIN) == spec


def test_a_spec_holds_a_stan_model_whole(saved):
    text = "data { real m; } parameters { real x; } model {\n#include part.stan\n}"
    files = [
        saved("a.stan", text),
        saved("part.stan", "x ~ normal(m, 1);"),
        saved("a.json", {"m": 3}),
    ]
    written = RunSpec.of(model=files[0]).model_dump_json()
    for file in files:
        file.unlink()
    assert RunSpec.model_validate_json(written).build_target().log_values(np.ones(1)) == -2


def test_python_runs_only_when_the_target_is_built(saved, tmp_path):
    path = saved("mine.py", f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    spec = RunSpec.model_validate_json(RunSpec.of(model=path).changed(seed=1).model_dump_json())
    assert not (tmp_path / "ran").exists()
    with pytest.raises(ModelError):
        spec.build_target()
    assert (tmp_path / "ran").exists()


def test_a_start_gives_the_parameters_proper_in_the_reported_space():
    run = sampled(1, model=examples()["A regression"], start="2, 0.5, 3", warmup=0)
    np.testing.assert_allclose(run.starts[0], [2, 0.5, np.log(3)])


NARROW = "parameters { real x; }\nmodel {\n x ~ normal(0, 1);\n x ~ uniform(10, 11);\n}"


@pytest.mark.parametrize(
    ("text", "settings", "words"),
    [
        (NARROW, {}, "a.stan, line 4: the model rejects every start.*-inf"),
        (NARROW, {"start": "1"}, "a.stan, line 4: the model rejects this start"),
        (NARROW, {"start": "1, 2"}, r"needs 1 numbers? \(x\), not 2"),
        ("parameters { real<lower=0> x; }", {"start": "-1"}, "declared constraints"),
        (
            "parameters { real x; } model {\n target += sqrt(abs(x) - abs(x)) * x * 1e308 * 10; }",
            {},
            "a.stan, line 2: the model rejects every start",
        ),
        (NARROW, {"sampler": "rejection"}, "rejection needs an envelope"),
        (NARROW, {"target": "banana"}, "model does not apply to banana"),
        (NARROW, {"data": "absent.json"}, "cannot read .*absent.json"),
    ],
)
def test_a_run_that_cannot_begin_says_why(saved, text, settings, words):
    with pytest.raises(InputError, match=words):
        sampled(10, model=saved("a.stan", text), **settings)
