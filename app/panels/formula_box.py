"""A typed formula: a box that grows to hold it, and its typeset form as it was understood."""

import math
from collections.abc import Callable

from PySide6.QtCore import QEvent, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QTextEdit

from app.panels.typeset.block import MATHS_SIZE
from app.panels.typeset.paragraph import Paragraph
from app.panels.typeset.terms import in_terms
from samplers.errors import InputError
from samplers.markup import formula

_MOST_LINES, _PAUSE = 12, 400  # after which the box scrolls; ms without typing


class Understood(Paragraph):
    def __init__(self) -> None:
        super().__init__()
        self._latex = ""
        self.setToolTip("The formula as it was understood")
        self.setContentsMargins(0, 5, 0, 3)

    def show_formula(self, typed: str) -> None:
        from sim.targets.formula.latex import to_latex

        try:
            self._latex = to_latex(typed)
        except InputError:
            self._latex = ""
        self._set()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._set()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._set()

    def _set(self) -> None:
        ems = self.width() / (MATHS_SIZE * self.fontInfo().pixelSize()) - 1
        self.setText(self._latex and formula(r"\log f =") + " " + in_terms(self._latex, ems))


class FormulaBox(QTextEdit):
    """As a `TextField`: Enter, or leaving it, hands over the text as typed."""

    typed = Signal(str)

    def __init__(self, commit: Callable[[str], None]) -> None:
        super().__init__()
        self._commit, self.understood = commit, Understood()
        self.setAcceptRichText(False)
        self.setTabChangesFocus(True)
        self.document().setDocumentMargin(3)
        self.document().setModified(False)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE)
        self._pause.timeout.connect(self._typeset)
        self.textChanged.connect(self._pause.start)
        self.textChanged.connect(lambda: self.typed.emit(self.text().strip()))

    def text(self) -> str:
        return self.toPlainText()

    def insert(self, text: str) -> None:
        self.insertPlainText(text)

    def show_value(self, value: str) -> None:
        if not self.document().isModified() and self.text() != value:
            with QSignalBlocker(self):
                self.setPlainText(value)
            self.document().setModified(False)
            self._typeset()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.document().setModified(True)
            self.window().setFocus()  # so that the single-key shortcuts work again
            self._hand_over()
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self._hand_over()

    def _hand_over(self) -> None:
        if self.document().isModified():
            self.document().setModified(False)
            self._typeset()
            self._commit(self.text().strip())

    def _typeset(self) -> None:
        self._pause.stop()
        self.understood.show_formula(self.text())

    def _fit(self) -> None:
        height = math.ceil(self.document().size().height())
        most = _MOST_LINES * self.fontMetrics().lineSpacing()
        policy = Qt.ScrollBarPolicy
        self.setVerticalScrollBarPolicy(
            policy.ScrollBarAsNeeded if height > most else policy.ScrollBarAlwaysOff
        )
        self.setFixedHeight(min(height, most) + 2 * self.frameWidth())
