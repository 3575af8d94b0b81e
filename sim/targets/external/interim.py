"""The fields that a user's model adds to a target."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from samplers.core.records import Array
from sim.targets import target
from sim.targets.external.errors import ModelError
from sim.targets.external.source import Source


@dataclass(frozen=True, eq=False)
class Target(target.Target):
    source: Source | None = None
    gradient_notice: str = ""
    printed: Sequence[str] = ()
    constants_dropped: bool = False
    coordinates: tuple[range, ...] | None = None
    generated: int = 0
    bounds: Array | None = None
    find_fault: Callable[[Array, bool], ModelError | None] | None = None

    def rejection(self, point: Array) -> str:
        fault = self.find_fault(point, False) if self.find_fault else None
        return fault.cause if fault else ""
