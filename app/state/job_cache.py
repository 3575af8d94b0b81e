"""Values that panels ask for at every frame, and that jobs keep as fresh as time allows."""

from collections.abc import Callable
from dataclasses import dataclass
from time import perf_counter, thread_time
from typing import Any

from app.state.jobs import Jobs, Value
from sim.progress import Progress

_DUTY = 0.12  # the share of one core that all refreshing may take while a run plays
_SMALL_COST = 0.03  # seconds
_NOTHING = object()


@dataclass(eq=False)
class _Slot:
    scope: object
    version: object = _NOTHING
    value: Any = None
    cost: float = 0.0
    finished: float = 0.0


class JobCache:
    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs
        self._slots: dict[str, _Slot] = {}

    def get(
        self,
        name: str,
        scope: object,
        version: object,
        compute: Callable[[Progress, Any], Value],
        hurry: bool,
    ) -> Value | None:
        """The newest value for `scope`, which may be of an older `version`; None until the first.

        `compute` is given its progress and the previous value of this scope, to build on.
        """
        slot = self._slots.get(name)
        if slot is None or slot.scope != scope:
            slot = self._slots[name] = _Slot(scope)
        is_due = hurry or slot.value is None or self._rested(slot)
        is_refreshing = slot.version is not _NOTHING and self._jobs.busy(name)
        if slot.version == version or is_refreshing or not is_due:
            return slot.value
        slot.version, previous = version, slot.value

        def work(progress: Progress) -> tuple[Value, float]:
            began = thread_time()
            return compute(progress, previous), thread_time() - began

        def done(result: tuple[Value, float]) -> None:
            # A pass that is suddenly slow has paid for an import, which the next will not.
            slot.value, slot.cost = result[0], min(result[1], 3 * slot.cost + _SMALL_COST)
            slot.finished = perf_counter()

        self._jobs.submit(name, work, done)
        return slot.value

    def _rested(self, slot: _Slot) -> bool:
        sharing = sum(other.finished >= slot.finished - 1 for other in self._slots.values())
        return perf_counter() - slot.finished >= slot.cost * sharing / _DUTY
