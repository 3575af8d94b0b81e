"""Opening and saving scenes: from the menu, the recent files, or a drop on the window."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QMenu

from app.panels.dialogs import ask_to_open, ask_to_save
from app.scenes.files import LESSON_SUFFIX, SCENE_SUFFIX, read_scene, write_scene
from app.scenes.format import Scene
from app.scenes.restore import capture, open_scene
from app.window.docked import DockedWindow
from app.window.memory import recalled
from app.window.menus import add_action
from samplers.errors import InputError

_MOST_RECENT = 8
_DRAGS = (QEvent.Type.DragEnter, QEvent.Type.DragMove, QEvent.Type.Drop)


class Scenes(QObject):
    def __init__(self, window: DockedWindow, menu: QMenu) -> None:
        super().__init__(window)
        self._window = window
        add_action(menu, "open scene", "&Open a scene…", self._ask_to_open, "Ctrl+O")
        self.recent = menu.addMenu("Open a &recent scene")
        add_action(menu, "save scene", "&Save the scene…", self._save, "Ctrl+S")
        self._list_recent()
        window.setAcceptDrops(True)
        window.installEventFilter(self)

    def open(self, path: Path, is_recent: bool = True) -> None:
        """A bad file gets a notice, and the current run is kept."""
        try:
            scene = read_scene(path)
        except InputError as error:
            self._window.workspace.report_error(error)
        else:
            self.show(scene, path, is_recent)

    def show(self, scene: Scene, path: Path, is_recent: bool = True) -> None:
        window = self._window

        def staged() -> None:
            window.tutor.close()
            window.lay_out(scene.layout)
            if is_recent:
                self._remember(path)

        open_scene(window.workspace, window.tasks, scene, path.name, staged)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() not in _DRAGS or not isinstance(event, QDropEvent):
            return False
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if not paths:
            return False
        event.acceptProposedAction()
        if event.type() == QEvent.Type.Drop:
            is_lesson = paths[0].suffix.lower() == LESSON_SUFFIX
            (self._window.tutor.open if is_lesson else self.open)(paths[0])
        return True

    def _ask_to_open(self) -> None:
        if path := ask_to_open(self._window, "Open a scene", "Scenes", SCENE_SUFFIX):
            self.open(path)

    def _save(self) -> None:
        window, workspace = self._window, self._window.workspace
        try:  # the step that was on screen when the user asked, though the run may play on
            scene = capture(workspace, window.current_layout())
        except InputError as error:
            workspace.report_error(error)
            return
        stem = f"{workspace.spec.target}-{workspace.spec.sampler}"
        if path := ask_to_save(window, "Save the scene", stem, {SCENE_SUFFIX: "Scenes"}):

            def saved(_: None) -> None:
                self._remember(path)
                workspace.tell(f"Saved {path}")

            workspace.jobs.submit(f"export {path}", lambda _: write_scene(path, scene()), saved)

    def _recent_names(self) -> list[str]:
        return recalled(self._window.memory, "recent", "").splitlines()[:_MOST_RECENT]

    def _remember(self, path: Path) -> None:
        names = dict.fromkeys([str(path.resolve()), *self._recent_names()])
        self._window.memory.setValue("recent", "\n".join(list(names)[:_MOST_RECENT]))
        self._list_recent()

    def _list_recent(self) -> None:
        self.recent.clear()
        for number, name in enumerate(self._recent_names(), start=1):
            text = f"&{number}  {name.replace('&', '&&')}"
            add_action(self.recent, f"recent {number}", text, partial(self.open, Path(name)))
        self.recent.setEnabled(not self.recent.isEmpty())
