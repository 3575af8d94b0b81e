import gc
import math
import threading

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QSettings

from app.state import cures
from app.state.workspace import Workspace
from app.window.main import MainWindow
from tests.support.user import User


@pytest.fixture
def open_window(qapp, qtbot, tmp_path, monkeypatch):
    """Opens windows that share one memory. It fails a test that leaves a thread running.
    Their models are not forecast or cured, which takes seconds, unless a test asks."""
    monkeypatch.setattr(cures, "REST_SECONDS", math.inf)
    monkeypatch.setattr(cures, "PLAYING_SECONDS", math.inf)
    before, windows = set(threading.enumerate()), []

    def open_window(draws=0):
        memory = QSettings(str(tmp_path / "window.ini"), QSettings.Format.IniFormat)
        window = MainWindow(Workspace(), memory)
        windows.append(window)
        window.resize(1366, 768)
        window.show()
        window.begin(draws)
        return User(window)

    yield open_window
    while windows:
        window = windows.pop()
        window.close_now()
        assert not window.clock.is_running
        window.deleteLater()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(1)
    left = {each for each in threading.enumerate() if each.name.startswith("leapscope")} - before
    assert not left


@pytest.fixture
def user(open_window):
    """Someone at the real window, which is paused on its opening run."""
    user = open_window()
    user.wait()
    return user
