"""What every panel is: a widget that draws the workspace, and redraws only when it must."""

from html import escape
from typing import Generic, Literal, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QPaintEvent, QPalette, QResizeEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from app import gains
from app.panels.widgets import Margins, Part, in_row
from app.state.workspace import Workspace
from app.theme import theme

Inputs = TypeVar("Inputs")
_PREPARING = "Preparing the sampler…"
_LACKING = {
    "target": "This needs the density itself, and these draws came without it.",
    "run": "This needs a run to replay, and these draws were made elsewhere.",
}


class Label(QLabel):
    """It never takes its text for markup."""

    def __init__(self, text: str = "") -> None:
        super().__init__()
        self.setText(text)

    def setText(self, text: str) -> None:
        self._text, is_rich = text, bool(gains.found_in(text))
        self.setTextFormat(Qt.TextFormat.RichText if is_rich else Qt.TextFormat.PlainText)
        spaces = "pre-wrap" if self.wordWrap() else "pre"
        rich = f"<span style='white-space: {spaces}'>{as_html(text)}</span>" if is_rich else ""
        super().setText(rich or text)

    def text(self) -> str:
        return self._text

    def clear(self) -> None:
        self.setText("")


def plain_label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """Roles are styled in `style.qss`."""
    label = Label()
    label.setWordWrap(wrap)
    label.setText(text)
    label.setProperty("role", role)
    return label


def as_html(text: str) -> str:
    """For a tooltip or an axis's name, which Qt would otherwise read as HTML."""
    text = gains.subscripted(escape(text)).replace("\n", "<br>")
    return text and f"<span>{text}</span>"


class Aside(Label):
    """Words that can be spared. They ask for no room, and are shown only if they fit whole."""

    def __init__(self, role: str) -> None:
        super().__init__()
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.sizeHint().width() <= self.width():
            super().paintEvent(event)


def on_paper(widget: QWidget) -> None:
    widget.setBackgroundRole(QPalette.ColorRole.Base)
    widget.setAutoFillBackground(True)


class Panel(QWidget, Generic[Inputs]):
    """The window's timer calls `refresh` on the panels that can be seen."""

    needs: Literal["nothing", "draws", "target", "run"] = "draws"  # of the workspace
    shows_draws = True  # and so is covered while those of another sampler or target are awaited
    tells_answers = False  # and so is covered while a lesson asks for a prediction
    interval = 0.1  # the fewest seconds between redraws while the run plays
    controls: QWidget | None = None  # a row that the panel's dock shows in its title bar

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self._drawn: tuple[object, ...] | None = None
        self._empty_message = plain_label(role="empty", wrap=True)
        self._empty_message.setParent(self)
        self._empty_message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._empty_message.hide()
        on_paper(self)

    def inputs(self) -> Inputs:
        """Whatever `draw` needs. It must be quick to get, and comparable: no bare arrays.

        It is kept until the next change, so it must not hold the run itself.
        """
        raise NotImplementedError

    def draw(self, inputs: Inputs) -> str | None:
        """Show `inputs`. If there is nothing to show, return why, and what to do."""
        raise NotImplementedError

    def carry(self, *parts: Part, margins: Margins = (8, 0, 8, 0), spacing: int = -1) -> None:
        """Make these its `controls`."""
        self.controls = QWidget(self)
        self.controls.hide()
        in_row(*parts, on=self.controls, margins=margins, spacing=spacing)

    def advised(self, fact: str, advice: str) -> str:
        """Advice on sampling is of no use for draws that were made elsewhere."""
        return f"{fact} {advice}" if self.workspace.can_sample else fact

    @property
    def empty_message(self) -> str:
        return self._empty_message.text()

    @property
    def is_stale(self) -> bool:
        """Whether it still shows the run before, on which a click means nothing."""
        return self._drawn is None or self._drawn[0] != self.workspace.serial or not self._drawn[2]

    def refresh(self) -> bool:
        """Redraw if anything has changed, and say whether it had."""
        workspace = self.workspace
        cover = self._cover()
        inputs = [] if cover else [self.inputs()]
        state = (workspace.serial, theme.key, inputs, cover)
        if state == self._drawn:
            return False
        self._drawn = state
        message = cover or self.draw(*inputs) or ""
        if cover and isinstance(self.controls, QLabel):  # a headline
            self.controls.clear()
        if message != self.empty_message:
            self._empty_message.setText(message)
            self._empty_message.setVisible(bool(message))
            self._empty_message.raise_()
        return True

    def _cover(self) -> str:
        """Why it is not to be drawn at all, if it is not."""
        workspace = self.workspace
        if self.tells_answers and workspace.is_asking:
            return "Predict first, and then run the page."
        if self.shows_draws and workspace.is_outdated:
            return _PREPARING
        if getattr(workspace, self.needs, True):
            return ""
        if workspace.draws:
            return _LACKING[self.needs]
        return _PREPARING if workspace.building else "Nothing has been sampled."

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._empty_message.setGeometry(self.rect())
        super().resizeEvent(event)
