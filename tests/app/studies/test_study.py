import csv

from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from app.theme import DARK, theme
from sim.studies import tuning
from tests.support.figures import order_figure


def column(table, number):
    return [table.item(row, number).text().strip() for row in range(table.rowCount())]


def test_the_poster_is_reproduced_and_its_runs_join_the_metrics_table_once(user, open_study):
    window = open_study("poster")
    for _ in range(2):
        user.until(lambda: not window.cancel_button.isEnabled())
        assert window.message.text().startswith("10 of the poster's 10 figures")
        assert column(window.table, 1)[:2] == ["computed", "poster"]
        assert column(window.table, 4)[:2] == ["61.9 / 36.6"] * 2
        shown = user.workspace.finished_runs.folded(())
        rows = [row for row in shown if row["estimator"] == "poster"]
        assert sorted(row["sampler"] for row in rows[::2]) == [
            "hmc",
            "mh",
            "nuts-slice",
            "rejection",
        ]
        user.click(window.run_button)


def test_a_comparison_takes_the_main_target_and_exports_what_it_shows(user, open_study, tmp_path):
    user.start(target="normal", dim=3)
    window = open_study("compare", seeds=2, evaluations=4000)
    assert window.sheet.caption.text().startswith("2 seeds of 4,000 evaluations on normal (dim 3)")
    assert window.progress.value() == window.progress.maximum()
    assert not window.isModal()
    assert window.width() <= 1366
    assert window.minimumSizeHint().height() <= 700

    user.give_file(tmp_path / "ranks", lambda: user.click(window.csv_button))
    rows = list(csv.DictReader((tmp_path / "ranks.csv").read_text("utf-8").splitlines()))
    assert [row["verdict"] for row in rows] == column(window.table, 3)
    assert {row["dim"] for row in rows} == {"3"}
    order_figure(user, "compare", tmp_path / "ranks.png", window.figure_button.click)
    assert Image.open(tmp_path / "ranks.png").size == (640, 360)
    assert window.sheet.heading.isVisibleTo(window.sheet)


def test_a_study_can_be_cancelled_and_refuses_too_much_work(user, open_study):
    window = open_study("compare")
    user.until(lambda: window.progress.value() > 0)
    user.click(window.cancel_button)
    user.until(lambda: not user.workspace.jobs.busy(window.job_name))
    assert window.outcome is None
    assert window.message.text().startswith("Cancelled")
    assert not window.csv_button.isEnabled()

    user.type_into(window.boxes["seeds"].lineEdit(), "200")
    user.type_into(window.boxes["evaluations"].lineEdit(), "2000000")
    user.click(window.run_button)
    assert "at most 40,000,000" in window.message.text()
    assert not user.workspace.jobs.busy(window.job_name)


def test_closing_either_window_stops_the_work(user, open_study):
    first, second = open_study("audit"), open_study("sweep-dimension")
    user.until(lambda: first.progress.value() and second.progress.value())
    first.close()
    user.until(lambda: not user.workspace.jobs.busy(first.job_name))
    user.window.close()
    assert not second.isVisible()
    assert all(each._work.cancelled and each._work.share < 1 for each in (first, second))


def test_the_audit_lists_four_claims_and_follows_the_theme(user, open_study):
    window = open_study("audit", seeds=4, evaluations=5000)
    assert column(window.table, 0) == ["1 mixing", "2 speed", "3 anisotropy", "4 baseline"]
    try:
        theme.apply(dark=True)
        middle = window.sheet.rect().center()
        user.until(
            lambda: window.sheet.grab().toImage().pixelColor(16, middle.y()).name() == DARK.paper
        )
    finally:
        theme.apply(dark=False)


def test_a_click_or_the_keys_on_a_sweep_load_that_tuning(user, open_study, monkeypatch):
    monkeypatch.setattr(tuning, "STEPS", (2, 8))
    window = open_study("sweep-tuning", seeds=2, evaluations=1000)
    sheet, workspace = window.sheet, user.workspace

    def click(plot, point):
        QTest.mouseClick(plot.viewport(), Qt.MouseButton.LeftButton, pos=user.pixel(plot, point))

    def running():
        user.until(lambda: not workspace.building)
        return workspace.run.spec.sampler, workspace.run.spec.tuning.label

    click(sheet.heat, (4, 1))
    assert running() == ("hmc", "ε = 0.2, L = 8")
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Down, Qt.Key.Key_Down, Qt.Key.Key_Return):
        QTest.keyClick(sheet, key)
    assert running() == ("hmc", "ε = 0.28, L = 2")
    click(sheet.curve, (0.08, sum(sheet.curve.axes.y) / 2))
    assert running() == ("mh", "σ = 1.2")
    assert workspace.spec.chains == 4
    assert workspace.playing


def test_the_boxes_take_numbers_as_they_are_typed_and_name_an_ambiguous_one(user, open_study):
    window = open_study("compare")
    user.click(window.cancel_button)
    box = window.boxes["evaluations"]
    for text, value in {"2e4": 20_000, "30 000": 30_000, "40k": 40_000, "1": box.minimum()}.items():
        user.type_into(box.lineEdit(), text)
        assert (box.value(), box.text()) == (value, f"{value:,.0f}")
    box.lineEdit().setText("10.000")
    user.click(window.run_button)
    assert "could mean 10 or 10000" in window.message.text()
    assert not window.cancel_button.isEnabled()
