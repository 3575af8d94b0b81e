"""The Lessons menu, and the keys that a presenter's clicker sends."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QMenu

from app.lessons.course import course
from app.lessons.format import MOST_CHOICES
from app.scenes.files import built_in
from app.window.docked import DockedWindow
from app.window.kinds import Files
from app.window.menus import add_action, list_only_when
from app.window.opening import Opening

_FIGURES = {
    "figure-1": "The poster's figure 1: &NUTS on a normal",
    "figure-2": "The poster's figure 2: &HMC on a normal",
    "figure-3": "The poster's figure 3: the &robot",
}


def open_lesson(window: DockedWindow, files: Files) -> None:
    window.tutor.open(files["lesson"][0])


def fill_lesson_menu(menu: QMenu, window: DockedWindow, opening: Opening) -> None:
    tutor = window.tutor

    for part, entries in course().items():
        within = menu.addMenu(part)
        for number, title, path in entries:
            add_action(within, f"lesson {number}", f"{number}. {title}", partial(tutor.open, path))
    menu.addSeparator()
    for path in built_in("scenes"):
        show = partial(opening.open, [path], is_recent=False)
        add_action(menu, path.stem, _FIGURES[path.stem], show)
    menu.addSeparator()
    always = len(menu.actions())
    add_action(menu, "go on", "&Go on with the lesson", tutor.go_on, "]", "Ctrl+Return")
    add_action(menu, "page back", "&Back a page", lambda: tutor.turn_to(tutor.number - 1), "[")
    predict = menu.addMenu("&Predict")
    for number in range(1, MOST_CHOICES + 1):
        choose = partial(tutor.choose, number)
        add_action(predict, f"choice {number}", f"Choice {number}", choose, str(number))
    add_action(menu, "close lesson", "&Close the lesson", tutor.close)
    list_only_when(menu, lambda: tutor.lesson, *menu.actions()[always:])
    _hear_clicker(window, "PgDown", "forward event", tutor.go_on, lambda: tutor.lesson)
    _hear_clicker(window, "PgUp", "back event", tutor.go_back, lambda: tutor.can_go_back)


def _hear_clicker(
    window: DockedWindow, key: str, step: str, turn: Callable[[], None], turns: Callable[[], object]
) -> None:
    """In a lesson, the key is the tutor's. Anywhere else it steps."""
    action, keys = window.action(step), QKeySequence(key)
    action.setShortcuts([each for each in action.shortcuts() if each != keys])
    QShortcut(keys, window, lambda: turn() if turns() else action.trigger())
