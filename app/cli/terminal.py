"""Tables go to standard output; progress and warnings go to standard error."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich import box
from rich.console import Console
from rich.progress import Progress
from rich.table import Table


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
    for column, title in enumerate(header):
        table.add_column(title, justify="left" if column < labels else "right")
    for row in rows:
        table.add_row(*row)
    console.width = 10_000
    console.print(table)


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """Yield a function that is told the share done. The bar shows only on a terminal."""
    console = _console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(title, total=None)
        yield lambda share: bar.update(task, total=1.0, completed=share)
