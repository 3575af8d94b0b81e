"""A fit beside its model, and new trajectories from one of its draws.

A file holds no momenta, so the paths that made its draws cannot be replayed.
"""

import copy
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from samplers.core.records import Array, Metric, Records
from samplers.core.stepper import KernelStepper
from samplers.errors import InputError
from samplers.formatting import figure
from samplers.recording import Recording, WhatIf
from sim.draws import Draws
from sim.formats.reading.fit import Fit
from sim.formats.reading.parts import listed
from sim.progress import Progress
from sim.run import Run
from sim.spec import RunSpec
from sim.targets.target import Target

PATHS = 40  # from each draw
_BLOCK = 256  # draws that are taken to the sampled space at once
_SAMPLED_DRAWS = 200  # of a chain, to estimate its metric or compare its densities
_DEEPEST, _ACCEPTANCE, _TRIALS = 12, 0.8, 12


class Mismatch(InputError):
    """The fit lacks some of the model's parameters."""


class Modelled(Draws):
    """A fit's draws under its model's parameters, in either space. What it lacks is NaN."""

    def __init__(self, fit: Fit, target: Target) -> None:
        places = {name: index for index, name in enumerate(fit.names)}
        if lacking := [name for name in target.parameters[: target.declared] if name not in places]:
            raise Mismatch(f"{fit.label} is not a fit of that model: it has no {listed(lacking)}")
        self.fit, self.target, self.names, self.declared = (
            fit,
            target,
            target.parameters,
            target.declared,
        )
        self.chains, self.warmup, self.statistics = fit.chains, fit.warmup, fit.statistics
        self.origin, self._length, self._is_sampled = fit.origin, fit.length, False
        self._columns = np.array([places.get(name, -1) for name in self.names])
        self._blocks: dict[tuple[int, int], Array] = {}

    @property
    def length(self) -> int:
        return self._length

    def space(self, sampled: bool) -> "Modelled":
        if not (sampled and self.target.transform):
            return self
        twin = copy.copy(self)
        twin.names, twin.declared = self.target.sampled_parameters, self.target.dim
        twin._is_sampled = True
        return twin

    def read(self, chain: int, start: int, stop: int, parameters: int | slice) -> Array:
        if not self._is_sampled:
            return self._reported(chain, start, stop, parameters)
        first = start // _BLOCK
        blocks = [self._block(chain, at) for at in range(first, math.ceil(stop / _BLOCK))]
        rows = np.vstack([np.zeros((0, self.target.dim)), *blocks])
        return rows[start - first * _BLOCK : stop - first * _BLOCK, parameters]

    def read_statistic(self, chain: int, start: int, stop: int, name: str) -> Records:
        return self.fit.read_statistic(chain, start, stop, name)

    def divergences(self, chain: int) -> Sequence[int]:
        return self.fit.divergences(chain)

    def latest(self, chain: int) -> Array:
        """Some of a chain's kept draws, in the sampled space."""
        start = max(self.length - _SAMPLED_DRAWS, self.warmup)
        return self.space(True).positions(chain, start, self.length)

    @property
    def disagrees(self) -> bool:
        """Whether Stan's `lp__` differs from the model's density by more than a constant."""
        if not (self.target.constants_dropped and _is_stans(self.fit)):
            return False
        points = self.latest(0)
        theirs = self.read_statistic(0, self.length - len(points), self.length, "log_density")
        gaps = self.target.log_values(points) - theirs
        gaps = gaps[np.isfinite(gaps)]
        rounding = 1e-5 * np.abs(theirs).max(initial=0)  # Stan may write only six figures
        return len(gaps) > 1 and bool(gaps.std() > 0.05 * theirs.std() + rounding)

    def _reported(self, chain: int, start: int, stop: int, parameters: int | slice) -> Array:
        columns = self._columns[parameters]
        if isinstance(parameters, slice):
            values = self.fit.read(chain, start, stop, slice(None))[:, columns]
        else:
            values = self.fit.read(chain, start, stop, int(columns))
        return np.where(columns < 0, np.nan, values)

    def _block(self, chain: int, at: int) -> Array:
        if (chain, at) not in self._blocks:
            span = at * _BLOCK, min((at + 1) * _BLOCK, self.length)
            with np.errstate(all="ignore"):
                rows = self._reported(chain, *span, slice(self.target.declared))
                self._blocks[chain, at] = self.target.sampled(rows)
        return self._blocks[chain, at]


