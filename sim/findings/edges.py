"""Whether divergent paths ran off an edge of the support, and which edge, found by replaying them.

The other cause of a divergence is curvature, and the two have different cures.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from samplers.core.records import Array, Event
from samplers.formatting import listed
from samplers.interface import Model
from samplers.recording import Recording
from sim.posterior import Posterior

_CLIFF = 1000.0  # a fall in log density after which nothing is left
_NEAR = 100.0  # a lesser fall, within which a path is still among the mass
_HALVINGS = 48  # of the step, which leave it near a float's precision
_REPLAYED = 24  # divergences, over all chains; each takes a rerun from a checkpoint
_NUDGE = 1e-7  # of the step that crossed


class Edge(NamedTuple):
    """Where the density ends, in the sampled space."""

    parameters: tuple[str, ...]  # those that move a point across it
    at: float  # the bound, if there is one parameter; otherwise NaN
    side: int  # then 1 if the support lies above the bound, and −1 if below
    is_abrupt: bool  # the density does not fade toward it, so no step is small enough to turn back
    point: tuple[float, ...]  # on the edge, just inside
    step: float  # how far the step that crossed went in those parameters
    paths: int = 1  # of those examined, how many crossed it

    @property
    def bound(self) -> str:
        return f"{self.at:.15g}".replace("-", "−")

    def __str__(self) -> str:
        if len(self.parameters) == 1:
            return f"{self.parameters[0]} = {self.bound}"
        return f"a boundary in {listed(self.parameters)}"


class Edges(NamedTuple):
    examined: int = 0  # divergent transitions
    found: tuple[Edge, ...] = ()  # the most often crossed first

    @property
    def crossings(self) -> int:
        """The rest of those examined met curvature."""
        return sum(edge.paths for edge in self.found)


def replayed(posterior: Posterior, stop: int) -> Edges:
    """Each chain's first kept divergences stand for the rest."""
    if not (posterior.target and posterior.can_replay):
        return Edges()
    places, chains = posterior.divergent(stop), range(posterior.draws.chains)
    turns = (turn for c in chains for turn in enumerate(it for it in places if it[0] == c))
    recordings = (posterior.draws.replay(*place) for _, place in sorted(turns)[:_REPLAYED])
    return gather(crossed(posterior.target, each) for each in recordings)


def gather(crossings: Iterable[Edge | None]) -> Edges:
    """Join what `crossed` said of each of several transitions."""
    examined, found = 0, list[Edge]()
    for edge in crossings:
        examined += 1
        place = edge and next((n for n, each in enumerate(found) if _is_same(each, edge)), None)
        if place is not None:
            found[place] = found[place]._replace(paths=found[place].paths + 1)
        elif edge:
            found.append(edge)
    return Edges(examined, tuple(sorted(found, key=lambda edge: -edge.paths)))


def crossed(model: Model, recording: Recording) -> Edge | None:
    """The edge that a divergent transition's last step crossed, or None if it met curvature."""
    made = recording.of_kind(Event.LEAPFROG, Event.PROPOSE)["index"]
    if not len(made):
        return None
    last = int(made[-1])
    start, inside, outside = recording.path.position[[0, last - np.sign(last), last]]
    with np.errstate(all="ignore"):
        return edge_between(model, start, inside, outside) if np.isfinite(outside).all() else None


def edge_between(model: Model, start: Array, inside: Array, outside: Array) -> Edge | None:
    level, before, after = model.log_values(np.array([start, inside, outside]))
    floor = level - _CLIFF if np.isfinite(after) else -math.inf  # −1e300 often stands for −∞
    if not after <= floor < before:
        return None
    near, far = inside, outside
    for _ in range(_HALVINGS):
        middle = (near + far) / 2
        near, far = (middle, far) if model.log_values(middle) > floor else (near, middle)
    probes = near + np.outer([0.0, 1e-4, 0.5], inside - near)
    brink, close, halfway, beyond = model.log_values(np.array([*probes, far]))
    # A path that blows up also ends where the arithmetic overflows, but leaves the mass first.
    if halfway < level - _NEAR or brink - beyond < _CLIFF / 2:
        return None

    step = np.abs(outside - inside)
    nudges = np.maximum(_NUDGE * step, 8 * np.spacing(np.abs(near)))

    def crosses(parameter: int) -> bool:
        points = np.array([near, near])
        points[:, parameter] += [-nudges[parameter], nudges[parameter]]
        return bool(model.log_values(points).min() <= floor)

    which = np.flatnonzero([crosses(parameter) for parameter in range(len(near))])
    which = which if len(which) else np.flatnonzero(step)
    names, length = tuple(model.sampled_parameters[each] for each in which), step[which].max()
    at, side = math.nan, 0
    if len(which) == 1:
        at = round(float(near[which[0]]), 5 - math.floor(math.log10(length))) + 0.0
        side = 1 if outside[which[0]] < inside[which[0]] else -1
    return Edge(names, at, side, bool(brink > close - 1), tuple(near.tolist()), float(length))


def _is_same(one: Edge, other: Edge) -> bool:
    is_apart = abs(one.at - other.at) > 1e-4 * max(one.step, other.step)
    return (one.parameters, one.side) == (other.parameters, other.side) and not is_apart
