"""What the window writes replaces no input and no file of another kind, and leaks no data."""

import json
import re

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from app.scenes.files import read_scene, write_scene
from app.scenes.format import Scene
from sim.spec import RunSpec
from tests.app.window.test_exports import export, export_figure
from tests.app.window.test_fits import open_files
from tests.app.window.test_model_cases import NEEDY
from tests.app.window.test_models import sampled

PRECIOUS = "def step(x, target, rng):\n    return x\n"


@pytest.fixture(autouse=True)
def always_says_yes(user):
    def agree():
        if isinstance(box := QApplication.activeModalWidget(), QMessageBox):
            user.click(box.button(QMessageBox.StandardButton.Yes))

    timer = QTimer(interval=5, timeout=agree)
    timer.start()
    yield
    timer.stop()


def test_no_menu_item_replaces_a_file_of_another_kind(user, tmp_path):
    user.start(10, sampler="mh", chains=1)
    for action, typed, name in (
        ("export metrics", "a.csv", "a.csv"),
        ("export draws", "b.csv", "b.csv"),
        ("export stan", "c.csv", "c_1_config.json"),
        ("save scene", "d.stan", "d.stan"),
        ("new sampler", "e.py", "e.py"),
        ("density", "f.svg", "f.svg"),
        ("transition", "g.gif", "g.gif"),
        ("transition", "h.png", "h-1.png"),
    ):
        (tmp_path / name).write_text(PRECIOUS, "utf-8")
        user.workspace.notice = None
        (export if " " in action else export_figure)(user, action, tmp_path / typed)
        assert f"{name}: it exists, and is not" in user.notice
        assert (tmp_path / name).read_text("utf-8") == PRECIOUS


def test_an_export_replaces_its_own_kind_unless_that_is_open(user, tmp_path):
    user.start(10, sampler="mh", chains=2)
    for action in ("export metrics", "export draws", "export stan", "save scene") * 2:
        user.workspace.notice = None
        export(user, action, tmp_path / action)
        assert user.notice.startswith(("Wrote", "Saved"))
    for action, pattern in (("export draws", "export draws.csv"), ("export stan", "*_?.csv")):
        open_files(user, *tmp_path.glob(pattern))
        user.workspace.notice = None
        export(user, action, tmp_path / action)
        assert "it is an input" in user.notice


@pytest.mark.parametrize("suffix", [".png", ".svg"])
def test_a_shorter_film_leaves_no_old_frames_and_deletes_nothing_else(user, tmp_path, suffix):
    folder = tmp_path / "talk"
    folder.mkdir()
    user.start(4, sampler="hmc", steps=3, chains=1)
    export_figure(user, "transition", folder / f"[a]{suffix}")
    longer = len(list(folder.iterdir()))
    others = {f"[a]-{end}{suffix}" for end in ("2027", "04", "4 copy", "4-0")}
    for name in others:
        (folder / name).write_bytes((folder / f"[a]-4{suffix}").read_bytes())
    user.start(4, sampler="mh", chains=1)
    export_figure(user, "transition", folder / f"[a]{suffix}")
    shorter = len(user.player.frame.recording.events)
    assert shorter < longer
    frames = {f"[a]-{number}{suffix}" for number in range(shorter)}
    assert {path.name for path in folder.iterdir()} == frames | others


def test_a_scene_holds_only_the_data_that_its_program_declares_and_says_so(user, tmp_path):
    (model := tmp_path / "needy.stan").write_text(NEEDY, "utf-8")
    (data := tmp_path / "needy.json").write_text(json.dumps({"N": 4, "patient": [90210]}), "utf-8")
    sampled(user, lambda: user.window.opening.open([model, data]))
    export(user, "save scene", path := tmp_path / "shared.leapscope")
    assert "holds the model's data (N)" in user.notice
    assert "patient" not in path.read_text("utf-8")
    assert read_scene(path).run.model.values() == {"N": 4}


def test_a_scene_holds_none_of_a_tables_labels(tmp_path):
    program = "data { int N, J; array[N] int<lower=1, upper=J> g; } parameters { vector[J] a; }"
    (model := tmp_path / "wards.stan").write_text(program, "utf-8")
    (table := tmp_path / "wards.csv").write_text("g,notes\nAda,ill\nBo,well\nAda,ill\n", "utf-8")
    scene = Scene.of(run=RunSpec.of(model=model, data=table))
    assert "Ada" in str(scene.run.model.labels)
    assert sorted(write_scene(path := tmp_path / "shared.leapscope", scene)) == ["J", "N", "g"]
    assert not re.search("Ada|well", path.read_text("utf-8"))


def test_an_example_is_not_saved_beside_other_data(user, tmp_path):
    sampled(user, user.window.action("example coin").trigger)
    (tmp_path / "theirs.json").write_text('{"N": 1}', "utf-8")
    save = user.panel("model").save
    user.give_file(tmp_path / "theirs", lambda: user.click(save))
    assert "holds other data" in user.notice
    assert not (tmp_path / "theirs.stan").exists()
