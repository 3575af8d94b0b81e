"""What a lesson may measure about a run. A lesson names one of these, and never brings code."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from samplers.core.records import Array, Kind
from samplers.recording import Recording

if TYPE_CHECKING:
    from app.lessons.format import Check
    from sim.report import Report
    from sim.run import Run

Mask = NDArray[np.bool_]

_REPLAYS = 400  # the first chain's last transitions, for what only a recording shows


class Evidence:
    """The kept draws before iteration `stop`. The work may be cancelled `between` its pieces."""

    def __init__(self, run: "Run", stop: int, between: Callable[[], None] = lambda: None) -> None:
        self.run, self.stop, self._between = run, stop, between

    @cached_property
    def report(self) -> "Report":
        from sim.report import analyse

        return analyse(self.run, self.stop, between=self._between)

    def measure(self, check: "Check") -> float:
        """NaN if the quantity is undefined for this run."""
        self._between()
        with np.errstate(all="ignore"):
            return float(QUANTITIES[check.quantity].measure(self, check))

    def estimate(self, check: "Check") -> Any:
        return self.report.parameters[check.parameter].estimate

    def values(self, check: "Check") -> Array:
        return self.run.values(check.parameter, self.run.warmup, self.stop)

    def moved(self) -> Mask:
        return self.run.statistic("moved", self.run.warmup, self.stop)

    def over_paths(self, measure: Callable[[Recording], float]) -> float:
        first = max(self.run.warmup, self.stop - _REPLAYS)
        runner, values = self.run.tracks[0].runner_before(first), []
        for _ in range(first, self.stop):
            self._between()
            values.append(measure(runner.record()))
        return float(np.mean(values))


def _inside(values: Array, interval: Any) -> Mask:
    return (interval[0] <= values) & (values <= interval[1])


def _moves(values: Array, origin: Any, destination: Any) -> Any:
    return (_inside(values[:, :-1], origin) & _inside(values[:, 1:], destination)).sum()


def _flow_ratio(evidence: Evidence, check: "Check") -> float:
    values = evidence.values(check)
    return _moves(values, check.within, check.to) / _moves(values, check.to, check.within)


def _lag_one(values: Array) -> float:
    centred = values - values.mean()
    return (centred[:, 1:] * centred[:, :-1]).sum() / (centred**2).sum()


def _sd(values: Array) -> float:
    return float(values.std(ddof=1)) if values.size > 1 else math.nan


def _energy_changes(recording: Recording) -> Array:
    steps = recording.of_kind(Kind.LEAPFROG)["index"]
    return recording.path.energy[steps] - recording.path.energy[0]


def _from_newest_half(recording: Recording) -> float:
    merges = recording.of_kind(Kind.EXTEND)
    return bool(len(merges) and merges[-1]["outcome"])


class Quantity(NamedTuple):
    measure: Callable[[Evidence, "Check"], Any]
    is_share: bool = False
    needs: tuple[str, ...] = ()  # fields of the check
    setting: str = "sampler"  # a field of the run's spec, without which it does not apply


QUANTITIES = {
    "acceptance": Quantity(lambda e, _: e.report.acceptance, is_share=True),
    "repeats": Quantity(lambda e, _: 1 - e.moved().mean(), is_share=True, setting="step_size"),
    "evaluations-per-draw": Quantity(lambda e, _: e.report.evaluations / e.report.total_draws),
    "step-size": Quantity(lambda e, _: e.report.step_size, setting="step_size"),
    "divergences": Quantity(lambda e, _: e.report.divergences, setting="euler"),
    "tree-depth": Quantity(lambda e, _: e.report.mean_depth, setting="max_depth"),
    "mean": Quantity(lambda e, c: e.values(c).mean()),
    "sd": Quantity(lambda e, c: _sd(e.values(c))),
    "sd-without-repeats": Quantity(lambda e, c: _sd(e.values(c)[e.moved()]), setting="step_size"),
    "ess": Quantity(lambda e, c: e.estimate(c).ess),
    "iact": Quantity(lambda e, c: e.report.total_draws / e.estimate(c).ess),
    "ess-per-1000-evaluations": Quantity(
        lambda e, c: 1000 * e.estimate(c).ess / e.report.evaluations
    ),
    "r-hat": Quantity(lambda e, c: e.estimate(c).r_hat),
    "correlation": Quantity(lambda e, c: _lag_one(e.values(c))),
    "square-correlation": Quantity(lambda e, c: _lag_one(e.values(c) ** 2)),
    "share": Quantity(lambda e, c: _inside(e.values(c), c.within).mean(), True, ("within",)),
    "moves": Quantity(lambda e, c: _moves(e.values(c), c.within, c.to), needs=("within", "to")),
    "flow-ratio": Quantity(_flow_ratio, needs=("within", "to")),
    "energy-error": Quantity(
        lambda e, _: e.over_paths(lambda path: np.abs(_energy_changes(path)).max()), setting="euler"
    ),
    "energy-rises": Quantity(
        lambda e, _: e.over_paths(lambda path: _energy_changes(path)[-1] > 0), True, setting="euler"
    ),
    "from-an-end": Quantity(
        lambda e, _: e.over_paths(lambda path: path.chosen in path.extent), True, (), "max_depth"
    ),
    "from-newest-half": Quantity(
        lambda e, _: e.over_paths(_from_newest_half), True, setting="max_depth"
    ),
}
