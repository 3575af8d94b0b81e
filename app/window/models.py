"""Opening a model or its data in the window, and the menu of examples."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu

from app.window.docked import DockedWindow
from app.window.kinds import Files
from app.window.menus import add_action
from samplers.errors import InputError
from sim.models.examples import examples
from sim.models.load import data_tables


def open_model(window: DockedWindow, files: Files) -> None:
    (data,) = files.get("data", [None])
    sample = partial(_open, window, files["model"][0], data)
    fit = window.fits.current
    if fit and not data and (tables := data_tables(files["model"][0], fit.files)):
        _open(window, files["model"][0], tables[0])  # it came first, and was taken for a fit
    elif fit:
        window.fits.add_model(files["model"][0], data, otherwise=sample)
    else:
        sample()


def open_data(window: DockedWindow, files: Files) -> None:
    (data,) = files["data"]
    if window.fits.current:
        window.fits.add_model(None, data)
        return
    if not window.editor.is_in_use:
        raise InputError(f"{data.name} is taken for a model's data: open the model first")
    window.editor.use_data(data)


def fill_example_menu(menu: QMenu, window: DockedWindow) -> None:
    for title, path in examples().items():
        open_example = partial(_open, window, path, is_own=False)
        add_action(menu, f"example {path.stem}", title, open_example)


def rerun_model(window: DockedWindow) -> None:
    """With no model yet, it asks for one."""
    if window.editor.file is None:
        window.action("open").trigger()
    else:
        window.editor.run()
        show_model(window)


def _open(window: DockedWindow, path: Path, data: Path | None = None, is_own: bool = True) -> None:
    with window.workspace.reporting_errors():
        window.editor.open(path, data, is_own)
        window.tutor.close()
        show_model(window)


def show_model(window: DockedWindow) -> None:
    if not window.docks["model"].is_seen and window.tutor.lesson is None:
        window.use_preset("model")
