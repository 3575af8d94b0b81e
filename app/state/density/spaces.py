"""Which sampled coordinate stands for which reported parameter. The two lists may differ."""

from collections import Counter
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sim.targets.target import Target


@lru_cache(maxsize=4)
def counterparts(target: "Target") -> tuple[int | None, ...]:
    """A coordinate for each declared parameter. The elements of a simplex or the like take their
    shared coordinates in turn, and those that are left over have none."""
    if target.coordinates is None:
        return tuple(range(min(target.dim, len(target.parameters))))
    taken: Counter[range] = Counter()
    found = []
    for span in target.coordinates:
        found.append(span[taken[span]] if taken[span] < len(span) else None)
        taken[span] += 1
    return tuple(found)


def coordinate_of(target: "Target", parameter: int) -> int | None:
    """A quantity that is worked out, such as theta[3], takes that of z[3], if there is one."""
    own = counterparts(target)
    if parameter < len(own):
        return own[parameter]
    return _by_subscript(target).get(target.parameters[parameter].partition("[")[2])


@lru_cache(maxsize=4)
def _by_subscript(target: "Target") -> dict[str, int | None]:
    both = zip(target.parameters, counterparts(target), strict=False)
    return {name.partition("[")[2]: at for name, at in reversed(list(both)) if "[" in name}


def parameter_of(target: "Target", coordinate: int) -> int:
    own = counterparts(target)
    return own.index(coordinate) if coordinate in own else 0


def sampled_indices(target: "Target", parameters: tuple[int, ...]) -> tuple[int, ...]:
    """Different coordinates, as many as there are. The first free one fills any gap."""
    found = [coordinate_of(target, index) for index in parameters]
    free = (at for at in range(target.dim) if at not in found)
    filled = (
        next(free, None) if at is None or at in found[:place] else at
        for place, at in enumerate(found)
    )
    return tuple(at for at in filled if at is not None)


def sampled_pair(target: "Target", pair: tuple[int, int]) -> tuple[int, int]:
    found = sampled_indices(target, tuple(dict.fromkeys(pair)))
    return found[0], found[-1]
