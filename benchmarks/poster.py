"""The time per sample against the poster's method: scalar Python, with forward differences."""

import math
import random
from collections.abc import Callable

from benchmarks.measure import medians, print_table, timed
from benchmarks.rollout import PLACES, SPEEDS
from samplers.registry import SAMPLERS
from sim.run import sample
from sim.spec import RunSpec
from sim.targets.registry import TARGETS
from sim.targets.robots.constants import DISCOUNT, DT
from sim.targets.robots.doubling import DAMPING, ERROR_COST, FORCE_COST, RATE_COST

Pair = list[float]

_SIGMA, _EPSILON = (SAMPLERS[name].defaults["step_size"] for name in ("mh", "hmc"))
_STEPS = SAMPLERS["hmc"].defaults["steps"]
_REFERENCE = [
    list(zip(*axis, strict=True)) for axis in zip(PLACES.tolist(), SPEEDS.tolist(), strict=True)
]
_POSTERIOR = TARGETS["robot"].defaults
_DIFFERENCE = 1e-6


def log_density(gains: Pair) -> float:
    total = 0.0
    for gain, damping, reference in zip(gains, DAMPING, _REFERENCE, strict=True):
        (place, speed), discount, cost = reference[0], 1.0, 0.0
        for wanted_place, wanted_speed in reference:
            error, rate = wanted_place - place, wanted_speed - speed
            force = gain * error + damping * rate
            cost += discount * (
                ERROR_COST * error * error + RATE_COST * rate * rate + FORCE_COST * force * force
            )
            speed += force * DT
            place += speed * DT
            discount *= DISCOUNT
        total -= cost / _POSTERIOR["temperature"] + gain * gain / (2 * _POSTERIOR["prior_variance"])
    return total


def value_and_gradient(gains: Pair) -> tuple[float, Pair]:
    x, y = gains
    value, nudged = log_density(gains), ([x + _DIFFERENCE, y], [x, y + _DIFFERENCE])
    return value, [(log_density(point) - value) / _DIFFERENCE for point in nudged]


def _moved(start: Pair, scale: float, direction: Pair) -> Pair:
    return [start[0] + scale * direction[0], start[1] + scale * direction[1]]


def scalar_mh(draws: int, rng: random.Random) -> None:
    gains = [0.1, 0.1]
    value = log_density(gains)
    for _ in range(draws):
        proposal = _moved(gains, _SIGMA, [rng.gauss(), rng.gauss()])
        proposed = log_density(proposal)
        if -rng.expovariate(1) < proposed - value:
            gains, value = proposal, proposed


def scalar_hmc(draws: int, rng: random.Random) -> None:
    state = [0.1, 0.1], *value_and_gradient([0.1, 0.1])
    for _ in range(draws):
        (gains, value, gradient), momentum = state, [rng.gauss(), rng.gauss()]
        energy = math.hypot(*momentum) ** 2 / 2 - value
        for _ in range(_STEPS):
            momentum = _moved(momentum, _EPSILON / 2, gradient)
            gains = _moved(gains, _EPSILON, momentum)
            value, gradient = value_and_gradient(gains)
            momentum = _moved(momentum, _EPSILON / 2, gradient)
        if -rng.expovariate(1) < energy - (math.hypot(*momentum) ** 2 / 2 - value):
            state = gains, value, gradient


def row(sampler: str, scalar: Callable[[int, random.Random], None], draws: int) -> list[str]:
    spec, many = RunSpec.of(sampler=sampler, chains=1, warmup=0), 200 * draws
    theirs, ours = medians(
        {
            "scalar": lambda seed: timed(scalar, draws, random.Random(seed))[1] / draws,
            "compiled": lambda seed: timed(sample, spec.changed(seed=seed), many)[1] / many,
        }
    ).values()
    name = f"`{spec.sampler}`, {spec.tuning.label}"
    return [name, f"{1e6 * theirs:,.0f}", f"{1e6 * ours:.2f}", f"{theirs / ours:,.0f}×"]


def main() -> None:
    print_table(
        "`robot`: time per sample against the poster's method",
        ["Sampler", "Scalar Python, µs", "Leapscope, µs", "Ratio"],
        [row("mh", scalar_mh, 1000), row("hmc", scalar_hmc, 30)],
    )
