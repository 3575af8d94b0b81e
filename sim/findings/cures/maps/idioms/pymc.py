"""Lines for a PyMC model, in place of those that declare some variables. In general a flat variable
is sampled, the old one follows from it, and its prior becomes a potential. Where a shorter form is
the same change, that is written."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from samplers.core.records import Array
from samplers.formatting import listed
from sim.findings.case import variable
from sim.findings.cures.carrier import Places
from sim.findings.cures.maps.idioms.idiom import (
    Formulas,
    Idiom,
    New,
    Written,
    atom,
    bound_pair,
    index,
    number,
    numbers,
    power,
    product,
    summed,
    total,
)
from sim.findings.cures.maps.idioms.priors import (
    AS_IT_WAS,
    Declared,
    declarations,
    quoted,
    word_for,
)
from sim.findings.cures.maps.kinds import Hold, Ordering, Rescaling, Walk
from sim.findings.cures.maps.space import FREE, Space
from sim.findings.cures.text.code import Unfit
from sim.models.bounds import Bounds
from sim.targets.target import Target

# The keywords of a family's location and scale.
_SHIFTED = {
    **dict.fromkeys(("Normal", "LogNormal", "StudentT"), ("mu", "sigma")),
    "Laplace": ("mu", "b"),
    "Logistic": ("mu", "s"),
    "Cauchy": ("alpha", "beta"),
    "ZeroSumNormal": ("", "sigma"),
}
_TRANSFORMS = "pm.distributions.transforms"


@dataclass(frozen=True, eq=False)
class PymcIdiom(Idiom):
    MATH = "pm.math"

    declared: dict[str, Declared]

    @classmethod
    def of(cls, target: Target) -> Self:
        model, sampled = target.pymc_model, target.sampled_parameters
        assert model
        assert target.source
        assert target.coordinates
        assert target.bounds is not None
        names, limits, shapes = list(sampled), np.full((target.dim, 2), np.nan), {}
        spans = dict(zip(target.parameters, target.coordinates, strict=False))
        for each in model.free_RVs:
            own = [it for it in spans if it == each.name or it.rpartition("[")[0] == each.name]
            if last := own and own[-1][len(each.name) + 1 : -1]:
                shapes[each.name] = tuple(map(int, last.split(",")))
            shapes.setdefault(each.name, () if own else (0,))
            for at in {at for it in own for at in spans[it]}:
                names[at] = sampled[at][sampled[at].rindex(each.name + ("[" if last else "")) :]
        declared = declarations(model, target.source.text, shapes)
        for (name, span), bounds in zip(spans.items(), target.bounds, strict=True):
            uniform = declared[variable(name)].limits if variable(name) in declared else None
            label = sampled[span.start].removesuffix(name) if len(span) == 1 else "unconstrained "
            if label != "unconstrained ":
                limits[span.start] = uniform if uniform and label == "scaled logit " else bounds
        taken = frozenset([*model.named_vars, *(each.word for each in declared.values())])
        is_lost = any(
            variable(name) != name for name in declared
        )  # such names cannot be told apart
        return cls(Space(tuple(names), sampled, limits, taken), declared, is_lost=is_lost)

    def old(self, places: Places) -> str:
        return self._part(places, lambda name: self.declared[name].word)

    def whole(self, places: Places) -> Places:
        return np.hstack([self.space.variables[name] for name in self.space.owners(places)])

    def lines_of(self, variables: Iterable[str]) -> tuple[int, ...]:
        lines = (self.declared[name].line for name in variables if name in self.declared)
        return tuple(sorted({line for line in lines if line}))

    def noncentring(self, through: Rescaling) -> Written:
        """From the prior's own location and scale, which need not then be linear."""
        if not (name := self._lone(through.members)) or self.is_lost:
            return super().noncentring(through)
        own, kept = self.declared[name], through.inner
        where, width = _SHIFTED.get(own.family, ("", None))
        (scale,), is_log = self.space.owners([through.scale.place]), own.family == "LogNormal"
        middle, sd = own.arguments.get(where, "0"), own.arguments.get(width or "?", "")
        is_usual = self.space.limits_of(through.members) == ((0, math.inf) if is_log else FREE)
        is_scaled = self.declared[scale].word in sd or sd == AS_IT_WAS
        is_short = not kept.any() or (where and len(own.shape) == 1)
        if not (is_scaled and is_short and (is_usual or own.family == "ZeroSumNormal")):
            return super().noncentring(through)
        raw, before = self.space.fresh(name, "z"), []
        if AS_IT_WAS in (middle, sd) or kept.any():
            words = [self._helper(own, each) for each in (where or "mu", width or "")]
            pairs = zip(words, (middle, sd), strict=True)
            middle, sd = (word if atom(it) != it or it == AS_IT_WAS else it for word, it in pairs)
            before = [
                f"{word} = {own.arguments[key]}" + _hint(own.arguments[key], f"its {key}")
                for word, key in zip(words, (where, width or ""), strict=True)
                if word in (middle, sd)
            ]
        rest = {key: value for key, value in own.arguments.items() if key not in (where, width)}
        value = f"{atom(sd)} * {word_for(raw)}"
        if kept.any():
            weights = self._helper(own, "centredness")
            before.append(f"{weights} = {numbers(kept)}")
            shift = product(middle, weights) if middle != "0" else ""
            rest |= {where: shift or "0", str(width): power(sd, weights)}
            offset = atom(total([word_for(raw), shift and f"-{atom(shift)}"]))
            value = f"{power(sd, f'(1 - {weights})')} * {offset}"
        elif where:
            rest |= {where: "0", str(width): "1"}
        made = own._replace(
            word=word_for(raw), family="Normal" if is_log else own.family, arguments=rest
        )
        value = total([middle, value])
        lines = [
            _line(raw, made),
            self._follows(name, f"pm.math.exp({value})" if is_log else value),
        ]
        space = self.space.freed(through.members, "z")
        if own.family == "ZeroSumNormal":
            space = replace(space, limits=self.space.limits)
        return self._written([name], [*before, *lines], space, {raw: made})

    def centring(self, through: Rescaling) -> Written:
        name = "" if self.is_lost else self._lone(through.members)
        own = self.declared.get(name)
        is_unit = own and (own.family, own.arguments) == ("Normal", {"mu": "0", "sigma": "1"})
        if not (own and is_unit and self.space.limits_of(through.members) == FREE):
            return super().centring(through)
        raw, space = self.space.fresh(name, "centred"), self.space.freed(through.members, "centred")

        def write() -> Written:
            arguments = {"mu": self._location(through) or "0", "sigma": self._sd(through.scale)}
            made = own._replace(word=word_for(raw), arguments=arguments)
            lines = [_line(raw, made), self._follows(name, self._standardised(made.word, through))]
            return self._written([name], lines, space, {raw: made})

        return self._or_lost(write, space)

    def walking(self, through: Walk) -> Written:
        name, members = "" if self.is_lost else self._lone(through.members), through.members
        own = self.declared.get(name)
        if not (own and own.walk and own.walk[0][0] and own.walk[1][0] in ("Normal", "StudentT")):
            return super().walking(through)
        (_, usual), made = own.walk[1], {}
        priors = own.walk[0], (own.walk[1][0], usual | {"mu": "0", "sigma": "1"})
        for suffix, prior, count in zip(
            ("first", "steps"), priors, (1, len(members) - 1), strict=True
        ):
            raw = self.space.fresh(name, suffix)
            made[raw] = Declared(word_for(raw), *prior, (count,), f"shape={count}", own.line)
        first, steps = (each.word for each in made.values())
        moves = total([usual["mu"], f"{atom(usual['sigma'])} * {steps}"])
        lines = [_line(raw, each) for raw, each in made.items()]
        lines.append(self._follows(name, f"pm.math.concatenate([{first}, {moves}]).cumsum()"))
        lines[-1] += _hint(moves, "the argument")
        space = self.space.freed(members[:1], "first").freed(members[1:], "steps")
        return self._written([name], lines, space, made)

    def ordering(self, through: Ordering) -> Written:
        name, places = "" if self.is_lost else self._lone(through.places), through.places
        own = self.declared.get(name)
        if not (
            own and own.family and len(own.shape) == 1 and self.space.limits_of(places) == FREE
        ):
            return super().ordering(through)
        start = f"initval=np.linspace(-1, 1, {len(places)})"
        line = _line(name, own, f"transform={_TRANSFORMS}.ordered", start)
        space = replace(self.space.freed(places, "ordered"), names=self.space.names)
        space.limits[places] = np.nan
        return self._written([name], [line], space, {})

    def _derived(self, places: Places, suffix: str, make: Callable[[New], Formulas]) -> Written:
        names, space = self.space.owners(places), self.space.freed(self.whole(places), suffix)
        raws = {name: self.space.fresh(name, suffix) for name in names}
        made = {
            raw: self.declared[name]._replace(word=word_for(raw), family="Flat", arguments={})
            for name, raw in raws.items()
        }
        values, jacobian, setup = make(partial(self._part, word=lambda name: word_for(raws[name])))
        lines, priors = [*(_line(raw, each) for raw, each in made.items()), *setup], []
        for name in names:
            own, members = self.declared[name], self.space.variables[name]
            parts = [(at, code) for at, code in values if at[0] in members]
            value = self._assembled(name, word_for(raws[name]), parts)
            lines.append(self._follows(name, self._constrained(value, self._limits(members))))
            jacobian += tuple(
                summed(it, members) for it in self._log_gaps(own.word, self._limits(members))
            )
            priors += self._potential(name)
        if jacobian:
            title = quoted(self.space.fresh(raws[names[0]], "jacobian"))
            priors.append(f"pm.Potential({title}, {total(jacobian)})")
        return self._written(names, [*lines, *priors], space, made)

    def _bounding(self, places: Places, limits: Array, inside: Array) -> Written:
        space, lines = self.space.bounded(places, limits), []
        for name in self.space.owners(places):
            members = space.variables[name]
            if (ends := space.limits_of(members)) is None:
                return self._partly_bounded(places, space)
            middle = np.median(Bounds(self.space.limits[members]).constrain(inside[members]))
            roundings = (float(f"{middle:.{digits}g}") for digits in range(2, 18))
            start = next((it for it in roundings if ends[0] < it < ends[1]), float(middle))
            shape = self.declared[name].shape
            first = f"np.full({shape if len(shape) > 1 else shape[0]}, {start})" if shape else start
            transform = f"default_transform={_TRANSFORMS}.Interval{bound_pair(ends)}"
            lines.append(_line(name, self.declared[name], transform, f"initval={first}"))
        return self._written(self.space.owners(places), lines, space, {})

    def _partly_bounded(self, places: Places, bounded: Space) -> Written:
        """A transform would bound every element."""
        if any(self.space.limits_of(self.whole(it)) != FREE for it in places[:, None]):
            raise Unfit

        def make(new: New) -> Formulas:
            each = [
                (it, self._constrained(new(it), tuple(bounded.limits[it[0]])))
                for it in places[:, None]
            ]
            gaps = (
                self._log_gaps(self.old(it), tuple(bounded.limits[it[0]])) for it in places[:, None]
            )
            return Formulas(each, tuple(gap for own in gaps for gap in own))

        return self._derived(places, "raw", make)

    def _pinning(self, place: int) -> Written:
        (name,) = self.space.owners([place])
        own, members, raw = (
            self.declared[name],
            self.space.variables[name],
            self.space.fresh(name, "rest"),
        )
        if len(members) == 1:
            value = f"pm.math.zeros({own.shape})" if own.shape else "pm.math.constant(0.0)"
            lines = [self._follows(name, value), *self._potential(name)]
            return self._written([name], lines, self.space.without(place), {})
        count, at, word = len(members) - 1, int(place - members[0]), word_for(raw)
        made = own._replace(
            word=word, family="Flat", arguments={}, shape=(count,), size=f"shape={count}"
        )
        parts = f"{word}[:{at}], [0.0], {word}[{at}:]" if at else f"[0.0], {word}"
        value = f"pm.math.concatenate([{parts}])" + (
            f".reshape({own.shape})" if own.shape[1:] else ""
        )
        lines = [_line(raw, made), self._follows(name, value), *self._potential(name)]
        space = self.space.freed(members, "rest").without(place)
        return self._written([name], lines, space, {raw: made})

    def _holding(self, holds: list[Hold]) -> Written:
        lines, made = [], {}
        for places, size, is_positive in holds:
            (name,) = self.space.owners(places)
            own, wide = self.declared[name], number(size)
            prior = (
                {"alpha": "2", "beta": f"1 / {wide}"} if is_positive else {"mu": "0", "sigma": wide}
            )
            made[name] = own._replace(family="Gamma" if is_positive else "Normal", arguments=prior)
            if own.family not in ("Flat", "HalfFlat"):
                raise Unfit
            lines.append(_line(name, made[name]))
        return self._written(list(made), lines, self.space, made)

    def _lone(self, places: Places) -> str:
        """The variable that has just those coordinates, if there is one."""
        name, *others = self.space.owners(places)
        return "" if others or len(places) < len(self.space.variables[name]) else name

    def _part(self, places: Places, word: Callable[[str], str]) -> str:
        name, *others = self.space.owners(places)
        members, shape = self.space.variables[name], self.declared[name].shape
        if others:
            raise Unfit
        flat = word(name) + (".ravel()" if len(shape) > 1 else "")
        if np.array_equal(places, members) and (len(places) > 1 or not shape):
            return flat
        return f"{flat}[{index(places - members[0])}]"

    def _assembled(self, name: str, raw: str, parts: list[tuple[Places, str]]) -> str:
        """The elements that have no formula are those of `raw`."""
        members, shape = self.space.variables[name], self.declared[name].shape
        flat = value = raw + (".ravel()" if len(shape) > 1 else "")
        if len(parts[0][0]) == len(members) and (len(members) > 1 or not shape):
            value = parts[0][1]
        elif len(parts) == len(members):
            value = "pm.math.stack([\n" + "".join(f"    {code},\n" for _, code in parts) + "])"
        else:
            for places, code in parts:
                if code != f"{flat}[{(at := index(places - members[0]))}]":
                    value += f"[{at}].set({code})"
        return f"{atom(value)}.reshape({shape})" if len(shape) > 1 else value

    def _helper(self, own: Declared, suffix: str) -> str:
        return self.space.fresh(own.word, suffix)

    def _follows(self, name: str, value: str) -> str:
        own = self.declared[name]
        dims = [own.size.partition(", shape=")[0]] if own.size.startswith("dims") else []
        return f"{own.word} = pm.Deterministic({', '.join([quoted(name), value, *dims])})"

    def _potential(self, name: str) -> list[str]:
        own = self.declared[name]
        if own.family in ("Flat", "HalfFlat"):
            return []
        if not (own.family and own.has_logp):
            raise Unfit
        is_joint = own.shape and "" in own.arguments
        arguments = ", ".join([*own.listed, *([f"shape={own.shape}"] if is_joint else [])])
        title = quoted(self.space.fresh(name, "prior"))
        line = f"pm.Potential({title}, pm.logp(pm.{own.family}.dist({arguments}), {own.word}))"
        return [line + _hint(arguments, "the argument")]

    def _written(
        self, names: Iterable[str], lines: list[str], space: Space, made: dict[str, Declared]
    ) -> Written:
        words = [self.declared[name].word for name in names]
        head = f"# In place of the line{'s' if words[1:] else ''} for {listed(words, len(words))}:"
        return Written(
            "\n".join([head, *lines]), replace(self, space=space, declared=self.declared | made)
        )


def _line(name: str, own: Declared, *more: str) -> str:
    if not own.family:
        raise Unfit
    arguments = ", ".join(filter(None, [quoted(name), *own.listed, own.size, *more]))
    return f"{own.word} = pm.{own.family}({arguments})" + _hint(arguments, "the argument")


def _hint(code: str, what: str) -> str:
    return f"  # for {AS_IT_WAS}, put {what} as it was" if AS_IT_WAS in code else ""
