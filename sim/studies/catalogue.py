"""The studies by name, and the words that they share. One loads Numba only when it is conducted."""

import tomllib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple

from samplers.settings import Settings
from sim.progress import Progress
from sim.spec import TARGET_FIELDS, RunSpec, TargetSpec
from sim.studies.settings import AuditSize, ContestSize, DimensionSize, TuningSize
from sim.targets.registry import TARGETS

if TYPE_CHECKING:
    from sim.report import Report

Cells = tuple[str, ...]
Row = dict[str, Any]


class Outcome(NamedTuple):
    result: Any  # what the study's figure draws
    caption: str  # what was run
    header: Cells
    lines: list[Cells]
    labels: int  # how many columns, from the left, hold words
    summary: str
    rows: list[Row]  # for CSV
    aside: tuple[int, ...] = ()  # the lines that are quotations, or out of the running
    notes: str = ""  # how to read the table; the catalogue puts the study's own in front
    reports: Sequence["Report"] = ()  # of runs that belong in the main metrics table


class Study(NamedTuple):
    module: str  # here and, for its figure, in `app.studies.figures`
    size: type[Settings]
    only_target: str | None = None
    picks: bool = False  # whether the user chooses its contestants


STUDIES = {
    "poster": Study("poster", Settings, "robot"),
    "compare": Study("compare", ContestSize, picks=True),
    "audit": Study("audit", AuditSize),
    "sweep-tuning": Study("tuning", TuningSize),
    "sweep-dimension": Study("dimension", DimensionSize, "normal"),
}


def conduct(
    name: str, target: TargetSpec, size: Settings, progress: Progress, **own: Any
) -> Outcome:
    """A study that `picks` its contestants may be given their `tunings`."""
    study = resolve_name(f"{__package__}.{STUDIES[name].module}:conduct")
    outcome = study(target, size, progress, **own)
    return outcome._replace(notes=f"{texts(name)['notes']} {outcome.notes}".strip())


@cache
def texts(name: str) -> dict[str, str]:
    """A study's title, question and notes."""
    return tomllib.loads(files("resources").joinpath("studies.toml").read_text("utf-8"))[name]


def target_label(target: TargetSpec) -> str:
    """The target's name, with each setting that is not its default."""
    if target.model:
        return target.model.name
    defaults = TARGETS[target.target].defaults
    changed = [
        f"{name.replace('_', ' ')} {value if isinstance(value, str) else format(value, 'g')}"
        for name, value in target.target_options.items()
        if value != defaults[name]
    ]
    return target.formula or (
        f"{target.target} ({', '.join(changed)})" if changed else target.target
    )


def target_columns(spec: TargetSpec) -> Row:
    return {"target": spec.target_name} | {name: getattr(spec, name) for name in TARGET_FIELDS}


def contestant_name(spec: RunSpec) -> str:
    return f"adapted {spec.tuning.short_name}" if spec.tuning.adapts else spec.tuning.short_name


def contest_caption(target: TargetSpec, size: ContestSize) -> str:
    return f"{size.seeds} seeds of {size.evaluations:,} evaluations on {target_label(target)}"
