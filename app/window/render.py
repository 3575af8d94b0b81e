"""Draws a scene to a picture file, with the real window and no display."""

import gc
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QSettings, QSize, Qt
from PySide6.QtWidgets import QWidget

from app.panels.picture import offscreen_application, save_picture
from app.scenes.format import Scene
from app.scenes.restore import Rerun, stage
from app.state.workspace import Workspace
from app.window.main import MainWindow
from samplers.errors import InputError


def render_scene(
    scene: Scene, made: Rerun, out: Path, panel: str | None, size: tuple[int, int], dark: bool
) -> None:
    """The window's memory is a throwaway file, so the user's own is neither read nor written."""
    application, workspace = offscreen_application(dark), Workspace(scene.run)
    gc.disable()  # as in the window: a collection on a job's thread could free a plot there
    with TemporaryDirectory() as folder:
        memory = QSettings(str(Path(folder, "window.ini")), QSettings.Format.IniFormat)
        window = MainWindow(workspace, memory)
        subject: QWidget = window.docks[panel].panel if panel else window
        try:
            window.appearance.use_theme("dark" if dark else "light")
            if panel:
                subject.setWindowFlag(Qt.WindowType.Window)
            subject.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
            subject.resize(*size)
            subject.show()
            stage(workspace, scene, made.run)
            if not panel:
                window.appearance.reset()
                window.lay_out(scene.layout.model_copy(update={"floating": ()}))

            def refresh() -> bool:
                application.processEvents()
                return window.docks[panel].panel.refresh() if panel else window.clock.refresh_all()

            workspace.settle(refresh)
            if subject.size() != QSize(*size):
                least = f"{subject.width()}x{subject.height()}"
                raise InputError(f"size: this picture needs at least {least}")
            save_picture(subject, out, scale=1.0)
        finally:
            window.close()
            window.deleteLater()
            memory.sync()
            gc.enable()
