"""The studies by name. One is imported, with the engine, only when it is conducted."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from samplers.settings import Settings
from sim.spec import TargetSpec
from sim.studies.settings import AuditSize, ContestSize, DimensionSize, TuningSize
from sim.targets.registry import TARGETS

if TYPE_CHECKING:
    from sim.progress import Crew

Cells = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Findings:
    result: Any  # what the study's figure draws
    caption: str  # what was run
    header: Cells
    lines: list[Cells]
    labels: int  # how many columns, from the left, hold words
    notes: str  # how to read the table
    summary: str
    rows: list[dict[str, Any]]  # for CSV
    aside: tuple[int, ...] = ()  # the lines that are quotations, or out of the running


@dataclass(frozen=True)
class Study:
    conductor: str  # "module:function", which takes a target, a size and a crew
    size: type[Settings]
    only_target: str | None = None

    def conduct(self, target: TargetSpec, size: Settings, crew: "Crew") -> Findings:
        return resolve_name(f"{__package__}.{self.conductor}")(target, size, crew)


STUDIES = {
    "poster": Study("poster:conduct", Settings, "robot"),
    "compare": Study("compare:conduct", ContestSize),
    "audit": Study("audit:conduct", AuditSize),
    "sweep-tuning": Study("sweep:conduct_tuning", TuningSize),
    "sweep-dimension": Study("sweep:conduct_dimension", DimensionSize, "normal"),
}


@cache
def texts(name: str) -> dict[str, str]:
    """A study's title, question and notes."""
    return tomllib.loads(files("resources").joinpath("studies.toml").read_text("utf-8"))[name]


def target_label(target: TargetSpec) -> str:
    """The target's name, with each setting that is not its default."""
    defaults = TARGETS[target.target].defaults
    changed = [
        f"{name.replace('_', ' ')} {value if isinstance(value, str) else format(value, 'g')}"
        for name, value in target.target_options.items()
        if value != defaults[name]
    ]
    return target.formula or target.target + f" ({', '.join(changed)})" * bool(changed)


def contest_caption(target: TargetSpec, size: ContestSize) -> str:
    return f"{size.seeds} seeds of {size.evaluations:,} evaluations on {target_label(target)}"


def listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def sentence(text: str) -> str:
    return text[0].upper() + text[1:]
