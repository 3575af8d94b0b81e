"""What the window shares with the Model panel, which it loads only when that is seen."""

from PySide6.QtWidgets import QWidget

from app.panels.dialogs import ask_to_save
from app.state.editor import Editor
from app.state.workspace import Workspace
from samplers.errors import InputError

RERUN_KEYS = ("Ctrl+R", "F5")


def save_model(parent: QWidget, editor: Editor, workspace: Workspace) -> bool:
    """Whether it was saved. An example, or a scene's model, is saved under a new name."""
    path = editor.file
    if path and not editor.is_own:
        path = ask_to_save(parent, "Save the model", path.stem, {path.suffix or ".stan": "Models"})
    try:
        if path:
            editor.save(path)
    except InputError as error:
        workspace.report_error(error)
        return False
    return path is not None
