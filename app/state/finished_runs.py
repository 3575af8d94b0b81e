"""The metrics table's memory: a row set for each finished run."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING

from app.state.jobs import Jobs
from app.state.metric_rows import Fold, Row, Rows
from sim.posterior import Posterior
from sim.progress import Progress

if TYPE_CHECKING:
    from sim.report import Report

LIVE_EXACT_LIMIT = 250_000  # draws; above it the window estimates from blocks, to save memory


def measure(posterior: Posterior, stop: int, progress: Progress) -> "Report":
    from sim.report import analyse

    return analyse(
        posterior, stop, exact_limit=LIVE_EXACT_LIMIT, progress=Progress(within=progress)
    )


def rows_later(posterior: Posterior, stop: int, number: int) -> Callable[[Progress], list[Row]]:
    return lambda progress: Rows(measure(posterior, stop, progress), number)


@dataclass(eq=False)
class _Entry:
    number: int
    rows: list[Row]
    pending: Callable[[Progress], list[Row]] | None = None  # holds the run until it is measured


class FinishedRuns:
    def __init__(self, jobs: Jobs) -> None:
        self._jobs, self._numbers = jobs, count(1)
        self._entries: list[_Entry] = []
        self.version = 0

    def next_number(self) -> int:
        return next(self._numbers)

    def folded(self, opened: Collection[Fold]) -> list[Row]:
        measured = (it.rows for it in reversed(self._entries) if isinstance(it.rows, Rows))
        return [row for rows in measured for row in rows.folded(opened)]

    @property
    def pending(self) -> list[int]:
        """The numbers of the finished runs that have no rows yet."""
        return [entry.number for entry in self._entries if entry.pending]

    def add(self, report: "Report") -> None:
        number = self.next_number()
        self._insert(_Entry(number, Rows(report, number)))

    def retire(self, posterior: Posterior, stop: int, number: int) -> None:
        """Measure a finished run, and then let go of its draws."""
        pending = rows_later(posterior, stop, number)
        entry = _Entry(number, [], pending)

        def done(rows: list[Row]) -> None:
            entry.rows, entry.pending = rows, None
            self.version += 1

        self._insert(entry)
        self._jobs.submit(f"retire {number}", pending, done)

    def clear(self) -> None:
        self._entries = []
        self.version += 1

    def snapshot(self) -> Callable[[Progress], list[Row]]:
        """Work for a job: every row, with those that are still being measured."""
        parts = [(entry.rows, entry.pending) for entry in self._entries]
        return lambda progress: [
            row for rows, later in parts for row in (later(progress) if later else rows)
        ]

    def _insert(self, entry: _Entry) -> None:
        self._entries = sorted([*self._entries, entry], key=lambda each: each.number)
        self.version += 1
