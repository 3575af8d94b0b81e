"""Looks at a window on a screen of some size, and keeps a list of what could not be read."""

import os
from pathlib import Path

from tests.support.legibility import faults
from tests.support.user import pause

HALLS = [(size, is_on) for size in ((1280, 720), (1366, 768)) for is_on in (False, True)]
_BACK_ROW = 18  # pixels, at 720 lines


class Hall:
    """Set LEAPSCOPE_SHOTS to a folder to keep a screenshot of everything that is looked at."""

    def __init__(self, user, size, is_projected):
        self.user, self.size, self.found = user, size, []
        self._smallest = _BACK_ROW * size[1] // 720 * is_projected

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
        if window.size().toTuple() != self.size:
            window.resize(*self.size)
            pause(40)
        window.repaint()  # a legend then asks for its room
        pause(1)
        self.found += [f"{name}: {it}" for it in faults(window, self.size, self._smallest, part)]
        if folder := os.environ.get("LEAPSCOPE_SHOTS"):
            mode = "projector" if self._smallest else "desk"
            window.grab().save(str(Path(folder, f"{self.size[0]} {mode} {name}.png")))
