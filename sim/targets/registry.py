"""The targets by name. A target is imported, and so compiled, only when a run needs it."""

from dataclasses import dataclass, field
from functools import lru_cache
from pkgutil import resolve_name
from typing import Any


@dataclass(frozen=True)
class Entry:
    title: str
    builder: str  # "module:function", which is called with the options below
    defaults: dict[str, Any] = field(default_factory=dict)  # the `TargetSpec` fields that apply
    dim: int | None = 2  # None if only building it can tell
    has_conditionals: bool = False  # whether it is built with a `precision`


_POSTERIOR = {"temperature": 5_000_000.0, "prior_variance": 1.2, "gradient": "exact"}
_ANY_DIM = {"dim": None}  # left unsaid in two dimensions, as version-1 scenes have it


class _Targets(dict[str, Entry]):
    """It lists those that a name alone can choose. "model" is looked up too, but needs its file."""

    def __missing__(self, name: str) -> Entry:
        if name != "model":
            raise KeyError(name)
        return Entry("Your model", "sim.models.load:build", {"model": None}, None)


TARGETS = _Targets(
    {
        "robot": Entry("Robot (the poster's)", "sim.targets.robots.robot:build", _POSTERIOR),
        "arm": Entry("Two-link arm", "sim.targets.robots.arm:build", _POSTERIOR),
        "normal": Entry(
            "Normal",
            "sim.targets.toys.normal:build",
            {"dim": 2, "envelope_sd": 1.2},
            has_conditionals=True,
        ),
        "correlated": Entry(
            "Correlated normal", "sim.targets.toys.correlated:build", has_conditionals=True
        ),
        "mixture": Entry("Mixture", "sim.targets.toys.mixture:build"),
        "mixture-far": Entry("Mixture, far apart", "sim.targets.toys.mixture:build_far"),
        "banana": Entry("Banana", "sim.targets.toys.banana:build"),
        "donut": Entry("Donut", "sim.targets.toys.donut:build"),
        "funnel": Entry("Funnel", "sim.targets.toys.funnel:build", _ANY_DIM),
        "funnel-noncentred": Entry(
            "Funnel, non-centred",
            "sim.targets.toys.funnel:build_noncentred",
            _ANY_DIM,
            has_conditionals=True,
        ),
        "eight-schools": Entry("Eight schools", "sim.targets.toys.schools:build", dim=10),
        "eight-schools-noncentred": Entry(
            "Eight schools, non-centred", "sim.targets.toys.schools:build_noncentred", dim=10
        ),
        "formula": Entry(
            "Your formula",
            "sim.targets.formula.target:build",
            {"formula": "-(x^2 + y^2)/2 + sin(3*x)"},
            None,
        ),
    }
)


@lru_cache(maxsize=32)
def build(name: str, **options: Any) -> Any:
    """The `Target` of that name. The first use of each compiles it."""
    return resolve_name(TARGETS[name].builder)(**options)
