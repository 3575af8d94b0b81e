"""Rollouts made ready to draw: one at a time, or many as a fan."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from samplers.core.records import Array
from sim.targets.robots.constants import STEPS

if TYPE_CHECKING:
    from sim.run import Run
    from sim.targets.robots.plant import Plant

FAN_SIZE, FAN_DRAWN = 400, 60  # rollouts that a fan measures, and that it shows
COARSE = np.r_[0:STEPS:4, STEPS - 1]  # the steps that are enough to draw a smooth curve
_BLOWN_UP = 1e9  # link lengths


class Motion:
    """One rollout. If it blows up, it stays at its last drawable step."""

    def __init__(self, plant: "Plant", gains: Array) -> None:
        rollout = plant.rollout(gains)
        drawable = np.logical_and.accumulate(
            (rollout.error < _BLOWN_UP * plant.link) & np.isfinite(rollout.reward)
        )
        steps = np.minimum(np.arange(STEPS), max(drawable.sum() - 1, 0))
        self.plant, self.gains = plant, rollout.gains
        self.tool, self.elbow = rollout.tool[steps], rollout.elbow[steps]
        self.force, self.error = rollout.force[steps], rollout.error[steps]
        self.reward = rollout.reward[steps]
        self.out_of_reach = plant.out_of_reach(self.tool)
        # The second link ends at the tool point, or as near to it as it can get.
        self.hand = self.tool / np.maximum(np.hypot(*self.tool.T) / (2 * plant.link), 1.0)[:, None]
        self.instability = ""
        if not drawable.all():
            self.instability = "the rollout blows up"
        elif rollout.unstable:
            self.instability = "a negative gain pushes away"


@dataclass(frozen=True, eq=False)
class Fan:
    """Curves are at the `COARSE` steps."""

    count: int
    paths: Array
    is_unstable: NDArray[np.bool_]  # for each of `paths`
    box: Array  # the low and high corners of where most paths stay
    errors: Array  # the lower and upper quartile at each step
    rewards: Array
    typical_error: float  # the median, over rollouts, of the mean over time
    unstable: float  # shares of the rollouts
    out_of_reach: float

    @classmethod
    def of(cls, plant: "Plant", gains: Array) -> "Fan":
        rollouts, far = plant.rollout(gains), _BLOWN_UP * plant.link
        paths = np.nan_to_num(rollouts.tool[:, COARSE], nan=far).clip(-far, far)
        errors, rewards = np.fmin(rollouts.error, far), np.fmax(rollouts.reward, -1e100)
        drawn = slice(None, None, -(-len(gains) // FAN_DRAWN))
        low, high = np.quantile(paths.min(axis=1), 0.2, 0), np.quantile(paths.max(axis=1), 0.8, 0)
        return cls(
            count=len(gains),
            paths=paths[drawn],
            is_unstable=rollouts.unstable[drawn],
            box=np.array([low, high]),
            errors=np.quantile(errors[:, COARSE], [0.25, 0.75], axis=0),
            rewards=np.quantile(rewards[:, COARSE], [0.25, 0.75], axis=0),
            typical_error=float(np.median(errors.mean(axis=1))),
            unstable=float(rollouts.unstable.mean()),
            out_of_reach=float(plant.out_of_reach(rollouts.tool).any(axis=1).mean()),
        )


def prior_fan(run: "Run", plant: "Plant") -> Fan:
    sd = np.sqrt(run.spec.prior_variance or 0.0)
    sizes = np.random.default_rng(0).normal(0, sd, (FAN_SIZE // 4, 1, 2))
    mirrored = sizes * [[1, 1], [1, -1], [-1, 1], [-1, -1]]  # so each sign gets its exact share
    return Fan.of(plant, mirrored.reshape(-1, 2))


def posterior_fan(run: "Run", plant: "Plant", kept: int) -> Fan:
    """From draws spread evenly over every chain's first `kept` after warm-up."""
    total = kept * run.chains
    places = np.linspace(0, total - 1, min(total, FAN_SIZE)).round().astype(int)
    gains = [
        run.positions(chain, run.warmup + draw, run.warmup + draw + 1)[0]
        for chain, draw in (divmod(place, kept) for place in places.tolist())
    ]
    return Fan.of(plant, np.array(gains))
