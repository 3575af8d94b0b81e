"""The parameters that a model would have, once its author had made the changes so far."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from samplers.core.records import Array
from sim.findings.case import variable
from sim.findings.cures.carrier import Places
from sim.models.bounds import sampled_name

Limits = tuple[float, float]
FREE, POSITIVE = (-math.inf, math.inf), (0.0, math.inf)


@dataclass(frozen=True, eq=False)
class Space:
    """Each has a row for every sampled coordinate."""

    names: tuple[str, ...]  # as declared: `tau`, where `log tau` is sampled
    sampled: tuple[str, ...]
    limits: Array  # NaN for a computed bound, a simplex or the like
    taken: frozenset[str]  # names that a new variable cannot have

    @cached_property
    def variables(self) -> dict[str, Places]:
        found = defaultdict(list)
        for place, name in enumerate(self.names):
            found[variable(name)].append(place)
        return {name: np.array(places, np.intp) for name, places in found.items()}

    @cached_property
    def free(self) -> Places:
        return np.flatnonzero(np.isinf(self.limits).all(axis=1))

    @cached_property
    def plain(self) -> Places:
        """Those whose bounds, if they have any, are known numbers."""
        return np.flatnonzero(~np.isnan(self.limits).any(axis=1))

    def owners(self, places: Iterable[int]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(variable(self.names[at]) for at in places))

    def said(self, places: Iterable[int]) -> list[str]:
        """Whole variables by their names, and parts of others by their elements'."""
        chosen, words = dict.fromkeys(map(int, places)), list[str]()
        for name in self.owners(chosen):
            own = self.variables[name].tolist()
            is_whole = all(at in chosen for at in own)
            words += [name] if is_whole else [self.names[at] for at in own if at in chosen]
        return words

    def limits_of(self, places: Places) -> Limits | None:
        """If they are known, and alike."""
        low, high = self.limits[places[0]].tolist()
        return (low, high) if (self.limits[places] == (low, high)).all() else None

    def fresh(self, name: str, suffix: str) -> str:
        made = f"{name}_{suffix}"
        while made in self.taken:
            made += "2"
        return made

    def freed(self, places: Places, suffix: str) -> Self:
        """With new and unbounded parameters there."""
        names, made = list(self.names), {it: self.fresh(it, suffix) for it in self.owners(places)}
        for at in places:
            own = variable(names[at])
            names[at] = made[own] + names[at][len(own) :]
        renamed = replace(self, names=tuple(names), taken=self.taken | {*made.values()})
        return renamed.bounded(places, FREE)

    def bounded(self, places: Places, limits: Limits | Array) -> Self:
        table, sampled = self.limits.copy(), list(self.sampled)
        table[places] = limits
        for at in places:
            sampled[at] = sampled_name(self.names[at], *table[at])
        return replace(self, sampled=tuple(sampled), limits=table)

    def without(self, place: int) -> Self:
        names, sampled = (it[:place] + it[place + 1 :] for it in (self.names, self.sampled))
        return replace(self, names=names, sampled=sampled, limits=np.delete(self.limits, place, 0))
