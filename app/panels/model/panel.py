"""The Model panel: the source, its data, and whatever must be said about either."""

from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QFrame, QPushButton, QToolButton

from app.panels.base import Aside, Panel, as_html, plain_label
from app.panels.dialogs import ask_to_open
from app.panels.findings.inquiry import InquiryStrip, Standing, standing
from app.panels.model.code import Code
from app.panels.model.saving import RERUN_KEYS, save_model
from app.panels.widgets import GAP, in_column, in_row
from app.state.cured_text import marked_lines
from app.state.editor import Editor
from app.state.workspace import Workspace
from app.theme import theme
from sim.models.data import DATA_SUFFIXES, TABLE_SUFFIXES

_PRINTED_LINES = 3


class _Strip(QFrame):
    """A message under the source, which takes no room while it is empty."""

    def __init__(self, role: str, *buttons: QPushButton) -> None:
        super().__init__()
        self.setProperty("role", role)
        self.text = plain_label(wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.text.setMinimumWidth(1)
        below = [in_row(*buttons, GAP)] if buttons else []
        in_column(self.text, *below, on=self, margins=(12, 6, 8, 6))

    def say(self, text: str) -> None:
        self.text.setText(text)
        self.setVisible(bool(text))


class ModelPanel(Panel[tuple[object, ...]]):
    needs, shows_draws = "nothing", False

    def __init__(self, workspace: Workspace, editor: Editor) -> None:
        super().__init__(workspace)
        self.editor, self.code, self.name = editor, Code(), Aside("heading")
        self.data, self.save, self.rerun = QToolButton(), QToolButton(), QPushButton("Run")
        self.data.clicked.connect(self._ask_for_data)
        self.data.setMinimumWidth(30)
        self.save.setText("Save")
        self.save.clicked.connect(self._save)
        key = QKeySequence(RERUN_KEYS[0]).toString(QKeySequence.SequenceFormat.NativeText)
        self.rerun.setText(f"Run ({key})")
        self.rerun.setToolTip("Sample the text as it stands. The run before stays in Metrics.")
        self.rerun.clicked.connect(lambda: editor.run())
        self.theirs, self.mine = QPushButton("Load the file"), QPushButton("Keep my edits")
        self.theirs.clicked.connect(lambda: self._settle(True))
        self.mine.clicked.connect(lambda: self._settle(False))
        self.fault, self.note = _Strip("error"), _Strip("notice")
        self.conflict = _Strip("notice", self.theirs, self.mine)
        self.forecast = InquiryStrip(workspace)
        self.code.textChanged.connect(self._on_edit)
        self.code.save_asked.connect(self._save)
        self._shown: dict[str, object] = {}

        top = in_row(
            (self.name, 1), self.data, self.save, self.rerun, margins=(8, 3, 6, 3), spacing=3
        )
        strips = self.fault, self.conflict, self.note, self.forecast
        in_column(top, (self.code, 1), *strips, on=self, spacing=0)

    def inputs(self) -> tuple[object, ...]:
        editor, target = self.editor, self.workspace.target
        said = (editor.error, editor.theirs, editor.note, len(target.printed) if target else 0)
        asked = (editor.offered, self.workspace.wanted_line)
        found = (id(self.workspace.cures.diagnosis), self._standing())
        held = (editor.file, editor.text, editor.saved, editor.is_own, id(editor.source))
        return *held, *said, *asked, *found

    def draw(self, inputs: tuple[object, ...]) -> str | None:
        editor, workspace = self.editor, self.workspace
        file, source, error = editor.file, editor.source, editor.error
        if file is None:
            return "Open a Stan program or a Python file from the File menu, or drop one here."
        if self._is_new("style", theme.key, file.suffix):
            self.code.restyle(file.suffix)
        self.code.show_text(editor.text, self._is_new("file", file))
        self._take_offer()
        self._blame()
        self.forecast.show_standing(self._standing())
        self.name.setText(f"{file.name} •" if editor.is_edited else file.name)
        self.name.setToolTip("Edited, and not saved" if editor.is_edited else "")
        self.save.setVisible(editor.is_edited or not (editor.is_own or theme.is_large))
        self.data.setText("Data…" if source and source.data else "Add data…")
        self.data.setVisible(not (theme.is_large and source and source.data))
        held = Path(source.data_file).name if source and source.data_file else ""
        self.data.setToolTip(
            as_html(f"Choose other data than {held}" if held else "Choose its data")
        )
        self.rerun.setProperty("primary", source is None or source.text != editor.text)
        self.rerun.style().polish(self.rerun)

        is_here = error is not None and Path(error.file) == file
        if self._is_new("error", error, theme.key):
            self.code.mark(error.line if error and is_here else None)
        if error and is_here and error.line:
            self.fault.say(f"⚠ Line {error.line}: {error.cause}")
        else:
            self.fault.say(f"⚠ {error}" if error else "")
        if error and workspace.notice and workspace.notice.error is error:
            workspace.notice = None  # it is said once, here
        changed = f"{file.name} was saved from elsewhere, and you have edits here."
        self.conflict.say(changed if editor.theirs is not None else "")
        run = workspace.run
        said = [*run.notices, *run.target.printed[:_PRINTED_LINES]] if run and not error else []
        self.note.say("\n".join(f"{line:.300}".strip() for line in [editor.note, *said] if line))
        if editor.wants_data:
            editor.wants_data = False
            QTimer.singleShot(0, self, self._ask_for_data)
        return None

    def _standing(self) -> Standing:
        """That of a fit is with its findings. One of a text that has not been run says so."""
        inquiry, editor = self.workspace.cures.inquiry, self.editor
        if not (inquiry and inquiry.is_forecast) or editor.error:
            return Standing()
        now = standing(self.workspace)
        if editor.text == inquiry.model.text:
            return now
        return now._replace(words=f"Before these edits. {now.words}")

    def _take_offer(self) -> None:
        editor, code = self.editor, self.code
        if editor.offered is not None:
            old, text, editor.offered = editor.text.split("\n"), editor.offered, None
            code.show_text(text, is_new_file=False)
            editor.text = text
            pairs = enumerate(zip(old, text.split("\n"), strict=False), start=1)
            code.go_to(next((at for at, (was, now) in pairs if was != now), len(old)))
            if not theme.is_large:  # for Undo; at a projector, the keys are the clicker's
                code.setFocus()

    def _blame(self) -> None:
        workspace, editor = self.workspace, self.editor
        inquiry, diagnosis = workspace.cures.inquiry, workspace.cures.diagnosis
        wanted, workspace.wanted_line = workspace.wanted_line, None
        if not (self._is_new("blame", id(diagnosis), editor.text, theme.key) or wanted):
            return
        titles = {line: it.title for it in reversed(diagnosis or ()) for line in it.lines}
        is_here = inquiry and Path(inquiry.model.file) == editor.file
        lines = marked_lines(inquiry.model, titles, editor.text) if inquiry and is_here else {}
        self.code.blame({at: f"{titles[line]}\n{line}" for at, line in lines.items()})
        is_news = self._is_new("diagnosis", id(diagnosis)) and not self.code.hasFocus()
        if lines and (wanted or is_news):
            self.code.go_to(next((at for at, it in lines.items() if it == wanted), min(lines)))

    def _is_new(self, name: str, *state: object) -> bool:
        old, self._shown[name] = self._shown.get(name), state
        return old != state

    def _on_edit(self) -> None:
        document = self.code.document()
        is_users = self.code.hasFocus() or document.isUndoAvailable() or document.isRedoAvailable()
        if self._is_new("text", self.code.text) and is_users:  # new colours count as a change too
            self.editor.text = self.code.text

    def _save(self) -> None:
        if save_model(self, self.editor, self.workspace):
            self.editor.run()

    def _settle(self, take_theirs: bool) -> None:
        with self.workspace.reporting_errors():
            self.editor.settle_conflict(take_theirs)

    def _ask_for_data(self) -> None:
        if file := self.editor.file:
            kinds, folder = (
                {"Data": DATA_SUFFIXES + TABLE_SUFFIXES},
                str(file.parent) if self.editor.is_own else "",
            )
            for path in ask_to_open(self, f"The data for {file.name}", kinds, folder)[:1]:
                self.editor.use_data(path)
