"""What earlier releases promised: their files' columns, their names, and what users saved."""

import json
import tomllib
from pathlib import Path

import pytest

from app.cli.main import main
from app.scenes.files import read_lesson, read_scene, write_scene
from app.scenes.restore import rerun
from samplers.errors import InputError
from sim.metrics import metrics_rows
from sim.report import analyse
from sim.run import sample
from sim.spec import RunSpec

FIXTURES = Path(__file__).with_name("fixtures")
PINNED = json.loads((FIXTURES / "columns.json").read_text("utf-8"))


def header(path):
    return next(line for line in path.read_text("utf-8").splitlines() if line[0] != "#")


def command(*arguments):
    with pytest.raises(SystemExit) as ending:
        main([*map(str, arguments)])
    assert ending.value.code == 0


def holds(read, written):
    """Whether every value that was written is among those that were read."""
    if isinstance(written, dict):
        return all(holds(read[key], value) for key, value in written.items())
    if isinstance(written, list):
        return len(read) == len(written) and all(map(holds, read, written))
    return read == written


def test_the_names_in_the_manual_work():
    run = sample(RunSpec.of(target="normal", chains=2, warmup=50), 40)
    assert run.values(0, run.warmup, run.length).shape == (2, 40)
    assert [row["parameter"] for row in metrics_rows(analyse(run), 1)] == ["x", "y"]
    with pytest.raises(InputError):
        RunSpec.of(target="none")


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


@pytest.mark.parametrize("version", [1, 2, 3])
def test_an_old_scene_opens_whole_reruns_and_saves_in_the_newest_version(version, tmp_path):
    path, again = FIXTURES / f"version-{version}.leapscope", tmp_path / "again.leapscope"
    scene = read_scene(path)
    assert holds(scene.model_dump(mode="json"), json.loads(path.read_text("utf-8")))
    assert rerun(scene).run.length >= scene.length
    write_scene(again, scene)
    assert read_scene(again) == scene.model_copy(update={"version": 3})


@pytest.mark.parametrize("version", [1, 2, 3])
def test_an_old_lesson_opens_whole(version):
    path = FIXTURES / f"version-{version}.toml"
    pages = read_lesson(path).model_dump(mode="json")["pages"]
    for read, written in zip(pages, tomllib.loads(path.read_text("utf-8"))["pages"], strict=True):
        written["scene"]["run"].pop("model", None)  # a name, which is read as the model itself
        words = {key: " ".join(it.split()) for key, it in written.items() if isinstance(it, str)}
        assert {key: " ".join(read[key].split()) for key in words} == words
        assert holds(read, {key: it for key, it in written.items() if key not in words})


@pytest.mark.parametrize("version", [2, 3])
def test_gibbs_saved_before_version_3_keeps_its_slice_steps(version, tmp_path):
    saved = {"version": version, "run": {"target": "normal", "sampler": "gibbs"}}
    (path := tmp_path / "a.leapscope").write_text(json.dumps(saved), "utf-8")
    assert read_scene(path).run.exact_conditionals == (version == 3)


@pytest.mark.parametrize("version", [2, 3])
def test_a_model_saved_before_version_3_keeps_its_funnel(version, tmp_path):
    lesson = (FIXTURES / "version-3.toml").read_text("utf-8")
    (path := tmp_path / "a.toml").write_text(lesson.replace("= 3", f"= {version}", 1), "utf-8")
    for scene in (
        read_scene(FIXTURES / f"version-{version}.leapscope"),
        read_lesson(path).pages[0].scene,
    ):
        assert (scene.run.metric, scene.run.straighten) == ("auto", version == 3)
