"""The File menu."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu

from app.window.exports import Exports
from app.window.menus import add_action
from app.window.scenes import Scenes

if TYPE_CHECKING:
    from app.window.main import MainWindow


def fill_file_menu(menu: QMenu, window: "MainWindow") -> Scenes:
    scenes = Scenes(window, menu)
    menu.addSeparator()
    Exports(window, menu)
    menu.addSeparator()
    add_action(menu, "quit", "&Quit", window.close, "Ctrl+Q")
    return scenes
