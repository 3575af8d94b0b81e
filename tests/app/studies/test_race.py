import csv

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from samplers.registry import SAMPLERS
from sim.studies import race as racing
from tests.support.figures import order_figure
from tests.support.user import pause


@pytest.fixture
def window(open_study, monkeypatch):
    monkeypatch.setattr(racing, "LAPS", 40)
    return open_study("race")


def test_the_chosen_tunings_race_to_an_equal_budget_and_export(user, window, tmp_path):
    user.type_into(window.boxes["evaluations"].lineEdit(), "3000")
    for _ in range(2):
        user.click(window.pickers[-1].remove)
    assert not window.pickers[0].remove.isEnabled()
    user.choose(window.pickers[1].sampler, "mh")
    user.type_into(window.pickers[1].boxes["step_size"].lineEdit(), "1.2")
    user.click(window.finish_button)
    user.until(lambda: not window.cancel_button.isEnabled() and window.csv_button.isEnabled())

    titles = [title.text() for title in window.sheet.titles if title.isVisible()]
    assert titles == ["● MH, σ = 0.15", "■ MH, σ = 1.2"]
    assert [run.length for run in window.race.runs] == [3000, 3000]
    assert "The highest ESS/s: MH, σ = 1.2" in window.message.text()
    user.give_file(tmp_path / "race.csv", lambda: user.click(window.csv_button))
    slow, quick = csv.DictReader((tmp_path / "race.csv").read_text("utf-8").splitlines())
    assert slow["evaluations"] == quick["evaluations"] == "3000"
    assert float(quick["ess"]) > 3 * float(slow["ess"])
    order_figure(user, "race", tmp_path / "race.svg", window.figure_button.click)
    assert "quantile error" in (tmp_path / "race.svg").read_text("utf-8")


def test_a_picker_shows_the_settings_of_any_sampler_at_their_defaults(user, window):
    picker = window.pickers[0]
    for name, kind in SAMPLERS.items():
        user.choose(picker.sampler, name)
        shown = {field: box.value() for field, box in picker.boxes.items() if box.isVisible()}
        assert shown == {field: kind.defaults()[field] for field in kind.symbols}


def test_five_lanes_fit_a_laptop_and_can_be_paused_and_reached_by_tab(user, window):
    user.click(window.add_button)
    assert not window.add_button.isEnabled()
    user.until(lambda: window.sheet.table.rowCount() == 5)
    assert window.minimumSizeHint().width() <= 1366
    assert window.minimumSizeHint().height() <= 700

    user.click(window.pause_button)
    user.until(lambda: not user.workspace.jobs.busy(window.job_name))
    laps = len(window.race.laps)
    pause(200)
    assert len(window.race.laps) == laps
    user.click(window.pause_button)
    user.until(lambda: len(window.race.laps) > laps)

    window.run_button.setFocus()
    visited = []
    for _ in range(40):
        QTest.keyClick(window.focusWidget(), Qt.Key.Key_Tab)
        visited.append(window.focusWidget())
    places = [visited.index(picker.sampler) for picker in window.pickers]
    assert places == sorted(places)
