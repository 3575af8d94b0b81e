"""A small code editor: colours, line numbers, the line of an error, and those of findings."""

from pygments.lexer import Lexer
from pygments.lexers.modeling import StanLexer
from pygments.lexers.python import PythonLexer
from pygments.token import Token
from PySide6.QtCore import QEvent, QPoint, QRect, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QHelpEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QSyntaxHighlighter,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
)
from PySide6.QtWidgets import QFrame, QPlainTextEdit, QTextEdit, QToolTip, QWidget

from app.panels.base import as_html
from app.panels.drawing.paint_errors import kept_from_qt
from app.theme import faded, theme

_LEXERS = {".stan": StanLexer, ".py": PythonLexer}
_ROLES = (  # the first that fits
    (Token.Comment, "muted"),
    (Token.Literal.String.Doc, "muted"),
    (Token.Keyword.Namespace, "accent"),
    (Token.Keyword, "accent"),
    (Token.Name.Builtin, "force"),
    (Token.Name.Function, "force"),
    (Token.Literal, "good"),
)
FAMILIES = 'Menlo, Consolas, "DejaVu Sans Mono", "Liberation Mono", monospace'
_MOST_COLOURED = 40_000  # characters; each key lexes them all
_Span = tuple[int, int, str]


class _Colours(QSyntaxHighlighter):
    """The whole text is lexed at once, since a comment may span lines."""

    def __init__(self, document: QTextDocument) -> None:
        super().__init__(document.parent() or document)
        self.lexer: Lexer = StanLexer()
        self._lines: dict[int, list[_Span]] | None = None
        document.contentsChange.connect(self._forget)  # before the highlighter hears of it
        self.setDocument(document)

    def renew(self) -> None:
        self._forget()
        self.rehighlight()

    def _forget(self, *_: int) -> None:
        self._lines = None

    def highlightBlock(self, text: str) -> None:
        if self._lines is None:
            self._lines = self._lex(self.document().toPlainText())
        number = self.currentBlock().blockNumber()
        for start, length, role in self._lines.get(number, ()):
            self.setFormat(start, length, QColor(getattr(theme.colours, role)))
        # Qt goes on to the next line for as long as this changes.
        self.setCurrentBlockState(hash(tuple(self._lines.get(number + 1, ()))) % 2**30)

    def _lex(self, text: str) -> dict[int, list[_Span]]:
        lines: dict[int, list[_Span]] = {}
        number = column = 0
        for _, kind, word in self.lexer.get_tokens_unprocessed(text[:_MOST_COLOURED] + "\n"):
            role = next((role for family, role in _ROLES if kind in family), "")
            for breaks, piece in enumerate(word.split("\n")):
                number, column = (number + 1, 0) if breaks else (number, column)
                length = len(piece.encode("utf-16-le", "surrogatepass")) // 2  # as Qt counts
                if role and length:
                    lines.setdefault(number, []).append((column, length, role))
                column += length
        return lines


class _Numbers(QWidget):
    def __init__(self, code: QPlainTextEdit) -> None:
        super().__init__(code)
        self._code = code
        self.faulty: int | None = None
        self.blamed: dict[int, str] = {}

    @kept_from_qt()
    def paintEvent(self, event: QPaintEvent) -> None:
        code, colours = self._code, theme.colours
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colours.paper)
            painter.setFont(code.font())
            block = code.firstVisibleBlock()
            while block.isValid():
                top = round(
                    code.blockBoundingGeometry(block).translated(code.contentOffset()).top()
                )
                if top > self.height():
                    break
                number = block.blockNumber() + 1
                room = QRect(0, top, self.width(), code.fontMetrics().height())
                if is_faulty := number == self.faulty or number in self.blamed:
                    painter.fillRect(room, colours.bad)
                painter.setPen(QColor(colours.paper) if is_faulty else faded(colours.muted, 0.7))
                painter.drawText(
                    room.adjusted(0, 0, -5, 0), Qt.AlignmentFlag.AlignRight, str(number)
                )
                block = block.next()


