"""The user picks who runs, from a menu grouped by family, and a lane that cannot run says why."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from app.studies.race import RaceWindow
from app.studies.study import StudyWindow
from samplers.errors import InputError
from samplers.interface import Family
from samplers.registry import SAMPLERS
from sim.studies.line_up import POSTERS, line_up


def test_the_menu_has_every_sampler_in_its_family(user):
    box = user.window.toolbar.sampler
    names = [box.itemData(row) for row in range(box.count())]
    families = [list(Family).index(SAMPLERS[name].family) for name in names]
    assert (sorted(names), families) == (sorted(SAMPLERS), sorted(families))
    user.choose(box, "ensemble")
    user.wait()
    assert user.workspace.run.walkers == 32


def test_compare_runs_those_that_are_ticked(user):
    user.start(target="normal", sampler="mh")
    window = StudyWindow("compare", user.workspace, user.window)
    window.show()
    boxes = window.contestants.boxes
    assert {name for name, box in boxes.items() if box.isChecked()} == set(POSTERS)
    for name in (*POSTERS, "ensemble", "adapted-mh"):
        boxes[name].click()
    window.boxes["seeds"].setValue(3)
    window.boxes["evaluations"].setValue(200_000)
    QTest.mouseClick(window.run_button, Qt.MouseButton.LeftButton)
    user.until(lambda: window.rows)
    row = next(row for row in window.rows if row["sampler"] == "ensemble")
    assert len(window.rows) == 2
    assert row["verdict"].startswith("sound")
    assert row["ess_per_evaluation"] == pytest.approx(0.8 / 32.5, rel=0.35)
    window.close()


def test_a_lane_that_cannot_run_says_why_and_the_others_race(user):
    user.start(target="funnel", dim=3, sampler="mh")  # which has no envelope
    window = RaceWindow("race", user.workspace, user.window)
    window.show()
    for picker in window.pickers[1:3]:
        user.click(picker.remove)
    window.boxes["evaluations"].setValue(2000)
    user.click(window.run_button)
    user.until(lambda: window.rows)
    user.click(window.finish_button)
    user.until(lambda: window.race.finished and "cannot run" in window.message.text())
    assert window.sheet.excuses[1].isVisible()
    assert "needs an envelope" in window.sheet.excuses[1].text()
    assert [row["evaluations"] for row in window.rows] == [2000, 0]
    window.close()


def test_contestants_are_named_once_and_an_unknown_one_is_refused():
    assert line_up([" MH", "mh", "adapted-mh", ""]) == [
        {"sampler": "mh"},
        {"sampler": "mh", "adapt": True},
    ]
    assert {each["sampler"] for each in line_up(["all"])} == SAMPLERS.keys() - {"function"}
    with pytest.raises(InputError, match="samplers"):
        line_up(["emcee"])
