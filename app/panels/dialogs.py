"""Asking for a file's name, and before anything is replaced, run or abandoned."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from sim.formats.outputs import Kind, Output, check_outputs
from sim.models.source import Source

Button = QMessageBox.StandardButton
Role = QMessageBox.ButtonRole
Writes = (
    Kind | Callable[[Path], list[Output]]
)  # one file's kind, or the files that follow from a name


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


def ask_to_save(
    parent: QWidget, title: str, name: str, writes: Writes, inputs: Iterable[str | Path] = ()
) -> Path | None:
    """A name that would replace an input, or a file of another kind, raises."""
    dialog, suffix = QFileDialog(parent, title), Path(name).suffix
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilter(f"*{suffix}")
    dialog.setDefaultSuffix(suffix)  # so that it asks about the file that is really meant
    dialog.selectFile(name)
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    if path is None:
        return None
    outputs: list[Output] = [(path, writes)] if isinstance(writes, Kind) else writes(path)
    check_outputs(outputs, inputs)
    taken = [each.name for each, _ in outputs if each and each != path and each.exists()]
    more = f" and {len(taken) - 1} more" if len(taken) > 1 else ""
    return path if not taken or agrees(parent, "Replace", f"Replace {taken[0]}{more}?") else None


def may_run(parent: QWidget, python: Source) -> bool:
    text = (
        f"This scene holds a copy of the Python file {python.file:.300}\n\nPython can do anything "
        "that you can, so run it only if you trust whoever made the scene. Run it?"
    )
    return agrees(parent, "Run Python?", text, python.text)


def agrees(parent: QWidget, title: str, text: str, details: str = "") -> bool:
    return ask(parent, title, text, Button.Yes | Button.No, Button.No, details) == Button.Yes


def ask(
    parent: QWidget, title: str, text: str, buttons: Button, default: Button, details: str = ""
) -> int:
    box = _box(parent, title, text)
    box.setStandardButtons(buttons)
    box.setDefaultButton(default)
    box.setDetailedText(details)
    answer = box.exec()
    box.deleteLater()  # any sooner, and on Windows it may be gone before its answer is read
    return answer


def ask_to_abandon(parent: QWidget, work: str, close: Callable[[], None]) -> None:
    """The work goes on behind the question."""
    text = f"{work} has not finished, and will be lost if the window closes now."
    box = _box(parent, "Close Leapscope?", text)
    box.setDefaultButton(box.addButton("Keep it open", Role.RejectRole))
    box.addButton("Close anyway", Role.DestructiveRole).clicked.connect(close)
    _open(box)


def ask_to_restore(parent: QWidget, things: list[str], then: Callable[[bool | None], None]) -> None:
    """`then` hears None if the question is put off."""
    box = _box(parent, "Unsaved work", f"Leapscope closed without saving {' or '.join(things)}")
    box.setDefaultButton(box.addButton("Restore and run", Role.AcceptRole))
    box.addButton("Discard", Role.DestructiveRole)
    box.addButton("Ask next time", Role.RejectRole)
    answers = {Role.AcceptRole: True, Role.DestructiveRole: False}
    box.finished.connect(lambda _: then(answers.get(box.buttonRole(box.clickedButton()))))
    _open(box)


def _box(parent: QWidget, title: str, text: str) -> QMessageBox:
    box = QMessageBox(QMessageBox.Icon.Warning, title, "", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    return box


def _open(box: QMessageBox) -> None:
    box.finished.connect(box.deleteLater)
    box.open()
