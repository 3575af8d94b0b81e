"""Tables go to standard output; progress and warnings go to standard error."""

import codecs
import io
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from typing import Any

from rich import box
from rich.console import Console
from rich.progress import Progress
from rich.table import Table

from samplers.errors import InputError
from samplers.typed import spelt_out


def spell_symbols_where_needed() -> None:
    """Output that is redirected on Windows is in a code page that has no − and no ε. Symbols are
    then spelt in ASCII, which every reader decodes alike."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and _is_narrow(stream.encoding):
            codecs.register_error(f"spell-{stream.encoding}", _speller(stream.encoding))
            stream.reconfigure(encoding="ascii", errors=f"spell-{stream.encoding}")
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def _is_narrow(encoding: str) -> bool:
    return not encoding.lower().startswith("utf")


def _speller(encoding: str) -> Callable[[Any], tuple[bytes, int]]:
    def spell(error: UnicodeEncodeError) -> tuple[bytes, int]:
        text = spelt_out(error.object[error.start : error.end])
        return text.encode(encoding, "backslashreplace"), error.end

    return spell


def _console(stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def say(text: str) -> None:
    console = _console()
    console.print(text, soft_wrap=not console.is_terminal)


def warn(text: str, label: str = "warning") -> None:
    _console(stderr=True).print(f"{label}: {text}", soft_wrap=True)


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]], labels: int = 1) -> None:
    """The first `labels` columns are aligned left. No figure is ever cut short to fit."""
    table, console = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False), _console()
    spelt = spelt_out if _is_narrow(console.encoding) else str  # before the widths are taken
    for column, title in enumerate(header):
        table.add_column(spelt(title), justify="left" if column < labels else "right")
    for row in rows:
        table.add_row(*map(spelt, row))
    console.width = 10_000
    console.print(table)


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """Yield a function that is told the share done. The bar shows only on a terminal. What a
    user's model prints meanwhile is kept out of the tables."""
    console = _console(stderr=True)
    bar = Progress(console=console, transient=True, disable=not console.is_terminal)
    with redirect_stdout(sys.stderr), bar:
        task = bar.add_task(title, total=None)
        yield lambda share: bar.update(task, total=1.0, completed=share)


@contextmanager
def saving() -> Iterator[Callable[..., None]]:
    """Yield `save(write, path, ...)`, which does nothing if there is no path. A failure is raised
    only after the block, so that it costs neither the other files nor the printed result."""
    failures: list[str] = []

    def save(write: Callable[..., None], path: Any, *arguments: Any) -> None:
        try:
            if path:
                write(path, *arguments)
        except InputError as error:
            failures.append(str(error))

    yield save
    if failures:
        raise InputError("; ".join(failures))
