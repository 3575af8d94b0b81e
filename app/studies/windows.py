"""Opens a study's window by name."""

from PySide6.QtWidgets import QWidget

from app.state.workspace import Workspace
from app.studies.race import RaceWindow
from app.studies.study import StudyWindow


def open_study(name: str, workspace: Workspace, parent: QWidget | None) -> QWidget:
    """Show a new window, which waits for Run if there is anything to set. Closing it stops it."""
    window = (RaceWindow if name == "race" else StudyWindow)(name, workspace, parent)
    window.show()
    if window.boxes:
        window.wait_for_run()
    else:
        window.start()
    return window
