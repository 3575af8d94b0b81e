import re

import pytest
from PySide6.QtTest import QTest

from app.panels.formula_box import Understood
from samplers.markup import pieces

LONG = "log(exp(-(x-6)^2/2) + exp(-(x+7)^2/3)) - (y^2 + 0.5x y + 8sin(x)^2 + 9cos(y)^4)/5"


def test_a_long_formula_can_be_read_whole_as_typed_and_as_understood(user):
    user.start(formula="-x^2 - y^2")
    box = user.panel("settings").fields["formula"].editor
    assert box.understood.text() == "log f = −x² − y²"
    user.set("formula", LONG)
    assert user.workspace.spec.formula == box.text() == LONG
    assert box.document().size().height() <= box.viewport().height()
    assert not box.understood.is_clipped
    user.set("formula", "x +* y")
    assert (box.text(), box.understood.text()) == ("x +* y", "")


@pytest.mark.parametrize("width", [150, 220, 2000])
def test_at_any_width_no_term_is_lost_or_left_as_text(qapp, width):
    shown = Understood()
    shown.resize(width, 600)
    shown.show_formula(LONG)
    assert not shown.is_clipped
    assert all(piece.is_formula or piece.text == " " for piece in pieces(shown.marked))
    assert sorted(re.findall("[3-9xy]", shown.text().replace("exp", ""))) == sorted(
        "xxxxyyy6735895"
    )
    assert shown.text().count("(") == shown.text().count(")")


def test_what_is_typed_after_choosing_a_formula_goes_into_its_box(user):
    user.choose(user.window.toolbar.target, "formula")
    user.wait()
    QTest.keyClicks(user.window.focusWidget(), "-x^4 - y^2\r")
    assert user.workspace.spec.formula == "-x^4 - y^2"
    assert user.window.focusWidget() is user.window  # or the next dialog would hand it to a list
