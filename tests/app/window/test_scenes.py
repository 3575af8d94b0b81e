import json
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication

from app.scenes.files import read_lesson, read_scene
from app.state.cursor import Cursor


def save(user, path):
    user.give_file(path, lambda: user.press("Ctrl+S"))
    user.wait()


def drop(user, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path)])
    buttons = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    for kind in (QDragEnterEvent, QDropEvent):
        event = kind(QPointF(500, 300), Qt.DropAction.CopyAction, data, *buttons)
        QApplication.sendEvent(user.window, event)
    user.wait()


def on_screen(user):
    docks, workspace = user.window.docks, user.workspace
    seen = {name for name, dock in docks.items() if dock.is_seen}
    told = docks["step"].panel.narration.text()
    return workspace.spec, user.player.cursor, workspace.shown, workspace.view, seen, told


def test_a_saved_scene_reopens_at_the_same_step_of_the_same_draws(open_window, tmp_path):
    first = open_window()
    first.start(60, target="banana", sampler="nuts-slice", seed=3, chains=2)
    first.player.go(Cursor(1, 1030, 0))
    first.press("Ctrl+2", "K", "Z", "Right", "Right", "Right")
    first.panel("truth")
    save(first, tmp_path / "mine")
    expected, draws = on_screen(first), first.player.run.values(0, 0, 1060)
    first.press("Ctrl+0")
    first.window.close()

    second = open_window()
    second.wait()
    (recent,) = second.window.opening.recent.actions()
    assert recent.text().endswith("mine.leapscope")
    recent.trigger()
    second.wait()
    assert (on_screen(second), second.notice) == (expected, "")
    np.testing.assert_array_equal(second.player.run.values(0, 0, 1060), draws)


def test_other_draws_are_announced_and_the_scene_still_opens(user, tmp_path):
    path = tmp_path / "mine.leapscope"
    user.start(20)
    save(user, path)
    values = json.loads(path.read_text("utf-8"))
    values["run"]["seed"] = 8
    path.write_text(json.dumps(values), "utf-8")
    user.give_file(path, lambda: user.press("Ctrl+O"))
    user.wait()
    assert "These draws differ" in user.notice
    assert (user.player.run.spec.seed, user.workspace.shown) == (8, 1020)


def test_a_dropped_scene_opens_and_a_bad_one_keeps_the_run(user, tmp_path):
    path = tmp_path / "dropped.leapscope"
    path.write_text('{"run": {"target": "donut"}}', "utf-8")
    drop(user, path)
    run = user.player.run
    assert run.spec.target == "donut"
    for text, complaint in (
        ('{"run": {"chains": 0}}', "run.chains"),
        ('{"run": {"start": [-1e200, 0]}}', "the density is zero there"),
    ):
        path.write_text(text, "utf-8")
        drop(user, path)
        assert complaint in user.notice
        assert (user.player.run, user.workspace.spec) == (run, run.spec)


@pytest.mark.parametrize("version", [1, 2])
def test_the_scenes_and_lessons_of_every_release_open_in_the_window(user, version):
    path = Path(__file__).parents[2] / "fixtures" / f"version-{version}.leapscope"
    drop(user, path)
    scene, workspace = read_scene(path), user.workspace
    assert (workspace.spec, workspace.view) == (scene.run, scene.view)
    assert (user.player.cursor, workspace.pinned) == (scene.cursor, scene.pins)
    drop(user, path.with_suffix(".toml"))
    for page in read_lesson(path.with_suffix(".toml")).pages:
        assert (workspace.spec, user.notice) == (page.scene.run, "")
        assert user.panel("lesson").title.text() == page.title
        user.window.tutor.turn_to(user.window.tutor.number + 1)
        user.wait()
