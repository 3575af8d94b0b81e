from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

from app.scenes.files import read_lesson, read_scene
from sim.models.examples import examples

FIXTURES = Path(__file__).parents[2] / "fixtures"
BETA = "parameters { real<lower=0, upper=1> p; }\nmodel {\n  p ~ beta(9, 5);\n}\n"


def sampled(user, act):
    serial = user.workspace.serial
    act()
    user.until(lambda: user.workspace.serial != serial)
    user.workspace.play(False)
    user.wait()


def test_a_model_is_drawn_watched_and_edited_without_loss(open_window, tmp_path):
    user, path = open_window(), tmp_path / "beta.stan"
    user.wait()
    assert user.window.docks["model"].isHidden()
    path.write_text(BETA, "utf-8")
    sampled(user, lambda: user.give_file(path, lambda: user.press("Ctrl+O")))
    user.workspace.look(space="reported")
    p, logs = user.panel("density").inputs().layers.heights.curve.T
    inside = (p > 0.05) & (p < 0.95)
    assert np.ptp(logs[inside] - 8 * np.log(p[inside]) - 4 * np.log1p(-p[inside])) < 1e-3

    sampled(user, lambda: path.write_text(BETA.replace("9", "12"), "utf-8"))
    panel = user.panel("model")
    assert "beta(12, 5)" in panel.code.text
    QTest.mouseClick(panel.code.viewport(), Qt.MouseButton.LeftButton)
    user.press("Ctrl+End", "Up", "Up", "End")
    QTest.keyClicks(panel.code, " nonsense;")
    user.press("Ctrl+R")
    user.until(panel.fault.isVisible)
    assert panel.code.faulty_line == 3

    path.write_text(BETA, "utf-8")
    user.until(panel.conflict.isVisible)
    sampled(user, lambda: user.click(panel.theirs))
    (draft,) = user.window.editor.drafts.glob("*.stan")
    assert ("nonsense" in draft.read_text("utf-8"), panel.code.text) == (True, BETA)


def test_a_scene_runs_no_python_that_the_user_refuses(user, tmp_path):
    path, run, asked = tmp_path / "s.leapscope", user.player.run, []
    path.write_text('{"run": {"model": {"file": "mine.py", "text": "1 / 0"}}}', "utf-8")

    def refuse():
        asked.append((box := QApplication.activeModalWidget()).text())
        user.click(box.button(QMessageBox.StandardButton.No))

    QTimer.singleShot(0, refuse)
    user.window.opening.open([path])
    user.wait()
    assert "mine.py" in asked[0]
    assert (user.player.run, "was not run" in user.notice) == (run, True)


def test_version_2_files_hold_a_model_and_its_data():
    scene = read_scene(FIXTURES / "version-2.leapscope")
    page = read_lesson(FIXTURES / "version-2.toml").pages[0]
    for model in (scene.run.model, page.scene.run.model):
        assert (model.name, model.values()["J"]) == (examples()["Eight schools"].name, 8)
