"""One MALA transition, which is HMC's with one leapfrog step.

That step lands at y = x + ½ε²M⁻¹∇log π̃(x) + εM⁻¹p. The kinetic energies at its two ends are the
exponents of q(y | x) and q(x | y), so H₀ − H is the log of the whole Metropolis–Hastings ratio.
"""

import math
from typing import Any

from numpy.random import Generator

from samplers.core.batch import draw_noise, wants_more
from samplers.core.jit import inlined
from samplers.core.metropolis import decide
from samplers.core.recorder import note
from samplers.core.records import Array, Batch, ChainState, Density, Event, record
from samplers.dynamics.leapfrog import Path, leapfrog, new_path, start_path
from samplers.dynamics.warmup import DYNAMICS, HamiltonianStepper, keep_and_adapt, search_step_size
from samplers.errors import SamplingError
from samplers.mala.events import Langevin

STATE = record(DYNAMICS, skip_metropolis="?")


@inlined
def transition(
    density: Density, chain: ChainState, path: Path, batch: Batch, uniform: float
) -> tuple[bool, float]:
    start_path(chain, path, batch.noise)
    note(batch, Event.START, 0)
    note(batch, Langevin.DRIFT, 0)
    leapfrog(density, chain, path, 0, 1)
    note(batch, Event.PROPOSE, 1)

    log_ratio = path.energy[0] - path.energy[1]
    note(batch, Langevin.REVERSE, 1, (0, 1), log_ratio)
    if chain.state.skip_metropolis and not math.isfinite(log_ratio):
        chain.state.failed = True
    return decide(batch, 1, log_ratio, uniform, chain.state.skip_metropolis)


def advance(
    log_density: Any, params: Array, chain: ChainState, path: Path, batch: Batch, rng: Generator
) -> None:
    density = Density(params, log_density)
    while wants_more(chain, batch):
        search_step_size(density, chain, path, batch, rng)
        accepted, probability = transition(density, chain, path, batch, draw_noise(batch, rng))
        draw = keep_and_adapt(chain, path, batch, 1 if accepted else 0, probability)
        draw.accepted = accepted


class MalaStepper(HamiltonianStepper):
    advance = advance

    def new_chain(self) -> ChainState:
        return self.chain_with(STATE, skip_metropolis=self.tuning.skip_metropolis)

    def new_path(self) -> Path:
        return new_path(2, self.dim)

    def raise_if_failed(self) -> None:
        if self.chain.state.failed and self.tuning.skip_metropolis:
            raise SamplingError(
                f"ULA (biased) stopped at iteration {self.iteration:,}: it stepped to where the "
                "log density or its gradient is not finite, and has no test to turn it back. "
                "Lower the step size, or turn the Metropolis test on."
            )
        super().raise_if_failed()
