"""The Lessons menu, and the room that an open lesson takes in the window."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu

from app.lessons.format import MOST_CHOICES
from app.lessons.playback import Tutor
from app.panels.dialogs import ask_to_open
from app.scenes.files import LESSON_SUFFIX, built_in, lesson_titles
from app.scenes.format import SceneLayout
from app.window.menus import add_action
from app.window.scenes import lay_out, layout_of

if TYPE_CHECKING:
    from app.window.main import MainWindow

_FIGURES = {
    "figure-1": "The poster's figure 1: &NUTS on a normal",
    "figure-2": "The poster's figure 2: &HMC on a normal",
    "figure-3": "The poster's figure 3: the &robot",
}


class Lessons(QObject):
    def __init__(self, window: "MainWindow", menu: QMenu) -> None:
        super().__init__(window)
        self._window = window
        self._before: SceneLayout | None = None  # the layout that comes back when the lesson closes
        tutor = self.tutor = Tutor(window.workspace, window.tasks, self._lay_out)
        window.workspace.tutor = tutor

        for number, (path, title) in enumerate(lesson_titles().items(), start=1):
            add_action(menu, f"lesson {number}", f"{number}. {title}", partial(tutor.open, path))
        add_action(menu, "open lesson", "&Open a lesson file…", self._ask_to_open)
        menu.addSeparator()
        for path in built_in("scenes"):
            show = partial(window.scenes.open, path, is_recent=False)
            add_action(menu, path.stem, _FIGURES[path.stem], show)
        menu.addSeparator()
        add_action(menu, "go on", "&Go on with the lesson", tutor.go_on, "]", "Ctrl+Return")
        add_action(menu, "page back", "&Back a page", lambda: tutor.turn_to(tutor.number - 1), "[")
        predict = menu.addMenu("&Predict")
        for number in range(1, MOST_CHOICES + 1):
            choose = partial(tutor.choose, number)
            add_action(predict, f"choice {number}", f"Choice {number}", choose, str(number))
        add_action(menu, "close lesson", "&Close the lesson", tutor.close)

    def _ask_to_open(self) -> None:
        if path := ask_to_open(self._window, "Open a lesson", "Lessons", LESSON_SUFFIX):
            self.tutor.open(path)

    def _lay_out(self, staging: SceneLayout | None) -> None:
        if staging is not None:
            self._before = self._before or layout_of(self._window)
            lay_out(self._window, staging, with_lesson=True)
        elif self._before is not None:
            lay_out(self._window, self._before)
            self._before = None
