"""A sampler's tuning as a validated record. Forms, flags and scene files follow from its fields."""

from collections.abc import Collection, Mapping
from typing import Any, Literal, Self, get_args

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from samplers.errors import InputError
from samplers.registry import SAMPLERS

MAX_DENSE_DIM = 100


class Settings(BaseModel):
    """A frozen record in which `None` stands for a field that does not apply."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @field_validator("*", mode="before")
    @classmethod
    def _true_is_no_number(cls, value: Any, info: ValidationInfo) -> Any:
        if isinstance(value, bool):
            kind = cls.model_fields[str(info.field_name)].annotation
            if bool not in (kind, *get_args(kind)):
                raise ValueError("should not be true or false")
        return value

    @classmethod
    def of(cls, **values: Any) -> Self:
        """Validate `values`; the `InputError` names the field at fault."""
        try:
            return cls(**values)
        except ValidationError as error:
            raise InputError(explain(error)) from None


def explain(error: ValidationError) -> str:
    """The first of pydantic's complaints, as one line."""
    first = error.errors()[0]
    field = ".".join(str(part) for part in first["loc"])
    if first["type"] == "value_error":
        reason = str(first["ctx"]["error"])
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
    tidy = name.strip().lower().replace("_", "-")
    if tidy not in known:
        raise ValueError(f"unknown name {name!r:.60}; choose from {', '.join(known)}")
    return tidy


def fill_defaults(
    record: Settings, fields: Collection[str], defaults: Mapping[str, Any], owner: str
) -> None:
    """Give each of `fields` that applies its default, and refuse a value for any other."""
    for field in fields:
        if getattr(record, field) is None:
            record.__dict__[field] = defaults.get(field)
        elif field not in defaults:
            raise ValueError(f"{field} does not apply to {owner}; leave it out")


class Tuning(Settings):
    sampler: str = "nuts"
    step_size: float | None = Field(
        None,
        gt=0,
        le=1e6,
        title="Step size",
        description="The leapfrog step ε, or the proposal's σ for MH; adaptation starts from it.",
        json_schema_extra={"slider": [0.005, 5.0]},
    )
    steps: int | None = Field(
        None,
        ge=1,
        le=1000,
        title="Steps L",
        description="Leapfrog steps per draw; with adaptation, each draw takes from 1 to L.",
        json_schema_extra={"slider": [1, 100]},
    )
    max_depth: int | None = Field(
        None,
        ge=1,
        le=12,
        title="Max depth",
        description="The most doublings per draw; depth d allows 2ᵈ − 1 steps.",
        json_schema_extra={"slider": [1, 12]},
    )
    warmup: int | None = Field(
        None,
        ge=0,
        le=1_000_000,
        title="Warm-up",
        description="Iterations per chain that come first and are left out of every estimate.",
    )
    adapt: bool | None = Field(
        None, title="Adapt in warm-up", description="Learn the step size and metric in warm-up."
    )
    metric: Literal["unit", "diagonal", "dense"] | None = Field(
        None,
        title="Metric",
        description="What adaptation learns of the shape: nothing, scales, or correlations too.",
    )
    target_acceptance: float | None = Field(
        None,
        gt=0,
        lt=1,
        title="Target acceptance",
        description="The acceptance statistic that adaptation aims for; higher means finer steps.",
        json_schema_extra={"slider": [0.4, 0.99]},
    )
    envelope_scale: float | None = Field(
        None,
        ge=1e-6,
        le=1e6,
        title="Multiply M by",
        description="Scales the envelope's bound M; below 1 the envelope may be violated.",
        json_schema_extra={"slider": [0.05, 20.0]},
    )
    skip_metropolis: bool | None = Field(
        None,
        title="Break it: skip Metropolis test",
        description="Accept every proposal that has not diverged. The draws are then biased.",
    )
    euler: bool | None = Field(
        None,
        title="Break it: Euler's integrator",
        description="Use an integrator that is not reversible. The draws are then biased.",
    )

    @field_validator("sampler")
    @classmethod
    def _known_sampler(cls, name: str) -> str:
        return known_name(name, SAMPLERS)

    @model_validator(mode="after")
    def _fill_tuning(self) -> Self:
        fill_defaults(self, TUNING_FIELDS, SAMPLERS[self.sampler].defaults, self.sampler)
        return self

    @property
    def warmup_draws(self) -> int:
        return self.warmup or 0

    @property
    def adapts(self) -> bool:
        return bool(self.adapt and self.warmup)

    @property
    def metric_in_use(self) -> str | None:
        return self.metric and (self.metric if self.adapts else "unit")

    @property
    def broken(self) -> tuple[str, ...]:
        """The "break it" switches that are on."""
        return tuple(name for name in ("skip_metropolis", "euler") if getattr(self, name))


TUNING_FIELDS = tuple(name for name in Tuning.model_fields if name != "sampler")
