"""Each map as formulas, which are the same in NumPy and PyTensor. A subclass sets them out."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import ClassVar, NamedTuple, Self

import numpy as np

from samplers.core.records import Array
from sim.findings.cures.carrier import Places
from sim.findings.cures.maps.kinds import (
    Hold,
    Linear,
    Ordering,
    Pinning,
    Pooling,
    Rescaling,
    Scale,
    Walk,
)
from sim.findings.cures.maps.space import Limits, Space
from sim.findings.cures.text.code import Unfit

MOST_NUMBERS = 40  # in one list, beyond which lines are not worth printing


class Written(NamedTuple):
    code: str  # empty if it cannot be written
    idiom: "Idiom"  # afterwards


class Level(NamedTuple):
    """The mean of the members is made so many `times` as wide, and its partners move with it."""

    members: Places
    times: float
    partners: list[tuple[int, Places]]  # each with its sign


class Formulas(NamedTuple):
    """Old coordinates in terms of new ones, on the sampled scale; and the log Jacobian's terms."""

    values: list[tuple[Places, str]]
    jacobian: tuple[str, ...] = ()
    setup: tuple[str, ...] = ()  # lines that they need first


New = Callable[[Places], str]  # the code for those of the new parameters


@dataclass(frozen=True, eq=False)
class Idiom(ABC):
    MATH: ClassVar[str]  # the module that has `exp` and `log`

    space: Space
    # Once one change could not be written, lines for a later one would have nothing to go in.
    is_lost: bool = field(default=False, kw_only=True)

    @abstractmethod
    def old(self, places: Places) -> str:
        """The code for parameters that stay as they are."""

    @abstractmethod
    def _derived(self, places: Places, suffix: str, make: Callable[[New], Formulas]) -> Written: ...

    @abstractmethod
    def _bounding(self, places: Places, limits: Array, inside: Array) -> Written: ...

    @abstractmethod
    def _pinning(self, place: int) -> Written: ...

    @abstractmethod
    def _holding(self, holds: list[Hold]) -> Written: ...

    def whole(self, places: Places) -> Places:
        """All that must be declared anew, if those are."""
        return places

    def lines_of(self, variables: Iterable[str]) -> tuple[int, ...]:
        """That declare them, if those are known."""
        return ()

    def unwritten(self, places: Places, suffix: str) -> Written:
        return self._lost(self.space.freed(places, suffix))

    def noncentring(self, through: Rescaling) -> Written:
        def make(new: New) -> Formulas:
            middle, own = self._location(through), new(through.members)
            if through.inner.any():
                own = f"({own} - {product(numbers(through.inner), middle)})" if middle else own
            sd = power(self._sd(through.scale), numbers(through.powers))
            jacobian = product(number(through.powers.sum()), self._log_sd(through.scale))
            return Formulas([(through.members, total([middle, f"{sd} * {own}"]))], (jacobian,))

        return self._derive(through.members, "z", make)

    def pooling(self, through: Pooling) -> Written:
        def make(new: New) -> Formulas:
            members, middle = through.members, self._location(through)
            stem = re.sub(r"\W|^\d", "_", self.space.owners(members)[0])
            both, pull = (self.space.fresh(stem, each) for each in ("precision", "pull"))
            variance = power(self._sd(through.scale), "2")
            by_prior = middle and f"{atom(middle)} / {variance}"
            setup = (
                f"{both} = {numbers(through.precisions, is_whole=True)} + 1 / {variance}",
                f"{pull} = {total([numbers(through.pulls), by_prior]) or 0}",
            )
            value = f"{pull} / {both} + {new(members)} / {both} ** 0.5"
            return Formulas([(members, value)], (f"-0.5 * {self.MATH}.log({both}).sum()",), setup)

        return self._derive(through.members, "z", make)

    def centring(self, through: Rescaling) -> Written:
        def make(new: New) -> Formulas:
            value = self._standardised(new(through.members), through)
            jacobian = product(f"-{len(through.members)}", self._log_sd(through.scale))
            return Formulas([(through.members, value)], (jacobian,))

        return self._derive(through.members, "centred", make)

    def walking(self, through: Walk) -> Written:
        def make(new: New) -> Formulas:
            first, rest = through.members[:1], through.members[1:]
            walked = f"{new(first)} + {self._sd(through.scale)} * {new(rest)}.cumsum()"
            jacobian = product(str(len(rest)), self._log_sd(through.scale))
            return Formulas([(first, new(first)), (rest, walked)], (jacobian,))

        return self._derive(through.members, "steps", make)

    def mixing(self, through: Linear) -> Written:
        def make(new: New) -> Formulas:
            each = through.places[:, None]
            terms = ([*map(product, map(number, row), map(new, each))] for row in through.matrix)
            values = (
                total([number(it), *row]) for it, row in zip(through.shift, terms, strict=True)
            )
            return Formulas(sorted(zip(each, values, strict=True), key=lambda it: it[0][0]))

        return self._derive(np.sort(through.places), "raw", make)

    def levelling(self, level: Level) -> Written:
        members, times, partners = level
        moves = [(times - 1, members), *((sign * times, places) for sign, places in partners)]

        def make(new: New) -> Formulas:
            mean = f"{new(members)}.mean()"
            return Formulas([(at, total([new(at), product(number(by), mean)])) for by, at in moves])

        return self._derive(np.sort(np.hstack([places for _, places in moves])), "raw", make)

    def ordering(self, through: Ordering) -> Written:
        def make(new: New) -> Formulas:
            each = through.places[:, None]
            terms = [new(each[0]), *(f"{self.MATH}.exp({new(it)})" for it in each[1:])]
            values = [(it, total(terms[: at + 1])) for at, it in enumerate(each)]
            return Formulas(values, tuple(map(new, each[1:])))

        return self._derive(through.places, "ordered", make)

    def bounding(self, places: Places, limits: Array, inside: Array) -> Written:
        """`inside` is a point of the sampled space that is within those limits."""
        space = self.space.bounded(places, limits)
        return self._or_lost(lambda: self._bounding(places, limits, inside), space)

    def pinning(self, through: Pinning) -> Written:
        return self._or_lost(
            lambda: self._pinning(through.place), self.space.without(through.place)
        )

    def holding(self, holds: list[Hold]) -> Written:
        return self._or_lost(lambda: self._holding(holds), self.space)

    def _derive(self, places: Places, suffix: str, make: Callable[[New], Formulas]) -> Written:
        space = self.space.freed(places, suffix)
        return self._or_lost(lambda: self._derived(places, suffix, make), space)

    def _or_lost(self, write: Callable[[], Written], space: Space) -> Written:
        try:
            return self._lost(space) if self.is_lost else write()
        except Unfit:
            return self._lost(space)

    def _lost(self, space: Space) -> Written:
        return Written("", replace(self, space=space, is_lost=True))

    def _with(self, space: Space) -> Self:
        return replace(self, space=space)

    def _limits(self, places: Places) -> Limits:
        if (limits := self.space.limits_of(places)) is None:
            raise Unfit
        return limits

    def _constrained(self, value: str, limits: Limits) -> str:
        low, high = limits
        if math.isfinite(low) and math.isfinite(high):
            return total(
                [number(low), f"{number(high - low)} / (1 + {self.MATH}.exp(-{atom(value)}))"]
            )
        if math.isfinite(low):
            return total([number(low), f"{self.MATH}.exp({value})"])
        return total([number(high), f"-{self.MATH}.exp({value})"]) if high < math.inf else value

    def _log_gaps(self, value: str, limits: Limits) -> list[str]:
        """The logs of its distances from its bounds."""
        low, high = limits
        gaps = [total([value, number(-low)])] if low > -math.inf else []
        gaps += [total([number(high), f"-{value}"])] if high < math.inf else []
        return [f"{self.MATH}.log({gap})" for gap in gaps]

    def _sampled(self, places: Places) -> str:
        return " - ".join(self._log_gaps(self.old(places), self._limits(places))) or self.old(
            places
        )

    def _log_sd(self, scale: Scale) -> str:
        places = np.array([scale.place])
        logs = self._log_gaps(self.old(places), self._limits(places)) or [self.old(places)]
        return product(number(scale.power), logs[0])

    def _sd(self, scale: Scale) -> str:
        places = np.array([scale.place])
        if (low := self._limits(places)[0]) == -math.inf:
            return f"{self.MATH}.exp({self._log_sd(scale)})"
        return power(atom(total([self.old(places), number(-low)])), number(scale.power))

    def _location(self, through: Rescaling | Pooling) -> str:
        """Empty if it is 0. An array of which each member has one element is indexed."""
        constants, parents, slopes = through.location
        terms = [numbers(constants)]
        for name in self.space.owners(parents):
            is_own = np.isin(parents, self.space.variables[name])
            own, weights = parents[is_own], slopes[:, is_own]
            if len(own) > 1 and (np.count_nonzero(weights, axis=1) == 1).all():
                parts = [(weights.sum(axis=1), own[np.abs(weights).argmax(axis=1)])]
            else:
                parts = list(zip(weights.T, own[:, None], strict=True))
            terms += [product(numbers(by), self._sampled(places)) for by, places in parts]
        return total(terms)

    def _standardised(self, value: str, through: Rescaling) -> str:
        middle = self._location(through)
        offset = f"({value} - {atom(middle)})" if middle else value
        return f"{offset} / {atom(self._sd(through.scale))}"


