"""What a sampler is: its settings and description, and the stepper that runs one chain of it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from enum import Enum
from typing import Any, ClassVar, Protocol, Self

import numpy as np
from pydantic import model_validator

from samplers.core.envelope import Envelope
from samplers.core.learning import Learning
from samplers.core.records import NO_LIMIT, Array, Records, record
from samplers.recording import Recording, WhatIf
from samplers.settings import WARMUPS, Adapt, MetricKind, Settings, StepSize, Warmup, extras

NO_SCRIPT = np.zeros((0, 0))
EVERY_DRAW = {"log_density": "f8", "evaluations": "i4", "moved": "?"}


class Need(Enum):
    """What a sampler may need of a target besides its density, and the field that gives it."""

    GRADIENT = ("log_density", "a gradient")
    ENVELOPE = ("find_envelope", "an envelope that lies above the density everywhere")


class Family(Enum):
    """In the order that menus list them."""

    INDEPENDENT = "Independent draws"
    WALK = "Without gradients"
    GRADIENT = "With gradients"
    POPULATION = "Many points at once"
    OTHER = "Others"


class Model(Protocol):
    """A target, as samplers see it: in the space that is sampled."""

    @property
    def log_value(self) -> Any: ...  # a `LOG_VALUE` kernel
    @property
    def log_density(self) -> Any: ...  # a `LOG_DENSITY` kernel, if there is a gradient
    @property
    def params(self) -> Array: ...
    @property
    def sampled_parameters(self) -> tuple[str, ...]: ...
    @property
    def sampled_view(self) -> Array | None: ...
    @property
    def envelope(self) -> Envelope | None: ...
    @property
    def precision(self) -> Array | None: ...

    def log_values(self, points: Array) -> Array: ...
    def rejection(self, point: Array) -> str: ...


class Sampler(Settings):
    """A subclass describes one sampler, and its fields are that sampler's settings. Forms, flags,
    scene files and the race's pickers follow from it. It loads no Numba."""

    title: ClassVar[str]
    short_name: ClassVar[str]  # as it reads in a sentence
    family: ClassVar[Family] = Family.OTHER
    use: ClassVar[str] = ""  # when to choose it, in a line
    stepper: ClassVar[str]  # "module:class" of its `Stepper`
    story: ClassVar[str]  # and of its `Story`
    statistics: ClassVar[Mapping[str, str]]  # kept of each draw, besides `EVERY_DRAW`
    needs: ClassVar[frozenset[Need]] = frozenset()
    symbols: ClassVar[Mapping[str, str]] = {}  # of the settings that matter most
    # Warns of the kept draws at which a statistic is true: a topic, a problem that may quote
    # {count} and {total}, and a remedy.
    alerts: ClassVar[Mapping[str, tuple[str, str, str]]] = {}
    is_markov: ClassVar[bool] = True  # if not, a draw owes nothing to the last, or to a start

    @classmethod
    def defaults(cls) -> dict[str, Any]:
        return {name: field.default for name, field in cls.model_fields.items()}

    @classmethod
    def defaults_for(cls, is_model: bool, given: Mapping[str, Any]) -> dict[str, Any]:
        """The defaults on a user's model or on a built-in target, beside the values `given`."""
        return cls.defaults()

    @property
    def warmup_draws(self) -> int:
        return getattr(self, "warmup", 0)

    def walkers_in(self, dim: int) -> int:
        """The points of a chain. Each has a row of its own in every sweep, and `warmup_draws` and
        the draws that a user asks for count sweeps."""
        return 1

    def rows_for(self, draws: int, dim: int) -> int:
        """The rows that a chain keeps when that many draws are asked for."""
        return draws * self.walkers_in(dim)

    @property
    def adapts(self) -> bool:
        return bool(getattr(self, "adapt", False) and self.warmup_draws)

    @property
    def idle(self) -> set[str]:
        """The settings that have no effect, as the others stand."""
        return set()

    @property
    def in_use(self) -> dict[str, Any]:
        """The values that are in effect."""
        return self.model_dump(exclude=self.idle)

    @property
    def broken(self) -> dict[str, str]:
        """What each "break it" switch that is on does."""
        fields = type(self).model_fields
        effects = {name: extras(field).get("breaks") for name, field in fields.items()}
        return {name: text for name, text in effects.items() if text and getattr(self, name)}

    @property
    def label(self) -> str:
        """The tuning in a few words, such as "ε = 0.2, L = 20"."""
        return ", ".join([*self.label_parts(), *(f"BROKEN: {name}" for name in self.broken)])

    def label_parts(self) -> list[str]:
        return [f"{symbol} = {getattr(self, name):.3g}" for name, symbol in self.symbols.items()]


