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


def places_of(names: Sequence[str], wanted: Sequence[str]) -> list[int]:
    """Where a fit has each of a target's parameters. It must have them all."""
    places = {_plain(name): index for index, name in enumerate(names)}
    places |= {name: index for index, name in enumerate(names)}
    found = [places.get(name, places.get(_plain(name))) for name in wanted]
    if missing := [name for name, place in zip(wanted, found, strict=True) if place is None]:
        raise InputError(
            f"the fit does not match that target: it has no {listed(missing)}. Its parameters are "
            f"{listed(names)}"
        )
    return [place for place in found if place is not None]


def matched_truth(names: Sequence[str], target: "Target") -> Truth:
    """Any parameters that the fit has besides the target's go unjudged."""
    order, truth = places_of(names, target.parameters), target.truth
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
