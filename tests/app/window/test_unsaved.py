"""Nothing that was typed is lost, however the window ends and whoever else saves the file."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

from tests.app.window.test_models import BETA, sampled
from tests.support.user import LEFT

TYPIST = """
import sys
from pathlib import Path
from PySide6.QtCore import QSettings
from PySide6.QtTest import QTest
from app.state.workspace import Workspace
from app.window.display import start_application
from app.window.main import MainWindow
from tests.support.user import User

application, path = start_application(), Path(sys.argv[1])
settings = QSettings(str(path.with_name("window.ini")), QSettings.Format.IniFormat)
user = User(MainWindow(Workspace(), settings))
user.window.show()
user.window.editor.open(path)
user.workspace.jobs.cancel("run")
user.window.clock.start()
user.window.use_preset("model")
code = user.window.docks["model"].panel.code
user.until(lambda: code.text)
QTest.keyClicks(code, "/* mine */")
kept = lambda: [it.read_text("utf-8") for it in user.window.editor.drafts.glob("window-*.json")]
user.until(lambda: "/* mine */" in "".join(kept()))
print("typed", flush=True)
application.exec()
"""


@pytest.fixture
def model(tmp_path):
    (tmp_path / "beta.stan").write_text(BETA, "utf-8")
    return tmp_path / "beta.stan"


def type_a_comment(user):
    code = user.panel("model").code
    QTest.mouseClick(code.viewport(), LEFT)
    user.press("Ctrl+Home")
    QTest.keyClicks(code, "/* mine */")


def answer(user, text):
    box = QApplication.activeModalWidget()
    asked = box.text()
    user.click(next(it for it in box.buttons() if it.text().replace("&", "") == text))
    return asked


def is_asking():
    return isinstance(QApplication.activeModalWidget(), QMessageBox)


@pytest.mark.parametrize("is_in_sight", [True, False])
def test_saving_over_another_editors_work_asks_first(user, model, is_in_sight):
    sampled(user, lambda: user.window.opening.open([model]))
    type_a_comment(user)
    model.write_text(theirs := BETA.replace("9", "12"), "utf-8")
    if is_in_sight:
        panel = user.window.docks["model"].panel
        user.until(panel.conflict.isVisible)
        user.click(panel.mine)
    for reply, expected in (("No", theirs), ("Yes", "/* mine */" + BETA)):
        asked = []
        QTimer.singleShot(0, lambda: asked.append(answer(user, reply)))  # noqa: B023
        QTest.keySequence(user.window.docks["model"].panel.code, "Ctrl+S")
        assert "saved from elsewhere" in asked[0]
        assert model.read_text("utf-8") == expected


def test_edits_outlive_a_killed_process_and_are_not_offered_while_it_lives(open_window, model):
    command = [sys.executable, "-c", TYPIST, model]
    with subprocess.Popen(command, cwd=Path(__file__).parents[3], stdout=subprocess.PIPE) as child:
        try:
            assert child.stdout.readline().strip() == b"typed"
            open_window().window.close_now()
            assert not is_asking()
        finally:
            os.kill(child.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
    user = open_window()
    sampled(user, lambda: answer(user, "Restore and run"))
    assert user.panel("model").code.text == user.workspace.model.text == "/* mine */" + BETA
    assert model.read_text("utf-8") == BETA
    QTest.keySequence(user.window.docks["model"].panel.code, "Ctrl+S")
    user.until(lambda: not list(user.window.editor.drafts.glob("*.json")))
    assert model.read_text("utf-8") == "/* mine */" + BETA


def test_an_edited_example_is_offered_with_its_data_until_it_is_discarded(user, open_window):
    sampled(user, user.window.action("example coin").trigger)
    type_a_comment(user)
    source = user.workspace.model
    user.window.close_now()

    open_window().window.close_now()  # with the question unanswered
    user = open_window()
    assert "coin.stan" in answer(user, "Ask next time")
    user = open_window()
    sampled(user, lambda: answer(user, "Restore and run"))
    assert user.workspace.model == source.edited("/* mine */" + source.text)
    user.window.close_now()

    user = open_window()
    answer(user, "Discard")
    open_window()
    assert not is_asking()


@pytest.mark.parametrize("typed", ["-(x^2 + 3y^2)", "-(x^2 + 3y"])
def test_a_formula_is_offered_even_if_half_typed_but_not_after_quitting(user, open_window, typed):
    user.choose(user.window.toolbar.target, "formula")
    QTest.keyClicks(user.window.docks["settings"].panel.fields["formula"].editor, typed)
    user.window.close_now()

    user = open_window()
    assert typed in answer(user, "Restore and run")
    user.wait()
    box = user.panel("settings").fields["formula"].editor
    assert (box.text(), box.isVisible()) == (typed, True)
    assert (user.workspace.run.spec.formula == typed) == typed.endswith(")")
    user.window.action("quit").trigger()
    open_window()
    assert not is_asking()
