"""What the window shares with the Model panel, which it loads only when that is seen."""

from PySide6.QtWidgets import QWidget

from app.panels.dialogs import agrees, ask_to_save
from app.state.editor import Editor
from app.state.workspace import Workspace
from sim.formats.outputs import BY_SUFFIX

RERUN_KEYS = ("Ctrl+R", "F5")


def save_model(parent: QWidget, editor: Editor, workspace: Workspace) -> bool:
    """Whether it was saved. An example, or a scene's model, is saved under a new name."""
    path = editor.file
    with workspace.reporting_errors():
        if path and not editor.is_own:
            suffix = ".py" if path.suffix.lower() == ".py" else ".stan"
            path = ask_to_save(parent, "Save the model", path.stem + suffix, BY_SUFFIX[suffix])
        elif path and editor.would_overwrite:
            text = f"{path.name} has been saved from elsewhere. Replace it with the text here?"
            path = path if agrees(parent, "Replace", text) else None
        if path:
            editor.save(path)
            return True
    return False
