"""The Lessons menu."""

from functools import partial

from PySide6.QtWidgets import QMenu

from app.lessons.format import MOST_CHOICES
from app.panels.dialogs import ask_to_open
from app.scenes.files import LESSON_SUFFIX, built_in, lesson_titles
from app.window.docked import DockedWindow
from app.window.menus import add_action
from app.window.scenes import Scenes

_FIGURES = {
    "figure-1": "The poster's figure 1: &NUTS on a normal",
    "figure-2": "The poster's figure 2: &HMC on a normal",
    "figure-3": "The poster's figure 3: the &robot",
}


def fill_lesson_menu(menu: QMenu, window: DockedWindow, scenes: Scenes) -> None:
    tutor = window.tutor

    def ask_for_file() -> None:
        if path := ask_to_open(window, "Open a lesson", "Lessons", LESSON_SUFFIX):
            tutor.open(path)

    for number, (path, title) in enumerate(lesson_titles().items(), start=1):
        add_action(menu, f"lesson {number}", f"{number}. {title}", partial(tutor.open, path))
    add_action(menu, "open lesson", "&Open a lesson file…", ask_for_file)
    menu.addSeparator()
    for path in built_in("scenes"):
        show = partial(scenes.open, path, is_recent=False)
        add_action(menu, path.stem, _FIGURES[path.stem], show)
    menu.addSeparator()
    add_action(menu, "go on", "&Go on with the lesson", tutor.go_on, "]", "Ctrl+Return")
    add_action(menu, "page back", "&Back a page", lambda: tutor.turn_to(tutor.number - 1), "[")
    predict = menu.addMenu("&Predict")
    for number in range(1, MOST_CHOICES + 1):
        choose = partial(tutor.choose, number)
        add_action(predict, f"choice {number}", f"Choice {number}", choose, str(number))
    add_action(menu, "close lesson", "&Close the lesson", tutor.close)
