"""What release 1.0 drew, recorded and wrote, as `fixtures/release-1.0.json` holds it.

The runs are short, so that another processor's rounding cannot grow past the tolerance.
"""

import json
from pathlib import Path

import numpy as np
import pytest

from app.cli.main import main
from app.scenes.files import read_scene
from app.scenes.restore import rerun
from samplers.core.records import Event
from samplers.dynamics.tree import Growth
from sim.run import sample
from sim.spec import RunSpec

FIXTURES = Path(__file__).with_name("fixtures")
PINNED = json.loads((FIXTURES / "release-1.0.json").read_text("utf-8"))
KINDS = {kind.value: kind.name for kind in (*Event, *Growth)}
ROUNDING = 1e-4  # moving a start by 1e-15 moves the most sensitive of these runs by 2e-7


def header(path):
    return next(line for line in path.read_text("utf-8").splitlines() if line[0] != "#")


def command(*arguments):
    with pytest.raises(SystemExit) as ending:
        main([*map(str, arguments)])
    assert ending.value.code == 0


@pytest.mark.parametrize(
    "pinned", PINNED["runs"], ids=lambda each: "-".join(map(str, each["settings"].values()))
)
def test_a_seed_keeps_its_draws_and_its_order_of_events(pinned):
    run = sample(RunSpec.of(**pinned["settings"]), 5)
    last = [run.values(index, run.length - 1, run.length)[:, 0] for index in (0, 1)]
    np.testing.assert_allclose(last, pinned["last_draws"], atol=ROUNDING)
    events = run.replay(1, run.length - 1).events
    assert " ".join(f"{KINDS[e['kind']]}:{e['index']}" for e in events) == pinned["events"]


@pytest.mark.parametrize("sampler", PINNED["headers"])
def test_the_files_of_a_run_keep_their_columns(sampler, tmp_path):
    files = {name: tmp_path / f"{name}.csv" for name in ("metrics", "draws", "stan")}
    command(
        *("sample", "--target", "normal", "--sampler", sampler, "--draws", 10),
        *("--csv", files["metrics"], "--draws-csv", files["draws"], "--stan-csv", files["stan"]),
    )
    pinned = PINNED["headers"][sampler]
    assert header(files["metrics"]).startswith(pinned["metrics"])  # new columns go at the end
    assert header(files["draws"]) == pinned["draws"]
    assert header(tmp_path / "stan_1.csv") == pinned["stan"]


@pytest.mark.parametrize("study", PINNED["study_headers"])
def test_the_file_of_a_study_keeps_its_columns(study, tmp_path):
    size = ("--seeds", 2, "--evaluations", 1000)
    command(*study.split(), "--target", "normal", *size, "--csv", tmp_path / "study.csv")
    assert header(tmp_path / "study.csv").startswith(PINNED["study_headers"][study])


def test_a_version_1_scene_reruns_to_its_draws():
    """Over a whole warm-up, another processor's rounding grows into other draws. The scene must
    then say so; where the draws are the pinned ones, its hash must hold too."""
    made, pinned = rerun(read_scene(FIXTURES / "version-1.leapscope")), PINNED["scene"]
    early, last = (made.run.positions(1, at, at + 1)[0].tolist() for at in (20, 1049))
    np.testing.assert_allclose(early, pinned["early_draws"], atol=ROUNDING)
    assert made.differs == (last != pinned["last_draws"])
