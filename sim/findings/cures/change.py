"""A suspected fault with its cure, and a model that such changes can be made to."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol, Self, TypeVar

from samplers.core.records import Array
from sim.findings.cures.text.code import Unfit
from sim.findings.finding import Cause

if TYPE_CHECKING:
    from sim.findings.cures.survey import Survey
    from sim.models.source import Source
    from sim.targets.target import Target

SILENT = ("jacobian", "discontinuity")  # faults of a model, however well its chains mix
# Wild draws, or a program of a shape that a rewrite did not foresee, cost only that rewrite.
UNWORKABLE: tuple[type[Exception], ...] = (
    Unfit,
    ArithmeticError,
    LookupError,
    RuntimeError,
    ValueError,
)
_Found = TypeVar("_Found")


@dataclass(frozen=True)
class Change:
    cause: Cause
    title: str  # of the finding, if the cure works
    variables: tuple[str, ...]  # the most implicated first
    fault: str  # sentences on what is wrong
    action: str  # such as "non-centre theta"
    lines: tuple[int, ...] = ()  # at fault, in the text that is changed
    assumes: str = ""  # a clause, if it changes the model
    is_proven: bool = False  # the fault is known to be there, whether or not this cures it
    advice: str = ""  # more that is worth knowing, cured or not
    code: str = ""  # lines to write, where the source is not ours to rewrite


class Proposal(NamedTuple):
    change: Change
    make: Callable[[], "Version | None"]  # None if it cannot be written


class Group(NamedTuple):
    """Ways of curing one kind of fault."""

    proposals: list[Proposal]
    is_last_resort: bool = False  # it would help almost any model, so is tried late


class Version(Protocol):
    """A model as its author wrote it, or after some changes."""

    @property
    def source(self) -> "Source": ...

    @property
    def target(self) -> "Target": ...

    @property
    def text(self) -> str:
        """Which tells it from other versions, and in which a change's lines are counted."""

    def silent_faults(self, survey: Callable[[], "Survey | None"]) -> list[Proposal]:
        """Cures for the first fault that need not show in any draws, if it has one."""

    def proposals(self, survey: "Survey") -> Iterator[Group]:
        """If cures in two groups work, the earlier names the cause."""

    def difference(self, before: Self, points_before: Array, points: Array) -> str:
        """How its posterior differs from an earlier version's; empty if it does not."""


def gathered(suspected: Iterable[_Found]) -> list[_Found]:
    """What a suspect has found stands, if it then meets something that it cannot work with."""
    found = []
    try:
        for each in suspected:
            found.append(each)
    except UNWORKABLE:
        pass
    return found
