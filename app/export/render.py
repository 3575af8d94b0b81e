"""Draws a scene to a picture or a film, with the real window and no display."""

import gc
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QSettings, QSize, Qt
from PySide6.QtWidgets import QWidget

from app.export.film import SCRIPTS, Film
from app.export.picture import offscreen_application, save_picture
from app.export.slide import NOT_FIGURES, Slide
from app.export.slide_shape import SlideShape
from app.scenes.format import Scene
from app.scenes.restore import Rerun, stage
from app.state.workspace import Workspace
from app.window.main import MainWindow
from samplers.errors import InputError
from sim.progress import Progress


@contextmanager
def quiet_workspace(scene: Scene) -> Iterator[Workspace]:
    gc.disable()  # as in the window: a collection on a job's thread could free a plot there
    try:
        with closing(Workspace(scene.run)) as workspace:
            yield workspace
    finally:
        gc.enable()


def render_scene(
    scene: Scene, made: Rerun, out: Path, panel: str | None, slide: Slide, dark: bool
) -> None:
    """The window's settings is a throwaway file, so the user's own is neither read nor written."""
    application, size = offscreen_application(dark), QSize(slide.width, slide.height)
    with quiet_workspace(scene) as workspace, TemporaryDirectory() as folder:
        settings = QSettings(str(Path(folder, "window.ini")), QSettings.Format.IniFormat)
        window = MainWindow(workspace, settings)
        subject: QWidget = window.docks[panel].panel if panel else window
        try:
            window.appearance.use_theme("dark" if dark else "light")
            if panel:
                subject.setWindowFlag(Qt.WindowType.Window)
            subject.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
            subject.resize(size)
            subject.show()
            stage(workspace, scene, made.run)
            if not panel:
                window.appearance.reset()
                window.lay_out(scene.layout.model_copy(update={"floating": ()}))
            shape = SlideShape(subject, slide) if panel and panel not in NOT_FIGURES else None

            def refresh() -> bool:
                application.processEvents()
                if not panel:
                    return window.clock.refresh_all()
                return any([window.docks[panel].panel.refresh(), shape and shape.hold()])

            workspace.settle(refresh)
            if not shape and subject.size() != size:
                least = f"{subject.width()}x{subject.height()}"
                raise InputError(f"size: this picture needs at least {least}")
            save_picture(subject, out, slide)
        finally:
            window.close()
            window.deleteLater()
            settings.sync()


def render_film(
    scene: Scene, made: Rerun, out: Path, of: str, slide: Slide, dark: bool, progress: Progress
) -> list[Path]:
    """The files that were written."""
    application = offscreen_application(dark)
    with quiet_workspace(scene) as workspace, ExitStack() as stack:
        stage(workspace, scene, made.run)
        workspace.settle()
        assert workspace.player is not None
        film = Film(workspace, SCRIPTS[of](workspace.player), out, slide)
        stack.callback(film.dispose)
        while not film.advance():
            application.processEvents()
            progress.tell(film.share)
        film.frame_files.write(Progress())
    return film.frame_files.paths