class Paths(Run):
    """NUTS from one draw, again and again: iteration k is the k-th new path, and none moves on."""

    def __init__(self, draws: Modelled, chain: int, iteration: int, progress: Progress) -> None:
        fit, target, self.place = draws.fit, draws.target, (chain, iteration)
        start = draws.positions(chain, iteration, iteration + 1)[0, : target.declared]
        point = draws.space(True).positions(chain, iteration, iteration + 1)[0]
        if not np.isfinite([*point, target.log_values(point)]).all():
            raise InputError(
                "No path can start at that draw: the model rejects it. If the file rounded it "
                "across a constraint, have Stan write more figures, with sig_figs=18"
            )
        depth = min(int(fit.origin.settings.get("max_depth") or 10), _DEEPEST)
        tuning = {"sampler": "nuts", "adapt": False, "warmup": 0, "max_depth": depth}
        spec = RunSpec.of(model=target.source, chains=1, start=start.tolist(), **tuning)
        super().__init__(spec, target)
        stepper = self.each_chain[0].stepper
        assert isinstance(stepper, KernelStepper)
        self._stepper, self.limit = stepper, PATHS

        self.tuned = self._tune(draws, chain)  # where the step size and the metric came from
        self.diverged = []
        for path in range(PATHS):
            progress.tell(path / PATHS)
            self.diverged += [path] * bool(self.replay(0, path).draw["divergent"])

    @property
    def length(self) -> int:
        return PATHS

    def advance(self, *_: Any, **__: Any) -> None:
        """Each path is made when it is replayed."""

    def read(self, chain: int, start: int, stop: int, parameters: int | slice) -> Array:
        point = self.starts[0] if self._is_sampled else self.target.reported(self.starts[0])
        return np.tile(point, (stop - start, 1))[:, parameters]

    def divergences(self, chain: int) -> Sequence[int]:
        return self.diverged

    def replay(self, chain: int, iteration: int, what_if: WhatIf | None = None) -> Recording:
        return self._copy(iteration).record(what_if)

    def _copy(self, path: int) -> KernelStepper:
        stepper = self._stepper.copy()
        stepper.rng = np.random.Generator(np.random.SFC64([*self.place, path]))
        return stepper

    def _tune(self, draws: Modelled, chain: int) -> str:
        """A step size suits only the metric that it was tuned with."""
        fit, stepper, points = draws.fit, self._stepper, draws.latest(chain)
        points = points[np.isfinite(points).all(axis=1)]
        inverse, step = fit.inverse_metric(chain), fit.step_size(chain)
        is_theirs = (  # only a Stan program has its coordinates in Stan's order
            inverse is not None
            and inverse.shape[-1] == self.target.dim
            and self.target.constants_dropped
        )
        if inverse is None or not is_theirs:
            spread = points.var(axis=0) if len(points) else np.ones(self.target.dim)
            inverse = np.where(spread > 0, spread, 1.0)
        inverse = np.array(inverse, float, order="C", ndmin=2)
        try:
            factor = np.sqrt(inverse) if len(inverse) == 1 else np.linalg.cholesky(inverse)
        except np.linalg.LinAlgError:
            raise InputError(f"the metric in {fit.label} is not positive definite") from None
        stepper.chain = stepper.chain._replace(metric=Metric(inverse, factor.astype(float)))
        stepper.chain.state.step_size = step or self._workable_step(points)
        size = f"step size, {figure(stepper.chain.state.step_size)}"
        if step and is_theirs:
            return f"the fit's own metric and {size}"
        metric = "the fit's own metric" if is_theirs else "a metric estimated from the draws"
        return f"{metric}, and " + (f"the fit's own {size}" if step else f"a {size}, found here")

    def _workable_step(self, points: Array) -> float:
        points = points[np.isfinite(self.target.log_values(points))]
        points = points[:: len(points) // _TRIALS or 1] if len(points) else self.starts
        for step in 0.7 ** np.arange(40):
            accepted = []
            for trial, point in enumerate(points):
                stepper = self._copy(PATHS + trial)
                stepper.move_to(point)
                stepper.chain.state.step_size = step
                accepted.append(stepper.record().draw["acceptance"])
            if np.mean(accepted) >= _ACCEPTANCE:
                break
        return float(step)


def _is_stans(fit: Fit) -> bool:
    return "log_density" in fit.statistics and fit.inverse_metric(0) is not None
