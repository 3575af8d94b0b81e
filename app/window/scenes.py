"""Opening and saving scenes in the window."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from app.panels.dialogs import ask_to_save
from app.scenes.files import SCENE_SUFFIX, read_scene, write_scene
from app.scenes.restore import capture, open_scene
from app.window.docked import DockedWindow
from app.window.kinds import Files
from samplers.formatting import listed
from sim.formats.outputs import SCENE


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
    name = f"{Path(workspace.spec.target_name).stem}-{workspace.spec.sampler}{SCENE_SUFFIX}"

    def saved(path: Path, data: list[str]) -> None:
        remember(path)
        holds = (
            f". It holds the model's data ({listed(data)}), so take care with whom you share it."
        )
        workspace.tell(f"Saved {path}{holds if data else ''}")

    with workspace.reporting_errors():
        scene = capture(workspace, window.current_layout())  # now, since the run may play on
        if path := ask_to_save(window, "Save the scene", name, SCENE, workspace.inputs):
            workspace.jobs.submit(
                f"export {path}", lambda _: write_scene(path, scene()), partial(saved, path)
            )
