"""Looks at a window on a screen of some size, and keeps a list of what could not be read."""

import os
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QSize
from PySide6.QtWidgets import QWidget

from tests.support.legibility import faults
from tests.support.user import pause

HALLS = [(size, is_on) for size in ((1280, 720), (1366, 768)) for is_on in (False, True)]
TIGHTEST = HALLS[1]
SHOTS = os.environ.get("LEAPSCOPE_SHOTS")  # a folder, for a screenshot of all that is looked at
_BACK_ROW = 18  # pixels, at 720 lines


def _settle(widget):
    """Until nothing moves: a legend asks for its room on being painted, and layouts in turn."""
    before, parts = None, [each for each in widget.findChildren(QWidget) if each.isVisible()]
    while before != (before := [each.geometry() for each in parts]):
        for _ in range(3):
            QCoreApplication.processEvents()


class Hall:
    def __init__(self, user):
        self.user, self.found = user, []
        self.size, self._smallest = HALLS[0][0], 0
        self._projector = user.window.appearance.projector
        self._projector.screen_size = lambda: QSize(*self.size)

    def each(self, halls=HALLS):
        """Takes the window to each in turn."""
        for self.size, is_projected in halls:
            self._smallest = _BACK_ROW * self.size[1] // 720 * is_projected
            if is_projected:
                self._projector.toggle()
            self.user.window.resize(*self.size)
            yield self.size, is_projected
            self.leave()

    def leave(self):
        if self._projector.is_on:
            self._projector.toggle()

    def look(self, name, panel=None):
        self.user.wait()
        self.look_at(name, self.user.window, panel and self.user.window.docks[panel])

    def look_behind_tabs(self, name):
        self.look(name)
        docks = self.user.window.docks
        for panel in [key for key, it in docks.items() if it.isVisible() and not it.is_seen]:
            docks[panel].raise_()
            self.look(f"{name}, {panel}", panel)

    def look_at(self, name, window, part=None):
        self.user.window.each_frame()
        QCoreApplication.processEvents()
        for _ in range(5):  # the screen of the tests is larger, and F11 fills it in its own time
            if window.size().toTuple() != self.size:
                window.resize(*self.size)
                pause(40)
        _settle(part or window)
        name = f"{self.size[0]} {'projector' if self._smallest else 'desk'} {name}"
        self.found += [f"{name}: {it}" for it in faults(window, self.size, self._smallest, part)]
        if SHOTS:
            window.grab().save(str(Path(SHOTS, f"{name}.png")))
