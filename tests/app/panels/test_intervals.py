"""The forest plot, and coordinates wherever the window names a parameter."""

import numpy as np
import pytest
import xarray as xr
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import leapscope
from app.panels.drawing.canvas import Sketch
from app.panels.metrics import cell_text
from tests.support.user import NO_KEYS

SCHOOLS = ["Choate", "Deerfield", "<b>St. Paul's"]
RANDOM = np.random.default_rng(0)
THETA = RANDOM.normal(size=(4, 300, 3)) + np.array([1, 3, 2])
THETA[0, :, 1] += 5
MANY = RANDOM.normal(size=(4, 300, 1000)) + RANDOM.normal(size=1000)


@pytest.fixture
def written(monkeypatch):
    """Each text that is painted, with its box."""
    found, write = {}, Sketch._write

    def noting(sketch, box, text, *rest, **named):
        found[text] = box
        write(sketch, box, text, *rest, **named)

    monkeypatch.setattr(Sketch, "_write", noting)
    return found


def opened(user, **arrays):
    named = {name: (("chain", "draw", name + "s"), each) for name, each in arrays.items()}
    user.window.fits.open(leapscope.load(xr.Dataset(named, {"thetas": SCHOOLS})), None)
    user.wait()
    return user.panel("intervals")


def test_it_shows_only_for_an_array_and_names_are_coordinates_everywhere(user, written):
    assert user.window.docks["intervals"].isHidden()
    panel = opened(user, theta=THETA)
    assert panel.plot.found.quantiles == pytest.approx(
        np.quantile(THETA, [0.05, 0.5, 0.95], (0, 1)).T
    )
    assert panel.plot.found.doubtful.tolist() == [False, True, False]
    user.click(panel.sort)
    user.wait()
    panel.grab()
    heights = [written[f"theta[{name}]"].top() for name in SCHOOLS]
    assert np.argsort(heights).tolist() == [1, 2, 0]
    QTest.mouseMove(panel.plot.viewport(), user.pixel(panel.plot, (2, -2)))
    panel.grab()
    assert f"{np.median(THETA[..., 0]):.3f}" in " ".join(written)

    rows = user.panel("metrics").table.rows
    assert (cell_text(rows[0], "parameter"), rows[0]["parameter"]) == ("theta[Choate]", "theta[1]")
    finding = user.workspace.diagnosis[0]
    assert (finding.parameters[0], finding.labels[0]) == ("theta[2]", "theta[Deerfield]")
    said = [repr(user.workspace.diagnosis), str(user.workspace.report.verdict)]
    for name in ("density", "trace", "rank", "evidence"):
        plots = user.panel(name).findChildren(type(panel.plot).__base__)
        said.append(" ".join(plot.accessibleName() for plot in plots))
    assert [text for text in said if "theta[Deerfield]" not in text or "theta[2]" in text] == []


def test_a_thousand_are_sorted_with_names_apart_and_zoom_until_each_has_one(user, written):
    panel = opened(user, theta=THETA, u=MANY)
    user.type_into(panel.picker, "u")
    user.wait()

    def names():
        written.clear()
        panel.plot.show_forest(panel.plot.found)
        panel.grab()
        return {text: box for text, box in written.items() if text.startswith("u[")}

    assert (np.diff(panel.plot.found.quantiles[:, 1]) <= 0).all()
    tops = [box.top() for box in names().values()]
    assert (len(tops) > 10, np.diff(tops).min() >= 13) == (True, True)
    middle = QPointF(panel.plot.axes.frame.center())
    turn = QPoint(), QPoint(0, 120), Qt.MouseButton.NoButton, NO_KEYS, Qt.ScrollPhase.NoScrollPhase
    place = QPointF(panel.plot.viewport().mapToGlobal(middle))
    for _ in range(14):
        QApplication.sendEvent(panel.plot.viewport(), QWheelEvent(middle, place, *turn, False))
    rows = [panel.plot.found.labels.index(name) for name in names()]
    assert (set(np.diff(rows)), 400 < rows[0] < 600) == ({1}, True)
