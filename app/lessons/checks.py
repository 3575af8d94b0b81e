"""What a lesson may measure about a run. A lesson names one of these, and never brings code."""

import math
import re
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, NamedTuple, Self, SupportsFloat

import numpy as np
from numpy.typing import NDArray
from pydantic import AfterValidator, Field, model_validator

from app.scenes.format import Count
from app.state.view import Interval
from samplers.canvas import Range
from samplers.core.records import Array, Event
from samplers.dynamics.tree import Growth
from samplers.errors import InputError
from samplers.formatting import figure
from samplers.interface import EVERY_DRAW, Sampler
from samplers.recording import Recording
from samplers.settings import Settings, known_name
from sim.diagnostics.weighted import Weights
from sim.progress import Progress

if TYPE_CHECKING:
    from sim.diagnostics.estimate import Estimate
    from sim.report import Report
    from sim.run import Run

Mask = NDArray[np.bool_]

_REPLAYS = 400  # the first chain's last transitions, for what only a recording shows


class Played:
    """The kept draws before iteration `stop`."""

    def __init__(self, run: "Run", stop: int, progress: Progress) -> None:
        self.run, self.stop, self._progress = run, stop, progress

    @cached_property
    def report(self) -> "Report":
        from sim.report import analyse

        return analyse(self.run, self.stop, progress=self._progress)

    def measure(self, check: "Check") -> float:
        """NaN if the quantity is undefined for this run."""
        if check.parameter >= len(self.run.names):
            raise InputError(f"{check.label}: there is no parameter {check.parameter}")
        with np.errstate(all="ignore"):
            return float(QUANTITIES[check.quantity].measure(self, check))

    def estimate(self, check: "Check") -> "Estimate":
        return self.report.parameters[check.parameter].estimate

    def values(self, check: "Check") -> Array:
        if self.run.is_weighted:
            return self.run.resampled(self.stop)[self.run.names[check.parameter]]
        return self.run.values(check.parameter, self.run.warmup, self.stop)

    def moved(self) -> Mask:
        return self.run.statistic("moved", self.run.warmup, self.stop)

    def over_paths(self, measure: Callable[[Recording], float]) -> float:
        first = max(self.run.warmup, self.stop - _REPLAYS)
        stepper, values = self.run.each_chain[0].stepper_before(first), []
        for _ in range(first, self.stop):
            self._progress.check()
            values.append(measure(stepper.record()))
        return float(np.mean(values))


def _inside(values: Array, interval: Range | None) -> Mask:
    low, high = interval or (-math.inf, math.inf)
    return (low <= values) & (values <= high)


def _moves(values: Array, origin: Range | None, destination: Range | None) -> np.int64:
    return (_inside(values[:, :-1], origin) & _inside(values[:, 1:], destination)).sum()


def _flow_ratio(played: Played, check: "Check") -> float:
    values = played.values(check)
    return _moves(values, check.within, check.to) / _moves(values, check.to, check.within)


def _lag_one(values: Array) -> float:
    centred = values - values.mean()
    return (centred[:, 1:] * centred[:, :-1]).sum() / (centred**2).sum()


def _sd(values: Array) -> float:
    return float(values.std(ddof=1)) if values.size > 1 else math.nan


def _energy_changes(recording: Recording) -> Array:
    steps = recording.of_kind(Event.LEAPFROG)["index"]
    return recording.path.energy[steps] - recording.path.energy[0]


def _from_an_end(recording: Recording) -> float:
    return recording.chosen in recording.whole.extent


def _from_newest_half(recording: Recording) -> float:
    merges = recording.of_kind(Growth.EXTEND)
    return bool(len(merges) and merges[-1]["outcome"])


class Quantity(NamedTuple):
    measure: Callable[[Played, "Check"], SupportsFloat]
    is_share: bool = False
    needs: tuple[str, ...] = ()  # fields of the check
    statistic: str = "log_density"  # without which it does not apply

    def applies_to(self, sampler: Sampler) -> bool:
        return self.statistic in (*EVERY_DRAW, *sampler.statistics)


