"""Asking for a file's name, and before a file is replaced or abandoned."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from sim.models.source import Source

Button = QMessageBox.StandardButton


def ask_to_open(
    parent: QWidget, title: str, kinds: Mapping[str, Sequence[str]], folder: str = ""
) -> list[Path]:
    """`kinds` gives the suffixes of each kind on offer."""
    if len(kinds) > 1:
        every = dict.fromkeys(suffix for each in kinds.values() for suffix in each)
        kinds = {"Anything that Leapscope opens": list(every), **kinds}
    filters = [f"{kind} (*{' *'.join(suffixes)})" for kind, suffixes in kinds.items()]
    names, _ = QFileDialog.getOpenFileNames(
        parent, title, folder, ";;".join([*filters, "All files (*)"])
    )
    return list(map(Path, names))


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
    text = f"Replace {taken[0]}" + f" and {len(taken) - 1} more" * (len(taken) > 1) + "?"
    return ask(parent, "Replace", text, Button.Yes | Button.No, Button.No) == Button.Yes


def may_run(parent: QWidget, python: Source) -> bool:
    text = (
        f"This scene holds a copy of the Python file {python.file:.300}\n\nPython can do anything "
        "that you can, so run it only if you trust whoever made the scene. Run it?"
    )
    answer = ask(parent, "Run Python?", text, Button.Yes | Button.No, Button.No, python.text)
    return answer == Button.Yes


def ask(
    parent: QWidget, title: str, text: str, buttons: Button, default: Button, details: str = ""
) -> int:
    box = QMessageBox(QMessageBox.Icon.Warning, title, text, buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDefaultButton(default)
    box.setDetailedText(details)
    answer = box.exec()
    box.deleteLater()
    return answer


def ask_to_abandon(parent: QWidget, work: str, close: Callable[[], None]) -> None:
    """The work goes on behind the question."""
    text = f"{work} has not finished, and will be lost if the window closes now."
    box = QMessageBox(QMessageBox.Icon.Warning, "Close Leapscope?", text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setDefaultButton(box.addButton("Keep it open", QMessageBox.ButtonRole.RejectRole))
    box.addButton("Close anyway", QMessageBox.ButtonRole.DestructiveRole).clicked.connect(close)
    box.open()
