"""The targets by name. A target is imported, and so compiled, only when a run needs it."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Entry:
    title: str
    builder: str  # "module:function", which is called with the options below
    defaults: dict[str, Any] = field(default_factory=dict)  # the `TargetSpec` fields that apply


_POSTERIOR = {"temperature": 5_000_000.0, "prior_variance": 1.2, "gradient": "exact"}

TARGETS = {
    "robot": Entry("Robot (the poster's)", "sim.robots.robot:build", _POSTERIOR),
    "arm": Entry("Two-link arm", "sim.robots.arm:build", _POSTERIOR),
    "normal": Entry("Normal", "sim.toys.normal:build", {"dim": 2, "envelope_sd": 1.2}),
    "correlated": Entry("Correlated normal", "sim.toys.correlated:build"),
    "mixture": Entry("Mixture", "sim.toys.mixture:build"),
    "banana": Entry("Banana", "sim.toys.banana:build"),
    "donut": Entry("Donut", "sim.toys.donut:build"),
    "funnel": Entry("Funnel", "sim.toys.funnel:build"),
    "funnel-noncentred": Entry("Funnel, non-centred", "sim.toys.funnel:build_noncentred"),
    "formula": Entry(
        "Your formula", "sim.formula.target:build", {"formula": "-(x^2 + y^2)/2 + sin(3*x)"}
    ),
}
