"""Work that the user asked for and may have to wait for: it has a title, progress and a cancel."""

from collections.abc import Callable
from dataclasses import dataclass, field
from time import perf_counter

from app.state.jobs import Jobs, Value
from samplers.errors import LeapscopeError
from sim.progress import Progress


@dataclass(eq=False)
class Task:
    title: str
    cancel: Callable[[], None]
    is_live: Callable[[], bool]
    progress: Progress = field(default_factory=Progress)
    began: float = field(default_factory=perf_counter)
    needs_window: bool = False  # it is lost if the window closes, and no job can finish it


class Tasks:
    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs
        self._tasks: dict[str, Task] = {}

    @property
    def newest(self) -> Task | None:
        self._tasks = {name: task for name, task in self._tasks.items() if task.is_live()}
        return max(self._tasks.values(), key=lambda task: task.began, default=None)

    @property
    def needing_window(self) -> list[Task]:
        return [task for task in self._tasks.values() if task.needs_window and task.is_live()]

    def cancel_newest(self) -> None:
        if task := self.newest:
            task.cancel()

    def add(self, name: str, task: Task) -> None:
        self._tasks[name] = task

    def start(
        self,
        name: str,
        title: str,
        work: Callable[[Progress], Value],
        done: Callable[[Value], None],
        failed: Callable[[LeapscopeError], None] | None = None,
        cancelled: Callable[[], None] = lambda: None,
    ) -> None:
        """Run `work` as the job of that name."""
        progress = self._jobs.submit(name, work, done, failed)

        def cancel() -> None:
            self._jobs.cancel(name)
            self._tasks.pop(name, None)
            cancelled()

        def is_live() -> bool:
            return self._jobs.busy(name) and not progress.cancelled

        self._tasks[name] = Task(title, cancel, is_live, progress)
