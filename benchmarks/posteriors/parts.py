"""What each part of `auto` earns: the same runs, with one part at a time switched off."""

import math
from collections.abc import Sequence
from contextlib import suppress
from itertools import product
from unittest.mock import patch

import numpy as np

from benchmarks.measure import print_table
from benchmarks.posteriors import ours
from benchmarks.posteriors.database import Problem
from benchmarks.posteriors.score import least_ess
from samplers.core.learning import Search
from samplers.core.records import Array
from samplers.dynamics.auto.start import Start, find_start
from samplers.dynamics.straightening.map import Scaling
from samplers.errors import SamplingError

_CHAINS, _LEAST_ESS, _MOST_DIVERGENCES = 2, 200, 5  # half of a healthy default run's


def _own_start(_model: object, given: Array, *_: object) -> tuple[Start, Search]:
    start = Start(given, np.ones(len(given)), 0.0, 0.0, given[None], np.zeros(1), True)
    return start, Search(start.trail, 0, 0.0, 0, False, 0)


# A name in `samplers.dynamics`, and the value that switches its part off.
_PARTS: dict[str, tuple[str, object]] = {
    "Nothing": ("auto.warmup.find_start", find_start),
    "The climb": ("auto.warmup.find_start", _own_start),
    "Other starts": ("auto.start._MOST_RIVALS", 0),
    "Short first paths": ("auto.warmup._FIRST_DEPTH", 12),
    "Fewer stages in few dimensions": ("auto.stages._SMALL_DIM", 0),
    "Forgetting old draws": ("auto.stages._FORGOTTEN", 0.0),
    "Directions": ("auto.stages._STRETCH_PER_ROOT_DIM", math.inf),
    "Dropping slight directions": ("auto.stages._STRETCH_PER_ROOT_DIM", 0.0),
    "Seeking few directions": ("auto.stages._FEWEST_SOUGHT", 100),
    "Extension for drift": ("auto.extension._drifts", lambda *_: False),
    "Extension for long paths": ("auto.extension._LONG_PATH", math.inf),
    "Cutting the step": ("auto.settling._DEEPEST_CUT", 1.0),
    "Sparing a safe step": ("auto.settling._SAFE", 0.0),
    "Quarter orbits": ("auto.settling._REACH", 0.0),
    "The map": ("auto.warmup._FIRST_MAP", math.inf),
    "Searching again": ("auto.mapping._AGAIN", math.inf),
    "Its locations": ("straightening.conditional.MOST_TERMS", 0),
    "Its nesting": ("straightening.conditional._MOST_CODED", 0),
    "Its second look at a parent": ("straightening.fitting.seen_again", lambda _, form, __: form),
    "Its noise scale": ("straightening.conditional.find_noise", lambda *_: Scaling()),
    "Its skew": ("straightening.fitting.skew_layer", lambda *_: None),
    "Its rotations": ("straightening.forms._ROTATED", ()),
    "Its correlated blocks": ("straightening.blocks._MOST_TRIED", 0),
}


def _figures(problem: Problem, seeds: Sequence[int]) -> Array:
    """Part × seed × (ESS per second, whether the run failed)."""
    spec, target = ours.load(problem, 0, _CHAINS)
    ours.timed(spec, target)  # whatever is done once for a model is charged to no part
    found = np.ones(
        (len(_PARTS), len(seeds), 2)
    )  # a run that stops has failed, at one draw a second
    for (row, (name, value)), (at, seed) in product(enumerate(_PARTS.values()), enumerate(seeds)):
        with patch(f"samplers.dynamics.{name}", value), suppress(SamplingError):
            fit = ours.timed(spec.changed(seed=seed), target)
            ess = np.fmax(least_ess(fit.draws), 1.0)
            has_failed = ess < _LEAST_ESS or fit.divergences > _MOST_DIVERGENCES
            found[row, at] = ess / fit.seconds, has_failed
    return found


def main(problems: Sequence[Problem], seeds: Sequence[int]) -> None:
    found = np.array([_figures(problem, seeds) for problem in problems])
    rates = np.log(found[..., 0]).mean(axis=2)
    gains, rows = np.exp(rates[:, :1] - rates), []
    for part, own, failed in zip(_PARTS, gains.T, found[..., 1].sum(axis=(0, 2)), strict=True):
        most = f"{own.max():.2f} on `{problems[own.argmax()].model}`"
        rows.append([part, f"{np.exp(np.log(own).mean()):.2f}", most, f"{failed:.0f}"])
    runs = len(problems) * len(seeds)
    header = ["Switched off", "It earns", "At most", f"Runs that then fail, of {runs}"]
    note = f"A run fails with an ESS under {_LEAST_ESS} or over {_MOST_DIVERGENCES} divergences."
    print_table("The parts of `auto`", header, rows, note)
