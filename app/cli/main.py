"""The `leapscope` command."""

import sys

from samplers.errors import InputError, LeapscopeError


def main(arguments: list[str] | None = None) -> None:
    """Exit with 2 for bad input, and with 1 for a run that cannot go on."""
    arguments = sys.argv[1:] if arguments is None else arguments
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
