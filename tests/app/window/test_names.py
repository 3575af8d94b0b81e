"""A name is text wherever it appears, whatever it looks like."""

import csv
from xml.etree import ElementTree

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import Qt as GuiQt
from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import QGraphicsTextItem, QGraphicsView, QLabel, QTextBrowser, QWidget

from tests.app.window.test_exports import export_figure
from tests.app.window.test_fits import open_docks, open_files
from tests.app.window.test_model_cases import PYTHON, opened

NAMES = ("P(a<b)", '<img src="a.png">', "<b>$x$ &amp; \x1b")


def as_read(tip):
    document = QTextDocument()
    (document.setHtml if GuiQt.mightBeRichText(tip) else document.setPlainText)(tip)
    return document


def documents(window):
    """Of everything that Qt may read as HTML."""
    for widget in window.findChildren(QWidget):
        yield as_read(widget.toolTip())
        if isinstance(widget, QLabel) and widget.textFormat() != Qt.TextFormat.PlainText:
            yield as_read(widget.text())
        elif isinstance(widget, QTextBrowser):
            yield widget.document()
        elif isinstance(widget, QGraphicsView):
            yield from (it.document() for it in widget.items() if isinstance(it, QGraphicsTextItem))
    table = window.docks["metrics"].panel.table
    for row, column in np.ndindex(table.rowCount(), table.columnCount()):
        yield as_read(table.index(row, column).data(Qt.ItemDataRole.ToolTipRole) or "")


def assert_is_text(user):
    for name in open_docks(user):
        user.panel(name)
    read = "\n".join(each.toRawText() for each in documents(user.window))
    assert "\N{OBJECT REPLACEMENT CHARACTER}" not in read  # which stands for a picture
    assert read.count("P(a") == read.count("P(a<b)") > 0
    assert NAMES[1] in read


def test_a_fits_names_are_text_on_screen_and_in_an_svg(user, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    user.window.grab().save("a.png")
    values = np.random.default_rng(0).normal([[[0]], [[9]]], size=(2, 50, 3))
    with (path := tmp_path / "names.csv").open("w", newline="", encoding="utf-8") as file:
        rows = ([chain, *row] for chain, each in enumerate(values.tolist()) for row in each)
        csv.writer(file).writerows([["chain", *NAMES], *rows])
    open_files(user, path)
    assert_is_text(user)
    user.workspace.look(pair=(0, 1))
    for panel in ("trace", "pairs"):
        export_figure(user, panel, path := tmp_path / f"{panel}.svg")
        words = "".join(ElementTree.parse(path).getroot().itertext())
        assert all(name in words for name in NAMES[:2])


def test_a_models_names_are_text_while_it_is_stepped_through(user, tmp_path):
    opened(user, tmp_path / "mine.py", PYTHON.replace('["a", "b"]', repr(list(NAMES[:2]))), 10)
    user.window.resize(900, 500)  # so that what is cut short gets a tooltip
    user.press("Home", "Right")
    assert_is_text(user)