class Code(QPlainTextEdit):
    save_asked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setAccessibleName("The model's source")
        self.setAcceptDrops(False)  # a dropped file is the window's to open
        self.viewport().setAcceptDrops(False)
        self._colours, self._numbers, self._indent = _Colours(self.document()), _Numbers(self), 2
        self.updateRequest.connect(lambda *_: self._numbers.update())
        self.blockCountChanged.connect(lambda _: self._fit_numbers())

    @property
    def text(self) -> str:
        """`toPlainText` would change the user's non-breaking spaces."""
        return self.document().toRawText().replace("\u2029", "\n")

    @property
    def faulty_line(self) -> int | None:
        return self._numbers.faulty

    @property
    def blamed_lines(self) -> list[int]:
        return sorted(self._numbers.blamed)

    def restyle(self, suffix: str) -> None:
        self.setStyleSheet(f"QPlainTextEdit {{ font-family: {FAMILIES}; }}")
        self._colours.lexer = _LEXERS.get(suffix.lower(), StanLexer)()
        self._indent = 4 if suffix.lower() == ".py" else 2
        self._colours.renew()
        self._fit_numbers()

    def show_text(self, text: str, is_new_file: bool) -> None:
        """A new text of the same file can be undone, and keeps the place."""
        if is_new_file:
            self.setPlainText(text)
        elif text != self.text:
            cursor, scrolled = self.textCursor(), self.verticalScrollBar().value()
            place = cursor.position()
            cursor.beginEditBlock()
            cursor.select(QTextCursor.SelectionType.Document)
            cursor.insertText(text)
            cursor.endEditBlock()
            cursor.setPosition(min(place, cursor.position()))
            self.setTextCursor(cursor)
            self.verticalScrollBar().setValue(scrolled)

    def mark(self, line: int | None) -> None:
        """That of an error, to which the cursor goes."""
        self._numbers.faulty = line and min(line, self.blockCount())
        if (faulty := self._numbers.faulty) and self.textCursor().blockNumber() + 1 != faulty:
            self.setTextCursor(self._start_of(faulty))
        self._tint()

    def blame(self, lines: dict[int, str]) -> None:
        """Those of findings, each with what was found."""
        self._numbers.blamed = lines
        self._tint()

    def go_to(self, line: int) -> None:
        self.setTextCursor(self._start_of(line))
        self.centerCursor()

    def _start_of(self, line: int) -> QTextCursor:
        return QTextCursor(self.document().findBlockByNumber(line - 1))

    def _tint(self) -> None:
        look, marks = QTextCharFormat(), []
        look.setBackground(faded(theme.colours.bad, 0.16))
        look.setProperty(QTextFormat.Property.FullWidthSelection, True)
        for line in filter(None, {self._numbers.faulty, *self._numbers.blamed}):
            cursor = self._start_of(line)
            cursor.movePosition(cursor.MoveOperation.EndOfBlock, cursor.MoveMode.KeepAnchor)
            cursor.movePosition(cursor.MoveOperation.NextCharacter, cursor.MoveMode.KeepAnchor)
            marks.append(QTextEdit.ExtraSelection())
            marks[-1].cursor, marks[-1].format = cursor, look
        self.setExtraSelections(marks)
        self._numbers.update()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            line = self.cursorForPosition(QPoint(0, event.y())).blockNumber() + 1
            QToolTip.showText(event.globalPos(), as_html(self._numbers.blamed.get(line, "")), self)
            return True
        is_key = event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent)
        if is_key and isinstance(event, QKeyEvent) and _is_ours(event):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        line = self.textCursor().block().text()[: self.textCursor().positionInBlock()]
        if event.matches(QKeySequence.StandardKey.Save):
            self.save_asked.emit()
        elif event.key() == Qt.Key.Key_Tab:
            self.insertPlainText(" " * self._indent)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            deeper = " " * self._indent if line.rstrip().endswith(("{", ":")) else ""
            self.insertPlainText("\n" + line[: len(line) - len(line.lstrip())] + deeper)
            self.ensureCursorVisible()
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.setFocus()
        super().mousePressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_numbers()

    def _fit_numbers(self) -> None:
        self.ensurePolished()
        metrics = self.fontMetrics()
        width = metrics.horizontalAdvance("9" * max(len(str(self.blockCount())), 2)) + theme.px(12)
        self.setTabStopDistance(4 * metrics.horizontalAdvance(" "))
        self.setViewportMargins(width, 0, 0, 0)
        self._numbers.setGeometry(0, 0, width, self.height())


def _is_ours(event: QKeyEvent) -> bool:
    """Keys that the window has other uses for."""
    is_paging = event.key() in (Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)
    return is_paging or event.matches(QKeySequence.StandardKey.Save)
