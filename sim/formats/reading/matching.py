"""A target's truth, laid over a fit's parameters by their names."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from samplers.errors import InputError
from sim.formats.reading.parts import listed
from sim.targets.truth import Modes, Truth

if TYPE_CHECKING:
    from sim.targets.target import Target  # it loads Numba


def matched_truth(names: Sequence[str], target: "Target") -> Truth:
    """The fit must have all the target's parameters. Any others that it has go unjudged."""
    wanted = target.parameters
    places = {_plain(name): index for index, name in enumerate(names)}
    places |= {name: index for index, name in enumerate(names)}
    found = [places.get(name, places.get(_plain(name))) for name in wanted]
    if missing := [name for name, place in zip(wanted, found, strict=True) if place is None]:
        raise InputError(
            f"the fit does not match that target: it has no {listed(missing)}. Its parameters are "
            f"{listed(names)}"
        )
    order, truth = [place for place in found if place is not None], target.truth
    marginals = {place: truth.of(index) for index, place in enumerate(order)}
    modes = truth.modes
    if (own := truth.modes) is not None:
        centres = np.full((len(own.centres), len(names)), np.nan)
        centres[:, order] = own.centres
        modes = Modes(own.weights, centres, lambda draws: own.membership(draws[..., order]))
    return Truth(tuple(map(marginals.get, range(len(names)))), truth.method, modes)


def _plain(name: str) -> str:
    """A Stan program calls `x3` `x[3]`."""
    return re.sub(r"\[(\d+)\]$", r"\1", name)
