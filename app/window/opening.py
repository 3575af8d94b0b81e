"""The one way in for files: the File menu, the recent files, a drop, or the command line."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from pkgutil import resolve_name

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QMenu

from app.panels.dialogs import ask_to_open
from app.window.docked import DockedWindow
from app.window.kinds import KINDS, sort_files
from app.window.menus import add_action
from app.window.saved_settings import recalled
from sim.models.source import Source

_MOST_RECENT = 8
_DRAGS = (QEvent.Type.DragEnter, QEvent.Type.DragMove, QEvent.Type.Drop)
_TOGETHER = "\t"  # between the files of one recent entry


class Opening(QObject):
    def __init__(self, window: DockedWindow, menu: QMenu) -> None:
        super().__init__(window)
        self._window = window
        self._arrived: list[Path] = []
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._open_arrived)
        add_action(menu, "open", "&Open…", self._ask, "Ctrl+O")
        self.recent = menu.addMenu("Open &recent")
        self._list_recent()
        window.setAcceptDrops(True)
        window.installEventFilter(self)

    def open(self, paths: Sequence[Path], is_recent: bool = True) -> None:
        """Bad files get a notice, and the current run is kept."""
        with self._window.workspace.reporting_errors():
            kind, files = sort_files(paths, self._model())
            resolve_name(kind.opener)(self._window, files)
            if is_recent:
                self.remember(*paths)

    def _model(self) -> Source | Path | None:
        editor, fits = self._window.editor, self._window.fits
        if fits.current:
            return fits.model
        return (editor.source or editor.file) if editor.is_in_use else None

    def open_soon(self, *paths: Path) -> None:
        """Once the event that brought them is over. macOS sends an event for each file."""
        self._arrived += paths
        self._soon.start()

    def _open_arrived(self) -> None:
        paths, self._arrived = self._arrived, []
        self.open(paths)

    def remember(self, *paths: Path) -> None:
        newest = _TOGETHER.join(str(path.resolve()) for path in paths)
        entries = list(dict.fromkeys([newest, *self._entries()]))
        self._window.saved_settings.setValue("recent", "\n".join(entries[:_MOST_RECENT]))
        self._list_recent()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() not in _DRAGS or not isinstance(event, QDropEvent):
            return False
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if not paths:
            return False
        event.acceptProposedAction()
        if event.type() == QEvent.Type.Drop:  # a question now would hold up the file manager
            self.open_soon(*paths)
        return True

    def _ask(self) -> None:
        kinds = {kind.title: kind.suffixes for kind in KINDS.values()}
        if paths := ask_to_open(self._window, "Open", kinds):
            self.open(paths)

    def _entries(self) -> list[str]:
        return recalled(self._window.saved_settings, "recent", "").splitlines()[:_MOST_RECENT]

    def _list_recent(self) -> None:
        for action in self.recent.actions():  # one of them may be what is running now
            self.recent.removeAction(action)
            action.setObjectName("")
            action.deleteLater()
        for number, entry in enumerate(self._entries(), start=1):
            first, *rest = names = entry.split(_TOGETHER)
            text = f"&{number}  {first.replace('&', '&&')}"
            if rest:
                text += f" and {len(rest)} more"
            reopen = partial(self.open, list(map(Path, names)))
            add_action(self.recent, f"recent {number}", text, reopen)
        self.recent.setEnabled(not self.recent.isEmpty())
