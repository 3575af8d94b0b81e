"""Work that the user asked for and may have to wait for: it has a title, progress and a cancel."""

from collections.abc import Callable
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any

from app.state.jobs import Job, Jobs
from samplers.errors import LeapscopeError

Tell = Callable[[float], None]  # hears the share done, and raises `Cancelled` to end the work


@dataclass(eq=False)
class Task:
    title: str
    cancel: Callable[[], None]
    is_live: Callable[[], bool]
    share: float = 0.0
    began: float = field(default_factory=perf_counter)


class Tasks:
    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs
        self._tasks: dict[str, Task] = {}

    @property
    def newest(self) -> Task | None:
        self._tasks = {name: task for name, task in self._tasks.items() if task.is_live()}
        return max(self._tasks.values(), key=lambda task: task.began, default=None)

    def add(self, name: str, task: Task) -> None:
        self._tasks[name] = task

    def start(
        self,
        name: str,
        title: str,
        work: Callable[[Job, Tell], Any],
        done: Callable[[Any], None],
        failed: Callable[[LeapscopeError], None] | None = None,
        cancelled: Callable[[], None] = lambda: None,
    ) -> None:
        """Run `work` as the job of that name."""
        started: list[Job] = []

        def run(job: Job) -> Any:
            def tell(share: float) -> None:
                task.share = share
                job.check()

            started.append(job)
            return work(job, tell)

        def cancel() -> None:
            self._jobs.cancel(name)
            self._tasks.pop(name, None)
            cancelled()

        def is_live() -> bool:
            return self._jobs.busy(name) and not any(job.cancelled for job in started)

        task = self._tasks[name] = Task(title, cancel, is_live)
        self._jobs.submit(name, run, done, failed)
