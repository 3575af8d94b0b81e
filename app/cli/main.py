"""The `leapscope` command."""

import gc
import io
import signal
import sys
import threading
from contextlib import redirect_stderr, redirect_stdout

from app.cli.streams import guarded
from samplers.errors import InputError, LeapscopeError
from sim.formats.atomic import discard_drafts

_WINDOWED = "--windowed"  # a menu entry passes it first, since nobody reads its standard error
_LAST_LINES = 30
_NEW_OBJECTS = 50_000  # between collections; at 700, those during imports take 5% of start-up


def main(arguments: list[str] | None = None) -> None:
    """Exit with 2 for bad input, and with 1 for a run that cannot go on."""
    arguments = sys.argv[1:] if arguments is None else arguments
    gc.set_threshold(_NEW_OBJECTS)
    _end_tidily_on_signals()
    if arguments[:1] == [_WINDOWED]:
        _run_windowed(arguments[1:])
    elif sys.stderr is None:
        _run_windowed(arguments)
    else:
        with guarded(sys.stdout or io.StringIO()):
            _run(arguments)


def _run(arguments: list[str]) -> None:
    if any(each.startswith("--model") or each.endswith((".stan", ".py")) for each in arguments):
        from sim.models.trial import prepare

        prepare()
    try:
        if arguments:
            from app.cli.commands import run

            run(arguments)
        else:  # the window need not wait for a parser to load
            from app.window.launch import launch

            launch(None)
    except ImportError as error:
        if "PySide6" not in (error.path or ""):
            raise
        hint = "the README lists the system libraries that it needs"
        sys.exit(f"error: Qt cannot be loaded ({error}); {hint}. poster and sample need none.")
    except LeapscopeError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)


def _run_windowed(arguments: list[str]) -> None:
    """With no terminal, the reason for a failure goes in a dialog."""
    said = io.StringIO()
    try:
        with redirect_stderr(said), redirect_stdout(sys.stdout or io.StringIO()):
            _run(arguments)
    except SystemExit as ending:
        if ending.code and said.getvalue():
            from app.window.display import show_error

            show_error("\n".join(said.getvalue().splitlines()[-_LAST_LINES:]))
        raise


def _end_tidily_on_signals() -> None:
    def end(number: int, _frame: object) -> None:
        discard_drafts()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    if threading.current_thread() is threading.main_thread():
        for name in ("SIGTERM", "SIGHUP", "SIGBREAK"):
            number = getattr(signal, name, None)
            if number and signal.getsignal(number) == signal.SIG_DFL:  # nohup stays in force
                signal.signal(number, end)
