"""Pressing Ctrl+C in a child's terminal, and in no other."""

import signal
import subprocess
import sys

_ON_WINDOWS = sys.platform == "win32"
# Windows sends it to all that share a console, so the child gets its own, which a third joins.
_PRESS = """import ctypes, sys
kernel = ctypes.windll.kernel32
kernel.FreeConsole()
assert kernel.AttachConsole(int(sys.argv[1]))
kernel.SetConsoleCtrlHandler(None, True)
assert kernel.GenerateConsoleCtrlEvent(0, 0)
"""
INTERRUPTED = (130, 0xC000013A if _ON_WINDOWS else -signal.SIGINT)  # exit statuses


def interruptible(command, **options):
    if _ON_WINDOWS:
        return subprocess.Popen(command, creationflags=subprocess.CREATE_NO_WINDOW, **options)
    return subprocess.Popen(
        command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **options
    )


def press_ctrl_c(process):
    if _ON_WINDOWS:
        subprocess.run([sys.executable, "-c", _PRESS, str(process.pid)], check=True)
    else:
        process.send_signal(signal.SIGINT)
