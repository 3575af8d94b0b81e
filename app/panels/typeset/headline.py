"""One line of words that, where it has too little room, gives up whole clauses."""

import re

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy

from app.panels.base import Label, as_html

_CLAUSE_END = re.compile(r"[:;,](?= )(?![^(]*\))")


class Headline(Label):
    def __init__(self) -> None:
        super().__init__()
        self.whole = ""
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_text(self, text: str) -> None:
        self.whole, metrics = text, self.fontMetrics()
        room = self.contentsRect().width() - max(self.indent(), 0)
        shorter = [text[: end.start()] for end in _CLAUSE_END.finditer(text)]
        fitting = (
            each for each in (text, *shorter[::-1]) if metrics.horizontalAdvance(each) <= room
        )
        self.setText(next(fitting, ""))
        self.setToolTip("" if self.text() == text else as_html(text))

    def clear(self) -> None:
        self.show_text("")

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.show_text(self.whole)
