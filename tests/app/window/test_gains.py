"""The robots' gains have subscripts wherever they are shown, and a user's names never do."""

import re

import numpy as np
import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from app import gains
from app.export.pages.writer import Picture
from app.studies.table import Table
from sim.draws import ArrayDraws
from sim.posterior import Posterior
from tests.app.export.pages.test_report import page_of
from tests.app.window.test_fits import open_docks
from tests.support.legibility import words_in
from tests.support.runs import sampled
from tests.support.user import LEFT


def painted(window):
    """What is painted with an underscore, and where there are subscripts."""
    words = words_in(window)
    lowered = {type(it.widget).__name__ for it in words if it.text in ("px", "py")}
    return [it.text for it in words if "k_p" in it.text], lowered


def sweep(user, *panels):
    plain, lowered = [], set()
    for name in panels or sorted(open_docks(user)):
        user.panel(name)
        found = painted(user.window)
        plain, lowered = plain + found[0], lowered | found[1]
    return plain, lowered


def own_draws():
    values = np.random.default_rng(0).normal([[[0]], [[9]]], size=(2, 50, 2))
    return ArrayDraws({"k_px": values[..., 0], "k_py": values[..., 1]})


def test_no_gain_is_painted_with_an_underscore(user):
    user.start(8, sampler="gibbs", warmup=0)
    user.workspace.look(pairs=(0, 1))
    user.press("End", "Left")
    plain, lowered = sweep(user)
    assert not plain
    assert lowered >= {"Headline", "Paragraph", "ParameterPicker", "QWidget"}
    tips = [each.toolTip() for each in user.window.findChildren(QWidget)]
    assert not [tip for tip in tips if "k_p" in tip]

    picker = user.panel("pairs").pickers[0]
    QTest.mouseClick(picker, LEFT)
    popup = picker.completer().popup()
    assert painted(popup) == ([], {"QWidget"})
    popup.hide()
    user.window.status.warnings.setText("⚠ Heavy tails in k_px")
    assert painted(user.window)[1] >= {"Button"}


@pytest.mark.thorough
@pytest.mark.parametrize("sampler", ["nuts", "mh", "rejection", "importance", "ensemble"])
@pytest.mark.parametrize("layout", ["diagnose", "teach", "robot"])
def test_nor_is_one_in_any_layout(user, sampler, layout):
    user.start(30, sampler=sampler)
    user.window.use_preset(layout)
    assert not sweep(user)[0]


def test_a_studys_table_sets_a_gain(qtbot):
    qtbot.addWidget(table := Table())
    gains.follow("robot", ["k_px"])
    table.fill(["Verdict"], [["doubtful: the ESS of k_px is 12, under the 400 that are needed"]], 1)
    table.show()
    assert painted(table) == ([], {"QWidget"})


def test_a_users_own_k_px_stays_as_typed_until_the_robot_is_back(user):
    user.workspace.show(Posterior(own_draws()))
    plain, lowered = sweep(user, "metrics", "warnings")
    assert (len(plain) > 4, lowered) == (True, set())
    user.start(10)
    assert not sweep(user, "metrics")[0]


def test_a_page_sets_the_robots_gains_and_not_a_users():
    def text_of(draws):
        return re.sub(r'alt="[^"]*"', "", page_of(draws, lambda it: Picture(b"", 1, 1, it.words)))

    own, robots = text_of(own_draws()), text_of(sampled(50, sampler="mh"))
    assert ("k_px" in own, "<sub>" in own) == (True, False)
    assert ("k_px" in robots, "k<sub>px</sub>" in robots) == (False, True)


@pytest.mark.parametrize(
    "html", ["<code>k_px</code>", '<a title="k_px">', "k_px[1]", "a.k_px", "k_px.csv", "my_k_px"]
)
def test_code_and_longer_names_are_left_alone(html):
    gains.follow("robot", ["k_px"])
    assert gains.subscripted(f"{html} and k_py.") == f"{html} and k<sub>py</sub>."
