"""The search for a place to start sampling, and for a first metric."""

from typing import NamedTuple

import numpy as np

from samplers.core.learning import Search
from samplers.core.records import Array
from samplers.dynamics.auto.climb import MOST_STEPS, climb, new_climb, restart
from samplers.interface import Model

_HOPELESS = 10.0  # plus D: how far below another a place must be, in log mass, to be given up
_MOST_RIVALS = 4
_TRAIL_NUMBERS = 50_000


class Start(NamedTuple):
    position: Array
    scales: Array
    elbo: float
    height: float  # the log density where the ELBO was taken
    trail: Array
    heights: Array
    has_ended: bool  # at a top, and not for lack of steps


@np.errstate(all="ignore")  # a log density may be near the largest float
def find_start(
    model: Model, given: Array, may_leave: bool, rng: np.random.Generator
) -> tuple[Start, Search]:
    """Climb from the chain's own start, so that chains in different basins stay apart and R-hat
    can tell. If it `may_leave`, climb from others too, and move only to one that holds vastly
    more mass: an optimum that holds none would otherwise trap the chain."""
    dim, spent, margin = len(given), 0, _HOPELESS + len(given)

    def climbed(origin: Array) -> Start:
        nonlocal spent
        made = new_climb(origin)
        steps, evaluations = climb(model.log_density, model.params, made, True, rng)
        spent += evaluations
        # Down a neck whose density has no bound the ELBO is nearly level, and a chain that starts
        # there may never leave. So take the first place that is not hopeless.
        best = chosen = int((made.elbo >= made.elbo.max() - margin).argmax())
        if made.elbo[best] == -np.inf:
            best = chosen = steps
            position, scales = made.position[steps], np.ones(dim)
        else:
            chosen = best if made.elbo[best] > -1e300 else steps
            position, scales = made.draw[chosen], np.sqrt(made.variance[chosen])
        trail, heights = made.position[: chosen + 1], made.log_density[: chosen + 1]
        judged = made.elbo[best], made.log_density[best]
        return Start(position, scales, *judged, trail, heights, steps < MOST_STEPS)

    own = climbed(given)
    view = model.sampled_view
    box = np.tile([-2.0, 2.0], (dim, 1)) if view is None else np.array(view, float, order="C")
    made, rivals, has_left = new_climb(given), 0, False
    for _ in range(_MOST_RIVALS if may_leave else 0):
        bar = own.height + margin
        found, climbs, evaluations = restart(model.log_density, model.params, made, box, bar, rng)
        rivals, spent = rivals + climbs, spent + evaluations
        if not found:
            break
        rival = climbed(made.position[0])
        lead = margin if own.has_ended else 0.0  # an unfinished climb has found no mode to keep
        if not (rival.height > bar and rival.elbo > own.elbo + lead):
            break
        own, has_left = rival, True
    every = 1 + own.trail.size // _TRAIL_NUMBERS
    trail = np.vstack([own.trail[::every], own.position])
    rise = float(own.heights[-1] - own.heights[0])
    return own, Search(trail, len(own.trail) - 1, rise, rivals, has_left, spent)
