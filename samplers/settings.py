"""Settings as validated records, and the fields that several samplers share."""

from collections.abc import Callable, Collection, Mapping
from functools import cache, partial
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Self, Union, get_args, get_origin

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
)
from pydantic.fields import FieldInfo

from samplers import typed
from samplers.errors import InputError


class Settings(BaseModel):
    """A frozen record in which `None` stands for a field that does not apply."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @field_validator("*", mode="before")
    @classmethod
    def _as_typed(cls, value: Any, info: ValidationInfo) -> Any:
        read = _reader(cls, str(info.field_name))
        return value if value is None or read is None else read(value)

    @classmethod
    def of(cls, **values: Any) -> Self:
        """Validate `values`; the `InputError` names the field at fault."""
        try:
            return cls(**values)
        except ValidationError as error:
            raise InputError(explain(error)) from None


@cache
def _reader(record: type[Settings], name: str) -> Callable[[Any], Any] | None:
    """What reads a field that holds one number, or one of some words."""
    kind: Any = record.model_fields[name].annotation
    while get_origin(kind) in (Annotated, Union, UnionType):
        kind, *rest = get_args(kind)
        if any(isinstance(each, type) and each is not NoneType for each in rest):
            return None
    if get_origin(kind) is Literal and all(isinstance(each, str) for each in get_args(kind)):
        return partial(typed.word, known=get_args(kind))
    return typed.whole if kind is int else typed.real if kind is float else None


def explain(error: ValidationError) -> str:
    """The first of pydantic's complaints, as one line."""
    first = error.errors()[0]
    field = ".".join(str(part) for part in first["loc"])
    if first["type"] == "value_error":
        reason = str(first["ctx"]["error"])
        if field and reason.startswith((f"{first['loc'][-1]}:", f"{first['loc'][-1]},")):
            return field + reason.removeprefix(str(first["loc"][-1]))  # it names itself
    elif first["type"] == "extra_forbidden":
        reason = "there is no such field"
    elif first["type"] == "missing":
        reason = "this field is missing"
    else:
        wanted = first["msg"].removeprefix("Input ").partition(", unable")[0]
        reason = f"{wanted}, not {first['input']!r:.60}"
    return f"{field}: {reason}" if field else reason


def known_name(name: str, known: Collection[str]) -> str:
    """`name` as its registry spells it."""
    return typed.word(name, known)


def fill_defaults(
    record: Settings, fields: Collection[str], defaults: Mapping[str, Any], owner: str
) -> None:
    """Give each of `fields` that applies its default, and refuse a value for any other."""
    for field in fields:
        if getattr(record, field) is None:
            record.__dict__[field] = defaults.get(field)
        elif field not in defaults:
            raise ValueError(f"{field} does not apply to {owner}; leave it out")


def setting(title: str, description: str, **options: Any) -> Any:
    """A field. `slider` gives a slider's ends, and `breaks` says what a "break it" switch does."""
    extra: Any = {name: options.pop(name) for name in ("slider", "breaks") if name in options}
    return Field(title=title, description=description, json_schema_extra=extra, **options)


def extras(field: FieldInfo) -> dict[str, Any]:
    return field.json_schema_extra if isinstance(field.json_schema_extra, dict) else {}


# The metrics that have a `Warmup` of their own. They need gradients.
WARMUPS = dict.fromkeys(("low-rank", "auto"), "samplers.dynamics.auto.warmup:StagedWarmup")

_STEP = "The leapfrog step ε, or the proposal's σ for MH; adaptation starts from it."
_WARMUP = "Iterations per chain that come first and are left out of every estimate."
_METRIC = (
    "What adaptation learns of the shape: nothing, scales, every correlation, or the strongest. "
    "Auto finds a start, and chooses the shape and the step for itself. Stan starts and "
    "adapts as Stan does, and so fails where it would."
)
_SKIP = "Accept every proposal that has not diverged. The draws are then biased."

StepSize = Annotated[float, setting("Step size", _STEP, gt=0, le=1e6, slider=[0.005, 5.0])]
Warmup = Annotated[int, setting("Warm-up", _WARMUP, ge=0, le=1_000_000)]
Adapt = Annotated[bool, setting("Adapt in warm-up", "Learn the step size and metric in warm-up.")]
MetricKind = Annotated[
    Literal["unit", "diagonal", "dense", "low-rank", "auto", "stan"], setting("Metric", _METRIC)
]
_STRAIGHTEN = (
    "Let the auto metric learn a change of variables that takes out a hierarchy's funnels."
)
Straighten = Annotated[bool, setting("Straighten funnels", _STRAIGHTEN)]
SkipMetropolis = Annotated[
    bool, setting("Break it: skip Metropolis test", _SKIP, breaks="the Metropolis test is skipped")
]
