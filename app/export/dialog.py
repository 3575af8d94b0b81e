"""The one dialog for exporting a figure: of what, its title, its size and its format."""

from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar, NamedTuple

from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QWidget,
)

from app.export.slide import FILMS, LONGEST_TITLE, PICTURES, Slide, check_picture_name, film_outputs
from app.panels.base import plain_label
from app.panels.dialogs import ask_to_save
from app.theme import theme
from samplers.errors import InputError
from sim.formats.outputs import BY_SUFFIX, Output

_SIZES = ("1920 × 1080", "1280 × 720", "1440 × 1080", "1080 × 1080")


class Subject(NamedTuple):
    label: str
    is_film: bool = False


class Order(NamedTuple):
    subject: str
    slide: Slide
    path: Path


class ExportDialog(QDialog):
    _last: ClassVar[dict[str, str]] = {}  # a talk's figures are alike, so the choices are kept

    def __init__(self, parent: QWidget, subjects: Mapping[str, Subject], title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export a figure")
        self._subjects, self.slide = subjects, Slide()
        self.subject, self.pixels, self.kind = QComboBox(), QComboBox(editable=True), QComboBox()
        for name, subject in subjects.items():
            self.subject.addItem(subject.label, name)
        self.subject.setMaxVisibleItems(len(subjects))
        self.subject.setCurrentIndex(max(self.subject.findData(self._last.get("subject")), 0))
        self.title = QLineEdit(title, maxLength=LONGEST_TITLE, placeholderText="None")
        self.title.setMinimumWidth(theme.px(300))
        self.title.setCursorPosition(0)
        self.title.setToolTip("Put mathematics between dollar signs.")
        self.pixels.addItems(_SIZES)
        self.pixels.setCurrentText(self._last.get("size", _SIZES[0]))
        self.pixels.setToolTip("Width and height in pixels. The type grows with them.")
        self.complaint, self.buttons = plain_label(wrap=True), QDialogButtonBox()
        self.buttons.addButton("Export…", QDialogButtonBox.ButtonRole.AcceptRole)
        self.buttons.addButton(QDialogButtonBox.StandardButton.Cancel)
        form = QFormLayout(self)
        rows = {"&Of": self.subject, "&Title": self.title, "&Size": self.pixels, "&As": self.kind}
        for label, field in rows.items():
            form.addRow(label, field)
        form.setRowVisible(self.subject, len(subjects) > 1)
        form.addRow(self.complaint)
        form.addRow(self.buttons)
        self.complaint.hide()
        self._offer_kinds()
        self.subject.currentIndexChanged.connect(self._offer_kinds)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)

    def accept(self) -> None:
        try:
            self.slide = Slide.of(self.pixels.currentText(), self.title.text())
        except InputError as error:
            self.complaint.setText(f"⚠ {error}")
            self.complaint.show()
            return
        self._last.update(
            subject=self.subject.currentData(),
            size=self.pixels.currentText(),
            kind=self.kind.currentData(),
        )
        super().accept()

    def _offer_kinds(self) -> None:
        kinds = FILMS if self._subjects[self.subject.currentData()].is_film else PICTURES
        self.kind.clear()
        for suffix, label in kinds.items():
            self.kind.addItem(label, suffix)
        self.kind.setCurrentIndex(max(self.kind.findData(self._last.get("kind")), 0))


def ask_for_figure(parent: QWidget, subjects: Mapping[str, Subject], title: str) -> Order | None:
    dialog = ExportDialog(parent, subjects, title)
    is_wanted = dialog.exec()
    subject, suffix = dialog.subject.currentData(), dialog.kind.currentData()
    dialog.deleteLater()

    def writes(path: Path) -> list[Output]:
        if subjects[subject].is_film:
            return film_outputs(path, 0)
        check_picture_name(path)
        return [(path, BY_SUFFIX[path.suffix.lower()])]

    path = ask_to_save(parent, "Export a figure", subject + suffix, writes) if is_wanted else None
    return Order(subject, dialog.slide, path) if path else None
