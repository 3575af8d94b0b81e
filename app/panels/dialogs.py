"""Asking for a file's name, and before a file is replaced or abandoned."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget


def ask_to_open(parent: QWidget, title: str, kind: str, suffix: str) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, "", f"{kind} (*{suffix});;All files (*)")
    return Path(name) if name else None


def ask_to_save(parent: QWidget, title: str, stem: str, kinds: dict[str, str]) -> Path | None:
    """`kinds` names each suffix on offer. The dialog itself adds one where none was typed, so
    that it asks before replacing the file that is really meant."""
    suffixes = {f"{kind} (*{suffix})": suffix for suffix, kind in kinds.items()}
    dialog = QFileDialog(parent, title)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilters(list(suffixes))
    dialog.setDefaultSuffix(next(iter(kinds)))
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(suffixes[chosen]))
    dialog.selectFile(stem + next(iter(kinds)))
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return path


def may_replace(parent: QWidget, paths: list[Path]) -> bool:
    """For files whose names follow from the typed one, of which the file dialog knew nothing."""
    taken = [path.name for path in paths if path.exists()]
    if not taken:
        return True
    buttons = QMessageBox.StandardButton
    text = f"Replace {taken[0]}" + f" and {len(taken) - 1} more" * (len(taken) > 1) + "?"
    box = QMessageBox(QMessageBox.Icon.Warning, "Replace", text, buttons.Yes | buttons.No, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDefaultButton(buttons.No)
    answer = box.exec()
    box.deleteLater()
    return answer == buttons.Yes


def ask_to_abandon(parent: QWidget, work: str, close: Callable[[], None]) -> None:
    """The work goes on behind the question."""
    text = f"{work} has not finished, and will be lost if the window closes now."
    box = QMessageBox(QMessageBox.Icon.Warning, "Close Leapscope?", text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setDefaultButton(box.addButton("Keep it open", QMessageBox.ButtonRole.RejectRole))
    box.addButton("Close anyway", QMessageBox.ButtonRole.DestructiveRole).clicked.connect(close)
    box.open()
