"""Opening a model or its data in the window, and the menu of examples."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu

from app.window.docked import DockedWindow
from app.window.kinds import Files
from app.window.menus import add_action
from samplers.errors import InputError
from sim.targets.external.examples import examples


def open_model(window: DockedWindow, files: Files) -> None:
    (data,) = files.get("data", [None])
    _open(window, files["model"][0], data)


def open_data(window: DockedWindow, files: Files) -> None:
    (data,) = files["data"]
    if not window.editor.is_in_use:
        raise InputError(f"{data.name} is taken for a model's data: open the model first")
    window.editor.use_data(data)


def fill_example_menu(menu: QMenu, window: DockedWindow) -> None:
    def open_example(path: Path) -> None:
        try:
            _open(window, path, is_own=False)
        except InputError as error:
            window.workspace.report_error(error)

    for title, path in examples().items():
        add_action(menu, f"example {path.stem}", title, partial(open_example, path))


def rerun_model(window: DockedWindow) -> None:
    """With no model yet, it asks for one."""
    if window.editor.file is None:
        window.action("open").trigger()
    else:
        window.editor.run()
        _show(window)


def _open(window: DockedWindow, path: Path, data: Path | None = None, is_own: bool = True) -> None:
    window.editor.open(path, data, is_own)
    window.tutor.close()
    _show(window)


def _show(window: DockedWindow) -> None:
    if not window.docks["model"].is_seen and window.tutor.lesson is None:
        window.use_preset("model")
