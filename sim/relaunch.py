"""New trajectories from one of a fit's draws.

A file holds no momenta, so the paths that made its draws cannot be replayed.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from samplers.core.records import Array, Metric
from samplers.core.stepper import KernelStepper
from samplers.errors import InputError
from samplers.formatting import figure
from samplers.recording import Recording, WhatIf
from sim.posterior import Posterior
from sim.progress import Progress
from sim.run import Run
from sim.spec import RunSpec

PATHS = 40  # from each draw
_SAMPLED_DRAWS = 200  # of a chain, to estimate its metric
_DEEPEST, _ACCEPTANCE, _TRIALS = 12, 0.8, 12


class Paths(Run):
    """NUTS from one draw, again and again: iteration k is the k-th new path, and none moves on."""

    def __init__(
        self, posterior: Posterior, chain: int, iteration: int, progress: Progress
    ) -> None:
        fit, target, self.place = posterior.draws, posterior.target, (chain, iteration)
        assert target is not None
        point = posterior.points([self.place])[0]
        if not np.isfinite([*point, target.log_values(point)]).all():
            raise InputError(
                "No path can start at that draw: the model rejects it. If the file rounded it "
                "across a constraint, have Stan write more figures, with sig_figs=18"
            )
        start = target.reported(point)[: target.declared]
        depth = min(int(fit.origin.settings.get("max_depth") or 10), _DEEPEST)
        tuning = {"sampler": "nuts", "adapt": False, "warmup": 0, "max_depth": depth}
        spec = RunSpec.of(model=target.source, chains=1, start=start.tolist(), **tuning)
        super().__init__(spec, target)
        stepper = self.each_chain[0].stepper
        assert isinstance(stepper, KernelStepper)
        self._stepper, self.limit = stepper, PATHS

        self.tuned = self._tune(posterior, chain)  # where the step size and the metric came from
        self.diverged: list[int] = []
        for path in range(PATHS):
            progress.tell(path / PATHS)
            if self.replay(0, path).draw["divergent"]:
                self.diverged.append(path)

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

    def _tune(self, posterior: Posterior, chain: int) -> str:
        """A step size suits only the metric that it was tuned with."""
        fit, stepper = posterior.draws, self._stepper
        points = posterior.sampled(chain, max(fit.length - _SAMPLED_DRAWS, fit.warmup), fit.length)
        points = points[np.isfinite(points).all(axis=1)]
        metric, step = posterior.metric(chain), fit.step_size(chain)
        is_theirs = metric is not None
        if metric is None:
            variances = points.var(axis=0) if len(points) else np.ones(self.target.dim)
            variances = np.where(variances > 0, variances, 1.0)[None]
            metric = Metric(variances, np.sqrt(variances))
        stepper.chain = stepper.chain._replace(metric=metric)
        stepper.chain.state.step_size = step or self._workable_step(points)
        size = f"step size, {figure(stepper.chain.state.step_size)}"
        if step and is_theirs:
            return f"the fit's own metric and {size}"
        whose = "the fit's own metric" if is_theirs else "a metric estimated from the draws"
        return f"{whose}, and " + (f"the fit's own {size}" if step else f"a {size}, found here")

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
