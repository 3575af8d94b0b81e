"""The subcommands. Each imports Qt or Numba only once it runs."""

import difflib
import os
from contextlib import nullcontext
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import typer

from app.cli import diagnose, grade, sample, show, studies
from app.cli.arguments import as_typed
from app.cli.flags import Command
from samplers.errors import InputError
from sim.formats.atomic import discard_drafts
from sim.models.escape import signals_always_end

COMMANDS: dict[str, Command] = {
    "open": show.open_window,
    "poster": studies.poster,
    "sample": sample.sample,
    "diagnose": diagnose.diagnose,
    "grade": grade.grade,
    "compare": studies.compare,
    "audit": studies.audit,
    "sweep": studies.sweep,
    "render": show.render,
}


def _leapscope(
    show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Watch, step through, compare and debug MCMC samplers.

    With no command, leapscope opens the window, on any model, fit, lesson or scene that follows.
    """
    if show_version:
        print(f"Leapscope {version('leapscope')}")


def _with_command(arguments: list[str]) -> list[str]:
    if arguments and (arguments[0] in COMMANDS or arguments[0].startswith("-")):
        return arguments
    if arguments and not Path(arguments[0]).suffix and not os.path.lexists(arguments[0]):
        close = difflib.get_close_matches(arguments[0], COMMANDS, 1)
        hint = f"did you mean {close[0]}?" if close else f"the commands are {', '.join(COMMANDS)}"
        raise InputError(f"there is no command or scene file named {arguments[0]!r:.60}; {hint}")
    return ["open", *arguments]


def run(arguments: list[str]) -> None:
    cli = typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    cli.callback(invoke_without_command=True)(_leapscope)
    for name, command in COMMANDS.items():
        cli.command(name)(as_typed(command))
    arguments = _with_command(arguments)
    # The window may have a question to ask before it closes.
    with nullcontext() if arguments[0] == "open" else signals_always_end(discard_drafts):
        cli(arguments, prog_name="leapscope")
