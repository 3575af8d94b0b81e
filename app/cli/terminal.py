"""Tables go to standard output; progress and warnings go to standard error."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from rich import box
from rich.console import Console
from rich.markup import escape
from rich.progress import Progress
from rich.table import Table

from app.cli.streams import Exit, guarded
from samplers.errors import InputError


def _console() -> Console:
    return Console(markup=False, highlight=False, emoji=False, color_system=None)


def say(text: str) -> None:
    console = _console()
    console.print(Exit(sys.stdout).shown(text), soft_wrap=not console.is_terminal)


def warn(text: str, label: str = "warning") -> None:
    print(f"{label}: {text}", file=sys.stderr)


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]], labels: int = 1) -> None:
    """The first `labels` columns are aligned left. No figure is ever cut short to fit."""
    table, console = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False), _console()
    table.padding = 0, 1, 0, 0
    spelt = Exit(sys.stdout).shown  # before the widths are taken
    for column, title in enumerate(header):
        table.add_column(spelt(title), justify="left" if column < labels else "right")
    for row in rows:
        table.add_row(*map(spelt, row))
    console.width = 10_000
    console.print(table)


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """Yield a function that is told the share done."""
    with stages(title) as (tell, _):
        yield tell


@contextmanager
def stages(title: str) -> Iterator[tuple[Callable[[float], None], Callable[[str], None]]]:
    """Yield that, and a function that is told what is now being done. The bar shows only on a
    terminal. What a user's model prints meanwhile is kept out of the tables."""
    console = Console(file=Exit(sys.stderr).raw)
    bar = Progress(console=console, transient=True, disable=not console.is_terminal)
    with bar, guarded(sys.stderr):
        task = bar.add_task(title, total=None)
        yield (
            lambda share: bar.update(task, total=1.0, completed=share),
            lambda doing: bar.reset(task, description=escape(Exit(sys.stderr).shown(doing))),
        )


@contextmanager
def saving() -> Iterator[Callable[..., None]]:
    """Yield `save(write, path, ...)`, which does nothing if there is no path. A failure is raised
    only after the block, so that it costs neither the other files nor the printed result."""
    failures: list[str] = []

    def save(write: Callable[..., None], path: Path | None, *arguments: object) -> None:
        try:
            if path:
                write(path, *arguments)
        except InputError as error:
            failures.append(str(error))

    yield save
    if failures:
        raise InputError("; ".join(failures))
