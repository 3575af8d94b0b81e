"""The map that `auto` learns, for a target: fitting it, telling it, and sampling through it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from samplers.core.records import Array, Density
from samplers.dynamics.straightening import kernels
from samplers.dynamics.straightening.fitting import fit_map
from samplers.dynamics.straightening.map import Hierarchy, Straightening
from samplers.dynamics.straightening.probes import Prober
from sim.targets.target import PointFunction, Target, Transform

_WEAK, _STRONG = 0.25, 0.75  # the data's share of the precision, beyond which one form suits
_MOST_NAMED = 3


class Effects(NamedTuple):
    """One array of a hierarchy, in the names of the sampled coordinates, such as "log tau"."""

    members: tuple[str, ...]
    scale: str
    locations: tuple[str, ...]  # or, if it is non-centred, what its members trade off against
    is_centred: bool  # as the model has it
    centredness: Array  # for each member, from 0 (non-centre it) to 1 (centre it)
    is_noise: bool  # whether the scale is the data's, and no prior's

    @classmethod
    def of(cls, found: Hierarchy, names: Sequence[str]) -> "Effects":
        members, locations = (
            tuple(names[at] for at in it) for it in (found.members, found.locations)
        )
        return cls(members, names[found.scale], locations, *found[3:])

    @property
    def words(self) -> str:
        first, last, share = self.members[0], self.members[-1], float(self.centredness.mean())
        span = first if first == last else f"{first} to {last}"
        if self.is_noise:
            return f"{self.scale} sets how tightly the data hold {span}."
        text = f"{self.scale} sets the spread of {span}"
        if self.is_centred and self.locations:
            arrays = [*dict.fromkeys(name.partition("[")[0] for name in self.locations)]
            shown = self.locations if len(self.locations) <= _MOST_NAMED else arrays[:_MOST_NAMED]
            text += f" about {', '.join(shown)}"
        form = (
            "non-centred" if share < _WEAK else "centred" if share > _STRONG else "partly centred"
        )
        return f"{text}; the data give {share:.0%} of the precision, so sampling is {form}."


def fit_straightening(target: Target, points: Array) -> Straightening | None:
    """From a few dozen rows of the sampled space, which need not have mixed, and some hundreds of
    the target's gradients near them. Only effects are changed. None if no array has a scale."""
    assert target.log_density
    density = Density(target.params, target.log_density)
    return fit_map(Prober(), density, target.sampled_parameters, points, skews=False)


def effects_in(target: Target, straightening: Straightening) -> list[Effects]:
    return [Effects.of(each, target.sampled_parameters) for each in straightening.hierarchies]


def straightened_names(target: Target, straightening: Straightening) -> tuple[str, ...]:
    names, changed = target.sampled_parameters, straightening.changed
    return tuple(f"straightened {it}" if at in changed else it for at, it in enumerate(names))


def straightened(target: Target, straightening: Straightening) -> Target:
    """The same posterior and the same reported values, sampled in the map's coordinates."""
    assert target.log_density
    density = straightening.density(Density(target.params, target.log_density))
    seeded = target.transform and target.transform.seeded

    def after_map(report: PointFunction) -> PointFunction:
        return lambda points: report(straightening.to_model(points))

    transform = Transform(
        to_reported=after_map(target.reported),
        to_sampled=lambda values: straightening.to_straight(target.sampled(values)),
        sampled_parameters=straightened_names(target, straightening),
        seeded=(lambda seed: after_map(seeded(seed))) if seeded else None,
    )
    return replace(
        target,
        log_value=kernels.log_value,
        log_density=density.function,
        params=density.params,
        transform=transform,
        find_fault=lambda at, line: target.find_fault(straightening.to_model(np.array(at)), line),
        constants_dropped=True,
        vectorised=None,
        find_envelope=None,
        log_prior=None,
        prior_sd=None,
        log_marginal=None,
    )
