"""The frozen settings of a run. Any change is a new spec, and so a new run."""

from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, create_model, field_validator, model_validator

from samplers import typed
from samplers.errors import InputError
from samplers.interface import Sampler
from samplers.registry import SAMPLERS, all_settings, own_sampler
from samplers.settings import Settings, extras, fill_defaults, known_name, setting
from sim.models.load import describe
from sim.models.source import Source
from sim.targets.registry import TARGETS, build

if TYPE_CHECKING:
    from sim.targets.target import Target  # it loads Numba

MAX_DRAWS = 20_000_000  # over all chains, warm-up included
MAX_NUMBERS = 150_000_000  # draws times dimensions
_FORMULA = "An unnormalised log density in x, or x and y."
_ENVELOPE = "The sd of the normal that rejection sampling proposes from."
_TEMPERATURE = "Divides the reward; the lower it is, the more the rollout matters."
_PRIOR = "The variance of each gain before any rollout is seen."
_GRADIENT = "Exact, or the poster's forward differences, which take three rollouts."
_MODEL = "Your own model: a Stan program or a Python file."
Seed = Annotated[int, setting("Seed", "The same seed gives the same draws.", ge=0, le=2**32 - 1)]


class TargetSpec(Settings):
    target: str = "robot"
    formula: str | None = setting("log density", _FORMULA, default=None)
    dim: int | None = setting(
        "Dimensions", "The number of parameters.", default=None, ge=2, le=1000, slider=[2, 1000]
    )
    envelope_sd: float | None = setting(
        "Envelope sd", _ENVELOPE, default=None, ge=0.1, le=100, slider=[0.5, 4.0]
    )
    temperature: float | None = setting(
        "Temperature", _TEMPERATURE, default=None, ge=1e3, le=1e12, slider=[1e4, 1e8]
    )
    prior_variance: float | None = setting(
        "Prior variance", _PRIOR, default=None, ge=1e-3, le=1e3, slider=[0.1, 100.0]
    )
    gradient: Literal["exact", "forward-difference"] | None = setting(
        "Gradient", _GRADIENT, default=None
    )
    model: Source | None = setting("Model", _MODEL, default=None)

    @classmethod
    def of(cls, **values: Any) -> Self:
        """`model` may also be a path, which is read with its `data` but not run."""
        model, data = values.get("model"), values.pop("data", None)
        if model is not None and not isinstance(model, dict):
            values["model"] = describe(model, data)
        elif data is not None:
            raise InputError("data: applies only to a model; give one, or leave the data out")
        spec = super().of(**values)
        if spec.formula is not None:
            from sim.targets.formula.parser import parse  # its grammar takes a moment to load

            parse(spec.formula)
        return spec

    @field_validator("target")
    @classmethod
    def _known_target(cls, name: str) -> str:
        return name if name == "model" else known_name(name, TARGETS)

    @model_validator(mode="before")
    @classmethod
    def _a_formula_or_model_is_a_target(cls, values: Any) -> Any:
        for name in ("formula", "model"):
            if isinstance(values, dict) and values.get(name) is not None:
                return {"target": name} | values
        return values

    @model_validator(mode="after")
    def _fill_target(self) -> Self:
        fill_defaults(self, _OPTIONS, TARGETS[self.target].defaults, self.target)
        if self.dim == 2 and TARGETS[self.target].defaults["dim"] is None:
            self.__dict__["dim"] = None
        if self.target == "model" and self.model is None:
            raise ValueError("model: give a Stan program or a Python file to sample")
        return self

    @property
    def target_name(self) -> str:
        """As the tables give it: a model goes by its file's name."""
        return self.model.name if self.model else self.target

    @property
    def target_options(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in TARGETS[self.target].defaults}

    @property
    def dimensions(self) -> int | None:
        """Of the sampled space, if that is known before the target is built."""
        return self.dim or TARGETS[self.target].dim

    def build_target(self) -> "Target":
        return build(self.target, **self.target_options)


_OPTIONS = tuple(name for name in TargetSpec.model_fields if name != "target")
TARGET_FIELDS = tuple(name for name in _OPTIONS if name != "model")  # each a column and a field
_TUNING = all_settings(SAMPLERS.values(), [*TargetSpec.model_fields, "chains", "seed", "start"])
_LEADING = {name for sampler in SAMPLERS.values() for name in sampler.symbols}
_TYPED = (name for name, field in _TUNING.items() if not extras(field).get("hidden"))
TUNING_FIELDS = tuple(sorted(_TYPED, key=lambda name: name not in _LEADING))  # flags and fields

