"""Opening and saving scenes in the window."""

from collections.abc import Callable
from pathlib import Path

from app.panels.dialogs import ask_to_save
from app.scenes.files import SCENE_SUFFIX, read_scene, write_scene
from app.scenes.restore import capture, open_scene
from app.window.docked import DockedWindow
from app.window.kinds import Files
from samplers.errors import InputError


def open_scene_file(window: DockedWindow, files: Files) -> None:
    (path,) = files["scene"]
    scene = read_scene(path)

    def staged() -> None:
        window.tutor.close()
        window.action("guide").setChecked(False)
        window.lay_out(scene.layout)

    open_scene(window.workspace, window.tasks, scene, path.name, staged)


def save_scene(window: DockedWindow, remember: Callable[[Path], None]) -> None:
    workspace = window.workspace
    try:  # the step that was on screen when the user asked, though the run may play on
        scene = capture(workspace, window.current_layout())
    except InputError as error:
        workspace.report_error(error)
        return
    stem = f"{Path(workspace.spec.target_name).stem}-{workspace.spec.sampler}"
    if path := ask_to_save(window, "Save the scene", stem, {SCENE_SUFFIX: "Scenes"}):

        def saved(_: None) -> None:
            remember(path)
            workspace.tell(f"Saved {path}")

        workspace.jobs.submit(f"export {path}", lambda _: write_scene(path, scene()), saved)
