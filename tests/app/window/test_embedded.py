import builtins
import gc
import os
import signal
import subprocess
import sys

import pytest
from PySide6.QtCore import QSettings, QTimer

import leapscope
from app.window import embedded
from app.window.main import MainWindow


def interpreter():
    hooks = signal.getsignal(signal.SIGINT), sys.excepthook, builtins.__import__
    return gc.isenabled(), sys.getswitchinterval(), hooks


def test_show_opens_again_and_again_and_changes_neither_the_interpreter_nor_the_run(
    qapp, tmp_path, monkeypatch, request
):
    memory = QSettings(str(tmp_path / "window.ini"), QSettings.Format.IniFormat)
    monkeypatch.setattr(embedded, "users_settings", lambda: memory)
    request.addfinalizer(gc.enable if gc.isenabled() else gc.disable)
    gc.enable()
    sys.setswitchinterval(0.005)
    run, seen, timer = leapscope.sample("banana", draws=100), [], QTimer(interval=20)

    def close_when_measured():
        for window in qapp.topLevelWidgets():
            if isinstance(window, MainWindow) and window.isVisible() and window.workspace.report:
                seen.append((window.workspace.report.draws, bool(window.fits.current)))
                window.close()

    timer.timeout.connect(close_when_measured)
    timer.start()
    before = interpreter()
    leapscope.show(run)
    leapscope.show({"x": run["x"][:, :50]})
    timer.stop()
    assert seen == [(100, False), (50, True)]
    assert interpreter() == before
    assert run["x"].shape == (4, 100)
    with pytest.raises(leapscope.InputError, match="no such file"):
        leapscope.show(tmp_path / "absent.csv")


def script(text, folder, **environment):
    command, environment = [sys.executable, "-X", "utf8", "-c", text], os.environ | environment
    return subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, encoding="utf-8", check=False
    )


def test_a_users_app_py_is_named_and_troubles_only_show(tmp_path):
    (tmp_path / "app.py").write_text("print('theirs ran')", "utf-8")
    done = script("from leapscope import show; print('imported'); show()", tmp_path)
    assert done.stdout == "imported\n"
    assert "app.py hides Leapscope's own package 'app'" in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere there is always a display")
def test_with_no_display_show_raises_and_python_lives_on(tmp_path):
    text = "import leapscope as l\ntry: l.show()\nexcept l.InputError: print('alive')"
    assert script(text, tmp_path, QT_QPA_PLATFORM="absent").stdout == "alive\n"
