from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from app.lessons.playback import Stage

MINE = """
title = "<b>Mine</b>"
[[pages]]
title = "<img src='x'>"
text = "MH, with small steps."
question = "How many are accepted?"
choices = ["Few", "Most"]
answer = 1
explanation = "This is wrong on purpose."
scene.run = { target = "normal", sampler = "mh" }
play = [{ draws = 100 }]
checks = [{ label = "Accepted", quantity = "acceptance", most = 0.1 }]
"""


def finish_page(user):
    user.until(lambda: user.window.tutor.stage is Stage.EXPLAINING)
    user.wait()


def test_a_learner_predicts_runs_and_is_told_why(user):
    panel = user.panel("lesson")
    user.click(panel.lessons[1])
    user.wait()
    assert (user.player.run.spec.sampler, user.workspace.playing) == ("rejection", False)
    assert not panel.explanation.isVisible()

    user.click(panel.choices[0])
    user.click(panel.go)
    user.until(lambda: panel.go.text() == "Skip ahead")
    assert user.workspace.playing
    user.click(panel.go)
    finish_page(user)
    assert panel.verdict.text() == "✗ Not so. The answer: 69%"
    assert panel.readings[0].value.text() == f"{user.workspace.report.acceptance:.1%} ✓"
    assert panel.explanation.isVisible()

    user.press("]", "3", "]", "]")
    finish_page(user)
    assert panel.verdict.text().startswith("✓ Yes")
    assert not user.window.docks["robot"].is_seen
    user.click(panel.leave)
    user.wait()
    assert user.window.docks["robot"].is_seen


def test_a_lecturers_own_lesson_stays_text_and_owns_up_when_it_is_wrong(user, tmp_path):
    (tmp_path / "mine.toml").write_text(MINE, "utf-8")
    user.give_file(tmp_path / "mine.toml", user.window.action("open").trigger)
    user.wait()
    user.press("]")
    finish_page(user)
    panel = user.panel("lesson")
    assert user.workspace.shown == user.player.run.warmup + 100
    assert panel.readings[0].value.text().endswith("⚠")
    assert "the text expects at most 10%" in panel.readings[0].label.text()
    assert {each.textFormat() for each in panel.findChildren(QLabel)} == {Qt.TextFormat.PlainText}
