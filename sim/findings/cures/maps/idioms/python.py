"""Lines for a Python model. They go at its end, and wrap the log density that it has by then, so
they are right however that is written."""

import json
import re
import textwrap
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from samplers.core.records import Array
from samplers.formatting import listed
from sim.findings.cures.carrier import Places
from sim.findings.cures.maps.idioms.idiom import (
    Formulas,
    Idiom,
    New,
    Written,
    bound_pair,
    index,
    number,
    summed,
    total,
)
from sim.findings.cures.maps.kinds import Hold
from sim.findings.cures.maps.space import FREE, Space
from sim.findings.cures.text.code import Unfit
from sim.targets.target import Target

_MOST_NAMED = 12  # in a list that is written out
_WIDTH = 92
_IN_FILE, _IN_MEMORY = "At the end of the file", "For the arguments of leapscope.model"


@dataclass(frozen=True, eq=False)
class PythonIdiom(Idiom):
    MATH = "np"

    place: str  # where the lines go
    has_gradient: bool
    is_numbered: bool  # its `parameters` may be only how many there are

    @classmethod
    def of(cls, target: Target) -> Self:
        assert target.bounds is not None
        names = target.parameters
        taken = frozenset(name.partition("[")[0] for name in names)
        space = Space(names, target.sampled_parameters, target.bounds, taken)
        is_numbered = names == tuple(f"x[{at + 1}]" for at in range(len(names)))
        return cls(
            space,
            _IN_MEMORY if target.source and target.source.held else _IN_FILE,
            not target.gradient_notice,
            is_numbered,
        )

    def old(self, places: Places) -> str:
        return f"z[{index(places)}]"

    def _derived(self, places: Places, suffix: str, make: Callable[[New], Formulas]) -> Written:
        values, jacobian, setup = make(self.old)
        body, terms = [*setup, "x = z.copy()"], list(jacobian)
        for own, value in values:
            limits, left = self._limits(own), f"x[{index(own)}]"
            if (code := self._constrained(value, limits)) != self.old(own):
                body.append(f"{left} = {code}  # {listed(self.space.said(own))}")
            terms += [summed(each, own) for each in self._log_gaps(left, limits)]
        space = self.space.freed(places, suffix)
        renamed = [f"parameters[{index(it)}] = {_names(space, it)}" for it in _runs(places)]
        return self._wrapped([*body, f"return {total(['before(x)', *terms])}"], renamed, space)

    def _bounding(self, places: Places, limits: Array, inside: Array) -> Written:
        space = self.space.bounded(places, limits)
        return Written(_bounds(space), self._with(space))

    def _pinning(self, place: int) -> Written:
        body = [f"return before(np.insert(z, {place}, 0.0))  # {self.space.names[place]}"]
        return self._wrapped(body, [f"del parameters[{place}]"], self.space.without(place))

    def _holding(self, holds: list[Hold]) -> Written:
        terms = []
        for places, size, is_positive in holds:
            own, by = self.old(places), number(size)
            term = f"np.log({own}) - {own} / {by}" if is_positive else f"-0.5 * ({own} / {by}) ** 2"
            terms.append(summed(term, places))
        return self._wrapped([f"return {total(['before(z)', *terms])}"], [], self.space)

    def _wrapped(self, body: list[str], renamed: list[str], space: Space) -> Written:
        lines = [f"# {self.place}, with NumPy as np:", "def log_density(z, before=log_density):"]
        lines += [f"    {line}" for line in body]
        if renamed:
            numbered = f'[f"x[{{i + 1}}]" for i in range({len(self.space.names)})]'
            lines += [f"parameters = {numbered if self.is_numbered else 'list(parameters)'}"]
        lines += renamed
        if _bounds(space) != _bounds(self.space):
            lines.append(_bounds(space))
        if self.has_gradient:
            lines.append("gradient = None  # until it follows this change")
        is_numbered = self.is_numbered and not renamed
        after = replace(self, space=space, has_gradient=False, is_numbered=is_numbered)
        return Written("\n".join(lines), after)


def _runs(places: Places) -> list[Places]:
    return np.split(places, np.flatnonzero(np.diff(places) != 1) + 1)


def _quoted(name: str) -> str:
    return json.dumps(name, ensure_ascii=False)


def _names(space: Space, places: Places) -> str:
    names = [space.names[at] for at in places]
    if len(names) == 1:
        return _quoted(names[0])
    if found := re.fullmatch(r"(\w+)\[(\d+)\]", names[0]):
        counted = range(int(found[2]), int(found[2]) + len(names))
        if names == [f"{found[1]}[{at}]" for at in counted]:
            return f'[f"{found[1]}[{{i}}]" for i in range({counted.start}, {counted.stop})]'
    if len(names) > _MOST_NAMED**2:
        raise Unfit
    listing = ", ".join(map(_quoted, names))
    is_plain = not any(" " in name for name in names)
    rows = textwrap.wrap(listing, _WIDTH, break_long_words=False, break_on_hyphens=False)
    return "[" + ("\n    ".join(rows) if is_plain else listing) + "]"


def _bounds(space: Space) -> str:
    """All of them, since this replaces the model's own."""
    pairs = {}
    for name, places in space.variables.items():
        if limits := space.limits_of(places):
            pairs[name] = limits
        else:
            pairs |= {space.names[at]: tuple(space.limits[at]) for at in places}
    entries = (f"{_quoted(name)}: {bound_pair(it)}" for name, it in pairs.items() if it != FREE)
    return f"bounds = {{{', '.join(entries)}}}"