def number(value: float) -> str:
    return f"{value + 0.0:.15g}"


def numbers(values: Array, is_whole: bool = False) -> str:
    if (values == values[0]).all():
        return f"np.full({len(values)}, {number(values[0])})" if is_whole else number(values[0])
    if len(values) > MOST_NUMBERS:
        raise Unfit
    return f"np.array([{', '.join(map(number, values))}])"


def bound_pair(limits: Limits) -> str:
    return f"({', '.join(number(each) if math.isfinite(each) else 'None' for each in limits)})"


def index(places: Places) -> str:
    """What picks them from an array."""
    if len(places) == 1:
        return str(places[0])
    if (np.diff(places) == 1).all():
        return f"{places[0]}:{places[-1] + 1}"
    if len(places) > MOST_NUMBERS:
        raise Unfit
    return str(places.tolist())


def atom(code: str) -> str:
    """In brackets, unless it needs none."""
    depth = 0
    for letter in code:
        depth += (letter in "([") - (letter in ")]")
        if letter in " -" and not depth:
            return f"({code})"
    return code


def product(factor: str, code: str) -> str:
    return {"0": "", "1": code, "-1": f"-{atom(code)}"}.get(factor, f"{factor} * {atom(code)}")


def power(code: str, exponent: str) -> str:
    return code if exponent == "1" else f"{atom(code)} ** {exponent}"


def total(terms: Iterable[str]) -> str:
    """Empty if all are 0."""
    return " + ".join(each for each in terms if each not in ("", "0")).replace(" + -", " - ")


def summed(code: str, places: Places) -> str:
    return f"{atom(code)}.sum()" if len(places) > 1 else code