class Adaptive(Sampler):
    """A sampler whose warm-up can learn a step size and a metric."""

    auto_warmup: ClassVar[int] = 1000  # the default length with the `auto` metric
    guards_step: ClassVar[bool] = True  # `auto` cuts ε for stiff paths, unless they refine theirs
    fits_paths: ClassVar[bool] = False  # `auto` may fit its trees to a target that is near normal

    step_size: StepSize
    warmup: Warmup = 1000
    adapt: Adapt = False
    metric: MetricKind = "diagonal"

    @classmethod
    def defaults_for(cls, is_model: bool, given: Mapping[str, Any]) -> dict[str, Any]:
        defaults = cls.defaults()
        if is_model and Need.GRADIENT in cls.needs:
            defaults["metric"] = "auto"
        chosen = defaults | {name: value for name, value in given.items() if value is not None}
        if chosen["metric"] == "auto" and chosen["adapt"]:
            defaults["warmup"] = cls.auto_warmup
        if chosen["metric"] == "stan" and chosen["adapt"]:
            defaults["step_size"] = 1.0
        return defaults

    @model_validator(mode="after")
    def _has_what_its_metric_needs(self) -> Self:
        if self.metric in (*WARMUPS, "stan") and Need.GRADIENT not in self.needs:
            raise ValueError(
                f"metric: {self.metric} needs gradients, which {self.short_name} does not "
                "use; choose unit, diagonal or dense"
            )
        return self

    @property
    def metric_in_use(self) -> str:
        return self.metric if self.adapts else "unit"

    @property
    def idle(self) -> set[str]:
        idle = set() if self.adapts else {"metric", "target_acceptance"}
        return idle if self.metric_in_use == "auto" else idle | {"straighten"}

    @property
    def in_use(self) -> dict[str, Any]:
        return super().in_use | {"adapt": self.adapts, "metric": self.metric_in_use}

    def label_parts(self) -> list[str]:
        fixed = f"{self.symbols['step_size']} = {self.step_size:.3g}"
        return [f"adapted, {self.metric}" if self.adapts else fixed]


class Stepper(ABC):
    """One chain. How its work is cut into batches, or recorded, never changes its draws."""

    script = NO_SCRIPT  # if it has rows, each gives an iteration its D normals and its uniform
    unfinished: Any = 0  # evaluations made toward a draw that is not yet complete
    copy_bytes: Any = 0  # what a copy of it would hold
    may_leave_start = False  # nobody chose its start, so warm-up may look for a better one

    def __init__(self, tuning: Any, model: Model, start: Array, rng: np.random.Generator) -> None:
        self.tuning, self.model, self.rng, self.dim = tuning, model, rng, len(start)
        self.statistics = record(EVERY_DRAW, tuning.statistics)

    @property
    @abstractmethod
    def iteration(self) -> int:
        """The draws made so far, warm-up included."""

    @property
    @abstractmethod
    def evaluations(self) -> int:
        """Calls of the target so far."""

    @abstractmethod
    def fill(
        self,
        positions: Array,
        statistics: Records,
        seconds: float = math.inf,
        evaluations: int = NO_LIMIT,
    ) -> tuple[int, float]:
        """Draw into the arrays until they are full, `seconds` pass, the chain has made
        `evaluations` in all, or it fails. Return the rows filled and the time that they took."""

    @abstractmethod
    def record(self, what_if: WhatIf | None = None) -> Recording:
        """Make one transition with the recorder on, changed as `what_if` says."""

    @abstractmethod
    def copy(self) -> Self:
        """A checkpoint: a separate stepper that will make the same draws."""

    @abstractmethod
    def raise_if_failed(self) -> None: ...

    @property
    def learning(self) -> Learning | None:
        """With the `auto` or `low-rank` metric."""
        return None

    @property
    def learnt_scales(self) -> tuple[Array, Array]:
        """The iterations at which warm-up sets each coordinate's scale, and a row for each."""
        return np.zeros(0), np.zeros((0, self.dim))

    def room(self, count: int) -> tuple[Array, Records]:
        return np.empty((count, self.dim)), np.zeros(count, self.statistics)

    def draw(self, count: int) -> tuple[Array, Records, float]:
        """The next `count` positions, their statistics, and the time that they took."""
        positions, statistics = self.room(count)
        _, seconds = self.fill(positions, statistics)
        self.raise_if_failed()
        return positions, statistics, seconds