if TYPE_CHECKING:

    class _Tunings(TargetSpec):
        sampler: str

        def __getattr__(self, name: str) -> Any: ...

else:  # every sampler's settings side by side, each None where it does not apply
    _Tunings = create_model(
        "_Tunings",
        __base__=TargetSpec,
        sampler=(str, "nuts"),
        **{name: (Annotated[it.annotation | None, it], None) for name, it in _TUNING.items()},
    )


class RunSpec(_Tunings):
    chains: int = setting(
        "Chains", "Independent chains, run on all cores.", default=4, ge=1, le=64, slider=[1, 64]
    )
    seed: Seed = 42
    start: tuple[Annotated[float, BeforeValidator(typed.real)], ...] | None = Field(
        None, title="Start", description="Where every chain starts; if empty, they are dispersed."
    )

    @classmethod
    def of(cls, **values: Any) -> Self:
        """`sampler` may also be a student's file or function, which is read but not run."""
        return super().of(**values | own_sampler(values.get("sampler")))

    @field_validator("sampler")
    @classmethod
    def _known_sampler(cls, name: str) -> str:
        return known_name(name, SAMPLERS)

    @model_validator(mode="after")
    def _fill_tuning(self) -> Self:
        fill_defaults(self, _TUNING, self.tuning_defaults, self.sampler)
        _ = self.tuning  # the sampler may refuse a combination
        return self

    @property
    def tuning_defaults(self) -> dict[str, Any]:
        given = self.__dict__ | {"has_conditionals": TARGETS[self.target].has_conditionals}
        return SAMPLERS[self.sampler].defaults_for(self.model is not None, given)

    @cached_property
    def tuning(self) -> Sampler:
        """The sampler, with its own settings."""
        kind = SAMPLERS[self.sampler]
        return kind.of(**{name: getattr(self, name) for name in kind.model_fields})

    @field_validator("start", mode="before")
    @classmethod
    def _typed_start(cls, start: Any) -> Any:
        return None if start is None else typed.listed(start) or None

    def draw_limit(self, numbers: int | None = None) -> int:
        """The most iterations that each chain may hold, warm-up included, if a draw holds that
        many `numbers`. By default it holds as few as this spec's target could."""
        return min(MAX_DRAWS, MAX_NUMBERS // (numbers or self.dimensions or 1)) // self.chains

    @property
    def sweep(self) -> int:
        """The rows that a draw fills, one for each walker. A model's size may yet raise it."""
        return self.tuning.walkers_in(self.dimensions or 1)

    def check_draws(self, draws: int, numbers: int | None = None, walkers: int = 0) -> None:
        """Refuse, before any work, too few or too many kept draws per chain."""
        walkers = walkers or self.sweep
        if draws < 1:
            raise InputError(f"draws: should be at least 1, not {draws}")
        if self.tuning.warmup_draws + draws > (limit := self.draw_limit(numbers) // walkers):
            unit = f"sweeps of {walkers:,} walkers" if walkers > 1 else "iterations"
            raise InputError(
                f"draws: a run holds at most {MAX_DRAWS:,} draws and {MAX_NUMBERS:,} numbers in "
                f"memory, which here is {limit:,} {unit} per chain, warm-up included"
            )

    def changed(self, **changes: Any) -> "RunSpec":
        """A spec with `changes`. A new sampler or target starts from its own defaults."""
        values = {name: getattr(self, name) for name in RunSpec.model_fields}
        for name in _FOLLOWING:
            if values[name] == self.tuning_defaults.get(name):
                values[name] = None
        if changes.get("model") is not None:
            changes = {"target": "model"} | changes
        if changes.get("sampler", self.sampler) != self.sampler:
            values |= dict.fromkeys(_TUNING)
        if changes.get("target", self.target) != self.target:
            values |= dict.fromkeys(_OPTIONS)
        if any(changes.get(name, values[name]) != values[name] for name in _RESHAPING):
            values["start"] = None
        return RunSpec.of(**(values | changes))


def choices_of(field: str) -> list[str]:
    """The words that a field allows; none if it is not a choice."""
    kinds = get_args(RunSpec.model_fields[field].annotation)
    return [choice for kind in kinds for choice in get_args(kind) if isinstance(choice, str)]


# Left at their defaults, these move when the defaults do.
_FOLLOWING = ("exact_conditionals", "metric", "warmup", "step_size")
_RESHAPING = ("target", "dim", "formula", "model")  # after these change, a start means nothing
