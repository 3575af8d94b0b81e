"""Opens a study's window by name."""

from PySide6.QtWidgets import QWidget

from app.state.workspace import Workspace
from app.studies.race import RaceWindow
from app.studies.study import StudyWindow
from samplers.errors import InputError
from sim.studies.catalogue import STUDIES

NAMES = ("race", *STUDIES)


def open_study(name: str, workspace: Workspace, parent: QWidget | None) -> QWidget:
    """Show a new window, which waits for Run if there is anything to set. Closing it stops it."""
    if name not in NAMES:
        raise InputError(f"there is no study named {name!r}; choose from {', '.join(NAMES)}")
    window = (RaceWindow if name == "race" else StudyWindow)(name, workspace, parent)
    window.show()
    if window.boxes:
        window.wait_for_run()
    else:
        window.start()
    return window
