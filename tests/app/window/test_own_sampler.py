"""A student's sampler in the window."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from tests.support.students import CLASS, RIGHT, notebook, written


def test_a_starter_is_written_stepped_through_and_rerun_when_saved(user, tmp_path):
    path = tmp_path / "mine.py"
    user.give_file(path, user.window.action("new sampler").trigger)
    user.until(lambda: user.workspace.run.spec.tuning.label == "mine.py")
    user.workspace.play(False)
    user.press("Home", "Right")
    step = user.panel("step")
    assert "notes “propose”" in step.narration.text()
    assert "target.note" in step.code.lit_text[0]

    written(tmp_path, "    return x +")
    user.until(lambda: "mine.py, line 6: SyntaxError" in user.notice)
    written(tmp_path, RIGHT["mala"])
    user.until(lambda: "gradient" in user.workspace.run.spec.code.text.partition("def step")[2])
    user.until(lambda: user.workspace.playing)

    user.choose(user.window.toolbar.target, "banana")
    assert (user.workspace.spec.target, user.workspace.spec.tuning.label) == ("banana", "mine.py")
    user.until(lambda: not user.workspace.building)
    user.press("Ctrl+S")
    assert "cannot hold" in user.notice


def test_a_notebooks_keyword_is_a_slider_that_outlasts_a_save(user, tmp_path):
    path = tmp_path / "mine.ipynb"
    path.write_text(notebook(CLASS), "utf-8")
    user.window.opening.open([path])
    user.until(lambda: user.workspace.run.spec.code)
    user.workspace.play(False)
    user.wait()
    rows = user.panel("settings").keywords.rows
    assert {name: row.editor.text() for name, row in rows.items()} == {"width": "0.5", "tries": "1"}
    slider = rows["width"].slider
    QTest.mouseClick(slider, Qt.MouseButton.MiddleButton, pos=QPoint(slider.width() - 1, 8))
    user.until(lambda: user.workspace.run.spec.tuning.label == "mine.ipynb, width = 10")
    path.write_text(notebook(CLASS.replace("tries=1", "tries=2")), "utf-8")
    user.until(lambda: user.workspace.run.spec.code.keywords == {"width": 10, "tries": 2})
