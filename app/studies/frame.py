"""What the study windows share: settings, progress, messages, exports, and stopping on closing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any, ClassVar

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QCloseEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QComboBox, QFrame, QProgressBar, QPushButton, QWidget

from app.export.dialog import Subject, ask_for_figure
from app.panels.base import plain_label
from app.panels.dialogs import ask_to_save
from app.panels.widgets import give_role, in_column, in_row
from app.state.jobs import Value
from app.state.metric_rows import Row
from app.state.workspace import Workspace
from app.studies.figures.sheet import Sheet
from app.studies.number_box import NumberBox
from app.theme import theme
from samplers.errors import LeapscopeError
from sim.formats.outputs import METRICS, STUDY
from sim.formats.tables.writing import write_rows
from sim.progress import Progress
from sim.spec import TargetSpec
from sim.studies.catalogue import STUDIES, texts
from sim.studies.settings import RaceSize
from sim.targets.registry import TARGETS

_SIZE, _FRAME_MILLISECONDS, _NOTCHES = (1240, 690), 33, 1000


def as_control(widget: QWidget) -> None:
    """At the projector, it then comes only when called."""
    widget.setProperty("control", True)


class Frame(QWidget):
    """A subclass fills `body`, and provides the methods below."""

    _numbers: ClassVar = count(1)
    start: Callable[[], None]
    stop: Callable[[], None]
    refresh: Callable[[], None]  # called at every frame
    redraw: Callable[[], None]  # called when the theme has changed

    def __init__(self, name: str, workspace: Workspace, parent: QWidget | None) -> None:
        _, size, only_target, *_ = STUDIES.get(name, (name, RaceSize, None))
        super().__init__(parent, Qt.WindowType.Window)
        self.name, self.workspace, self._size = name, workspace, size
        self.job_name = f"study {next(self._numbers)}"
        self.rows: list[Row] = []  # what Export CSV writes
        self.picture: Sheet | None = None  # what Export figure draws
        self._look = theme.key
        self.setWindowTitle(f"{texts(name)['title']} – Leapscope")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)

        self.target_box = QComboBox()
        for key in [only_target] if only_target else TARGETS:
            self.target_box.addItem(TARGETS[key].title, key)
        self.target_box.setCurrentIndex(max(self.target_box.findData(workspace.spec.target), 0))
        self.target_box.setEnabled(not only_target)
        self.target_box.setToolTip("The main window's target keeps the settings that it has there.")
        self.boxes = {field: NumberBox(size, field) for field in reversed(size.model_fields)}
        if "seed" in self.boxes:
            self.boxes["seed"].setValue(workspace.spec.seed)
        self.run_button, self.cancel_button = QPushButton("&Run"), QPushButton("&Cancel")
        self.run_button.setProperty("primary", True)
        self.csv_button = QPushButton("&Export CSV…")
        self.figure_button = QPushButton("Export &figure…")
        self.progress = QProgressBar(textVisible=False, maximum=_NOTCHES)
        self.progress.setFixedHeight(theme.px(4))
        self.progress.setAccessibleName("Progress")
        self.message, self._banner = plain_label(wrap=True), QFrame()
        self.body = in_column()
        self._settings = QWidget()
        self._lay_out()

        for box in self.boxes.values():
            box.refused.connect(self.refuse)
        self.run_button.clicked.connect(self._on_run)
        self.cancel_button.clicked.connect(self.stop)
        self.csv_button.clicked.connect(self._export_csv)
        self.figure_button.clicked.connect(self._save_figure)
        QShortcut(QKeySequence(Qt.Key.Key_Escape), self, self.cancel_button.click)
        QShortcut(QKeySequence("Ctrl+Return"), self, self.run_button.click)
        QShortcut(QKeySequence("Ctrl+W"), self, self.close)
        self._timer = QTimer(self, interval=_FRAME_MILLISECONDS)
        self._timer.timeout.connect(self._tick)
        self._timer.start()
        room = self.screen().availableSize()
        self.resize(min(theme.px(_SIZE[0]), room.width()), min(theme.px(_SIZE[1]), room.height()))

    def _lay_out(self) -> None:
        self.bar = bar = in_row(on=self._settings)
        fields = {box.accessibleName(): box for box in self.boxes.values()}
        for title, widget in ({"Target": self.target_box} | fields).items():
            label = plain_label(title, "muted")
            label.setBuddy(widget)
            bar.addWidget(label)
            bar.addWidget(widget)
            widget.setMinimumWidth(theme.px(50))  # so that the bar fits at a projector's scale
        for button in (self.run_button, self.cancel_button):
            bar.addWidget(button)
        bar.addStretch()
        exports = self.csv_button, self.figure_button
        for button in exports:
            as_control(button)
        in_row(self.message, on=self._banner, margins=(theme.px(8), theme.px(5)) * 2)
        self.message.setIndent(8)  # clear of the banner's stripe, at a projector's scale too
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        foot = in_row((self._banner, 1), in_column(*exports))
        parts = self._settings, self.progress, (self.body, 1), foot
        in_column(*parts, on=self, margins=(theme.px(8),) * 4, spacing=theme.px(6))

    @property
    def target(self) -> TargetSpec:
        name, spec = self.target_box.currentData(), self.workspace.spec
        return TargetSpec.of(target=name, **spec.target_options if name == spec.target else {})

    def study_size(self) -> Any:
        for box in self.boxes.values():
            box.interpretText()
        return self._size.of(**{name: int(box.value()) for name, box in self.boxes.items()})

    def wait_for_run(self) -> None:
        self.set_working(False)
        self.tell("Choose the target and the budget, and press Run.")

    def refuse(self, reason: str) -> None:
        self.tell(reason, "error")

    def _on_run(self) -> None:
        """A number that was just refused must not give way to the old one unnoticed."""
        faults = []
        for box in self.boxes.values():
            box.interpretText()
            faults.append(box.unseen_fault)
            box.unseen_fault = ""
        if not any(faults):
            self.start()

    def submit(self, work: Callable[[Progress], Value], done: Callable[[Value], None]) -> None:
        self.workspace.jobs.submit(self.job_name, work, done, self.fail)

    def fail(self, error: LeapscopeError) -> None:
        self.stop()
        self.tell(str(error), "error")

    def set_working(self, working: bool) -> None:
        if working:  # its sampling and painting would take the cores, and spoil the timings
            self.workspace.play(False)
            as_control(self._settings)  # until now, it was all that there was to see
        had_focus = self.cancel_button.hasFocus()
        self.cancel_button.setEnabled(working)
        if had_focus and not working:
            self.run_button.setFocus()

    def show_progress(self, share: float) -> None:
        self.progress.setValue(round(share * _NOTCHES))

    def tell(self, text: str, role: str = "notice") -> None:
        self.message.setText(text)
        give_role(self._banner, role)

    def _tick(self) -> None:
        self.workspace.jobs.deliver()
        if self._look != theme.key:
            self._look = theme.key
            self.redraw()
        self.refresh()
        for button in (self.csv_button, self.figure_button):
            button.setEnabled(bool(self.rows))

    def _export_csv(self) -> None:
        rows, name = self.rows, f"{self.name}.csv"
        kind = METRICS if self.name == "poster" else STUDY
        with self._reporting_errors():
            if path := ask_to_save(self, "Export the results", name, kind, self.workspace.inputs):
                write_rows(path, rows)
                self.saved(path)

    def _save_figure(self) -> None:
        sheet, subjects = self.picture, {self.name: Subject("This study")}
        with self._reporting_errors():
            if sheet and (order := ask_for_figure(self, subjects, sheet.heading.text())):
                sheet.export(order.path, order.slide)
                self.saved(order.path)

    @contextmanager
    def _reporting_errors(self) -> Iterator[None]:
        try:
            yield
        except LeapscopeError as error:
            self.refuse(str(error))

    def saved(self, path: Path) -> None:
        self.tell(f"Saved {path}.")

    def closeEvent(self, event: QCloseEvent) -> None:
        self._timer.stop()
        self.stop()
        super().closeEvent(event)
