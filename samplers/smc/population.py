"""One population's way from g to f. It can pause between particles, which changes no draw."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from samplers.core.records import Array
from samplers.core.reference import Reference
from samplers.core.weights import kish, log_mean, relative, systematic
from samplers.errors import SamplingError
from samplers.interface import Model
from samplers.smc.kernel import walk

MOST_STAGES = 1000
_FEWEST_A_DIMENSION = 5  # particles with a density, from which to learn a covariance
_HALVINGS, _SMALLEST_STEP = 24, 1e-300


class Stage(NamedTuple):
    potentials: Array  # V of the particles that entered it
    step: float  # Δ
    beta: float  # these two are as it left them
    log_evidence: float
    parents: Any  # for each particle, the one that it is a copy of
    points: Array  # after the moves
    acceptance: float


class Population:
    def __init__(self, tuning: Any, model: Model, rng: np.random.Generator) -> None:
        self.model, self._rng, self.size = model, rng, tuning.particles
        self.reference = Reference.of(model, tuning.reference_sd)
        self.moves = tuning.moves or max(10, 5 * len(self.reference.sds))
        self.stages: list[Stage] = []
        self.evaluations, self.is_done, self._allowance = 0, False, 0
        self._work = self._evolve()

    def work(self, evaluations: int) -> None:
        """Go on for about that many evaluations."""
        self._allowance = evaluations
        self.is_done = next(self._work, True)

    def _evolve(self) -> Iterator[bool]:
        reference, rng, size, dim = self.reference, self._rng, self.size, len(self.reference.sds)
        self.first = points = reference.centre + reference.sds * rng.standard_normal((size, dim))
        log_f = np.empty(size)
        for some in self._shares(1):
            log_f[some] = self.model.log_values(points[some])
            yield False
        _check_support(log_f, dim)

        beta, log_evidence, scale, aim = 0.0, 0.0, 2.38 / math.sqrt(dim), 0.234 + 0.23 / dim
        while beta < 1:
            _check_progress(len(self.stages), beta)
            potentials = log_f - reference.log_heights(points)
            step = next_step(potentials, 1 - beta)
            beta = 1.0 if step == 1 - beta else beta + step
            log_evidence += log_mean(step * potentials)
            weights = relative(step * potentials)
            factor = scale * _spread(points, weights)

            parents = systematic(weights, rng.random(), size)
            points, log_f, accepted = points[parents], log_f[parents], 0
            log_value, params = self.model.log_value, self.model.params
            how = (beta, factor, self.moves, np.empty((2, dim)), rng)
            for some in self._shares(self.moves):
                accepted += walk(log_value, params, reference, points[some], log_f[some], *how)
                if some.stop < size or beta < 1:
                    yield False
            acceptance = accepted / (size * self.moves)
            scale *= math.exp(2 * (acceptance - aim))
            stage = Stage(potentials, step, beta, log_evidence, parents, points, acceptance)
            self.stages.append(stage)
        # Siblings lie side by side, so only in a random order is a part like the whole.
        self.log_f, self.order = log_f, rng.permutation(size)

    def _shares(self, cost: int) -> Iterator[slice]:
        """The particles, as many at a time as the allowance pays for."""
        start = 0
        while start < self.size:
            stop = min(start + max(self._allowance // cost, 1), self.size)
            self.evaluations += cost * (stop - start)
            yield slice(start, stop)
            start = stop


def next_step(potentials: Array, most: float) -> float:
    """The rise in β that leaves the weights worth half the particles that have a density."""
    finite = potentials[np.isfinite(potentials)]
    finite = finite - finite.max()

    def is_enough(step: float) -> bool:
        return kish(np.exp(step * finite)) >= len(finite) / 2

    high = low = most
    while not is_enough(low) and low > _SMALLEST_STEP:
        high, low = low, low / 8
    for _ in range(_HALVINGS * (low < high)):
        middle = (low + high) / 2
        low, high = (middle, high) if is_enough(middle) else (low, middle)
    return low


def _spread(points: Array, weights: Array) -> Array:
    """A lower triangular factor of the weighted covariance, even if that is singular."""
    shares = weights / weights.sum()
    offsets = (points - shares @ points) * np.sqrt(shares)[:, None]
    return np.ascontiguousarray(np.transpose(np.linalg.qr(offsets, "r")))


def _check_support(log_f: Array, dim: int) -> None:
    if (count := int(np.isfinite(log_f).sum())) < _FEWEST_A_DIMENSION * dim:
        raise SamplingError(
            f"SMC stopped: only {count:,} of {len(log_f):,} draws from the reference g have any "
            "density, which is too few to learn its shape from. Use more particles, or another "
            "reference sd."
        )


def _check_progress(stages: int, beta: float) -> None:
    if stages >= MOST_STAGES:
        raise SamplingError(
            f"SMC stopped: β was only {beta:.2g} after {stages:,} stages, so the target is "
            "improper or lies far outside the reference g. Raise the reference sd, or centre and "
            "scale the parameters."
        )
