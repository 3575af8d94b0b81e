"""The frozen settings of a run. Any change is a new spec, and so a new run."""

from typing import Any, Literal, Self, get_args

from pydantic import Field, field_validator, model_validator

from samplers.errors import InputError
from samplers.registry import SAMPLERS
from samplers.settings import TUNING_FIELDS, Settings, Tuning, fill_defaults, known_name
from sim.targets.registry import TARGETS, build

MAX_DRAWS = 20_000_000  # over all chains, warm-up included
MAX_NUMBERS = 150_000_000  # draws times dimensions


class TargetSpec(Settings):
    target: str = "robot"
    formula: str | None = Field(
        None, title="log density", description="An unnormalised log density in x and y."
    )
    dim: int | None = Field(
        None,
        ge=2,
        le=1000,
        title="Dimensions",
        description="The number of parameters.",
        json_schema_extra={"slider": [2, 1000]},
    )
    envelope_sd: float | None = Field(
        None,
        ge=0.1,
        le=100,
        title="Envelope sd",
        description="The sd of the normal that rejection sampling proposes from.",
        json_schema_extra={"slider": [0.5, 4.0]},
    )
    temperature: float | None = Field(
        None,
        ge=1e3,
        le=1e12,
        title="Temperature",
        description="Divides the reward; the lower it is, the more the rollout matters.",
        json_schema_extra={"slider": [1e4, 1e8]},
    )
    prior_variance: float | None = Field(
        None,
        ge=1e-3,
        le=1e3,
        title="Prior variance",
        description="The variance of each gain before any rollout is seen.",
        json_schema_extra={"slider": [0.1, 100.0]},
    )
    gradient: Literal["exact", "forward-difference"] | None = Field(
        None,
        title="Gradient",
        description="Exact, or the poster's forward differences, which take three rollouts.",
    )

    @field_validator("target")
    @classmethod
    def _known_target(cls, name: str) -> str:
        return known_name(name, TARGETS)

    @model_validator(mode="before")
    @classmethod
    def _a_formula_is_a_target(cls, values: Any) -> Any:
        has_formula = isinstance(values, dict) and values.get("formula") is not None
        return {"target": "formula"} | values if has_formula else values

    @model_validator(mode="after")
    def _fill_target(self) -> Self:
        fill_defaults(self, TARGET_FIELDS, TARGETS[self.target].defaults, self.target)
        return self

    @property
    def target_options(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in TARGETS[self.target].defaults}

    def build_target(self) -> Any:
        """The `Target` that these settings describe."""
        return build(self.target, **self.target_options)


TARGET_FIELDS = tuple(name for name in TargetSpec.model_fields if name != "target")


class RunSpec(Tuning, TargetSpec):
    chains: int = Field(
        4,
        ge=1,
        le=64,
        title="Chains",
        description="Independent chains, run on all cores.",
        json_schema_extra={"slider": [1, 64]},
    )
    seed: int = Field(
        42, ge=0, le=2**32 - 1, title="Seed", description="The same seed gives the same draws."
    )
    start: tuple[float, ...] | None = Field(
        None, title="Start", description="Where every chain starts; if empty, they are dispersed."
    )

    @field_validator("start", mode="before")
    @classmethod
    def _typed_start(cls, start: Any) -> Any:
        """Accept a start as it is typed: `0.5, -1`, `(0.5; −1)` or `0.5 -1`."""
        if not isinstance(start, str):
            return start
        if "," in start and ";" in start:
            raise ValueError("use a point for decimals and commas between numbers, as in 0.5,-1")
        return start.translate(str.maketrans("−,;()[]", "-      ")).split() or None

    @property
    def draw_limit(self) -> int:
        """The most iterations that each chain may hold, warm-up included."""
        return min(MAX_DRAWS, MAX_NUMBERS // (self.dim or 2)) // self.chains

    def check_draws(self, draws: int) -> None:
        """Refuse, before any work, too few or too many kept draws per chain."""
        if draws < 1:
            raise InputError(f"draws: should be at least 1, not {draws}")
        if self.warmup_draws + draws > self.draw_limit:
            raise InputError(
                f"draws: a run holds at most {MAX_DRAWS:,} draws and {MAX_NUMBERS:,} numbers, "
                f"which here is {self.draw_limit:,} iterations per chain, warm-up included"
            )

    def changed(self, **changes: Any) -> "RunSpec":
        """A spec with `changes`. A new sampler or target starts from its own defaults."""
        values = self.model_dump()
        if changes.get("sampler", self.sampler) != self.sampler:
            values |= dict.fromkeys(TUNING_FIELDS)
        if changes.get("target", self.target) != self.target:
            values |= dict.fromkeys(TARGET_FIELDS)
        if any(changes.get(name, values[name]) != values[name] for name in _RESHAPING):
            values["start"] = None
        return RunSpec.of(**(values | changes))

    @property
    def tuning_label(self) -> str:
        """The tuning in a few words, such as "ε = 0.2, L = 20"."""
        if self.envelope_scale is not None:
            return "envelope" + (f", M × {self.envelope_scale:g}" * (self.envelope_scale != 1))
        symbol = "ε" if SAMPLERS[self.sampler].uses_gradient else "σ"
        parts = [f"adapted, {self.metric}" if self.adapts else f"{symbol} = {self.step_size:.3g}"]
        if self.steps:
            parts.append(f"L {'≤' if self.adapts else '='} {self.steps}")
        if self.max_depth:
            parts.append(f"depth {self.max_depth}")
        return ", ".join([*parts, *(f"BROKEN: {name}" for name in self.broken)])


def choices_of(field: str) -> list[str]:
    """The words that a field allows; none if it is not a choice."""
    kinds = get_args(RunSpec.model_fields[field].annotation)
    return [choice for kind in kinds for choice in get_args(kind) if isinstance(choice, str)]


_RESHAPING = ("target", "dim", "formula")  # after a change to these, an old start means nothing