QUANTITIES = {
    "acceptance": Quantity(lambda e, _: e.report.acceptance, is_share=True),
    "repeats": Quantity(lambda e, _: 1 - e.moved().mean(), is_share=True, statistic="step_size"),
    "evaluations-per-draw": Quantity(lambda e, _: e.report.evaluations / e.report.total_draws),
    "step-size": Quantity(lambda e, _: e.report.step_size, statistic="step_size"),
    "divergences": Quantity(lambda e, _: e.report.divergences, statistic="divergent"),
    "tree-depth": Quantity(lambda e, _: e.report.mean_depth, statistic="tree_depth"),
    "mean": Quantity(lambda e, c: e.values(c).mean()),
    "sd": Quantity(lambda e, c: _sd(e.values(c))),
    "sd-without-repeats": Quantity(lambda e, c: _sd(e.values(c)[e.moved()]), statistic="step_size"),
    "ess": Quantity(lambda e, c: e.estimate(c).ess),
    "iact": Quantity(lambda e, c: e.report.total_draws / e.estimate(c).ess),
    "ess-per-1000-evaluations": Quantity(
        lambda e, c: 1000 * e.estimate(c).ess / e.report.evaluations
    ),
    "r-hat": Quantity(lambda e, c: e.estimate(c).r_hat),
    "pareto-k": Quantity(
        lambda e, _: Weights.of(e.run, e.stop).summary.pareto_k, statistic="log_weight"
    ),
    "log-evidence": Quantity(lambda e, _: e.report.log_evidence, statistic="log_evidence"),
    "round-trips": Quantity(lambda e, _: e.report.round_trips, statistic="round_trip"),
    "correlation": Quantity(lambda e, c: _lag_one(e.values(c))),
    "square-correlation": Quantity(lambda e, c: _lag_one(e.values(c) ** 2)),
    "share": Quantity(lambda e, c: _inside(e.values(c), c.within).mean(), True, ("within",)),
    "moves": Quantity(lambda e, c: _moves(e.values(c), c.within, c.to), needs=("within", "to")),
    "flow-ratio": Quantity(_flow_ratio, needs=("within", "to")),
    "energy-error": Quantity(
        lambda e, _: e.over_paths(lambda path: np.abs(_energy_changes(path)).max()),
        statistic="energy",
    ),
    "energy-rises": Quantity(
        lambda e, _: e.over_paths(lambda it: _energy_changes(it)[-1] > 0), True, statistic="energy"
    ),
    "from-an-end": Quantity(lambda e, _: e.over_paths(_from_an_end), True, statistic="tree_depth"),
    "from-newest-half": Quantity(
        lambda e, _: e.over_paths(_from_newest_half), True, statistic="tree_depth"
    ),
}


def reflow(text: str) -> str:
    """A blank line ends a paragraph; any other line break is a space."""
    if not text.strip():
        raise ValueError("should not be empty")
    return "\n".join(" ".join(part.split()) for part in re.split(r"\n\s*\n", text.strip()))


class Check(Settings):
    """One thing that a page's text asserts: a measured quantity lies in a range."""

    label: Annotated[str, Field(max_length=200), AfterValidator(reflow)]
    quantity: Annotated[str, AfterValidator(lambda name: known_name(name, QUANTITIES))]
    parameter: Count = 0
    within: Interval | None = None
    to: Interval | None = None
    least: float | None = None
    most: float | None = None

    @model_validator(mode="after")
    def _can_be_checked(self) -> Self:
        if self.least is None and self.most is None:
            raise ValueError("give least, most or both")
        if self.least is not None and self.most is not None and self.least > self.most:
            raise ValueError("least should not be above most")
        for name in ("within", "to"):
            is_needed = name in QUANTITIES[self.quantity].needs
            if is_needed == (getattr(self, name) is None):
                raise ValueError(f"{self.quantity} {'needs' if is_needed else 'takes no'} {name}")
        return self

    def holds(self, value: float) -> bool:
        """An undefined value fails every check."""
        return (self.least is None or value >= self.least) and (
            self.most is None or value <= self.most
        )

    def shown(self, value: float) -> str:
        if QUANTITIES[self.quantity].is_share:
            return figure(100 * value) + "%"
        if self.quantity in ("divergences", "moves", "round-trips"):
            return figure(int(value))
        return figure(value, 4 if self.quantity == "r-hat" else 3)

    @property
    def expected(self) -> str:
        scale, unit = (100, "%") if QUANTITIES[self.quantity].is_share else (1, "")
        least, most = (
            None if bound is None else f"{scale * bound:,g}{unit}".replace("-", "−")
            for bound in (self.least, self.most)
        )
        if least and most:
            return least if least == most else f"{least} to {most}"
        return f"at least {least}" if least else f"at most {most}"
