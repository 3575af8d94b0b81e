"""Which sampled coordinates stand for which parameters, and their names. No value comes from here:
only the runtime says what a sampled point reports."""

import math
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import NamedTuple

import numpy as np

from samplers.core.records import Array
from sim.models.bounds import sampled_name
from sim.models.data import Json
from sim.models.stan.runtime import Program
from sim.models.stan.tree import ELEMENTWISE, Declaration, Expression, Type

_OPEN = (-math.inf, math.inf)
_IMPLIED = {"simplex": (0.0, 1.0), "positive_ordered": (0.0, math.inf)}


class Element(NamedTuple):
    variable: str
    indices: tuple[int, ...]

    @classmethod
    def of(cls, name: str) -> "Element":
        """From the runtime's `Z.2.3`."""
        variable, *indices = name.split(".")
        return cls(variable, tuple(map(int, indices)))

    def __str__(self) -> str:
        indices = ",".join(map(str, self.indices))
        return f"{self.variable}[{indices}]" if indices else self.variable


class Layout(NamedTuple):
    sampled: tuple[str, ...]
    coordinates: tuple[range, ...]  # this and `bounds` are as `Target` has them
    bounds: Array


def layout(program: Program, declared: list[Declaration], data: Mapping[str, Json]) -> Layout:
    """A parameter that is not among those `declared` is taken whole, and its bounds as unknown."""
    types, free = {each.name: each.type for each in declared}, _by_variable(program.free_names)
    sampled: list[str] = []
    coordinates: list[range] = []
    bounds: list[tuple[float, float]] = []
    for variable, reported in _by_variable(program.names[: program.declared]).items():
        own, first = free.get(variable, []), len(sampled)
        if (kind := types.get(variable)) is None:
            sampled += [f"coordinate {at + 1} of {variable}" for at in range(len(own))]
            coordinates += [range(first, len(sampled))] * len(reported)
            bounds += [(math.nan, math.nan)] * len(reported)
            continue
        # BridgeStan lists names with the first index fastest, but in a sampled point an array's
        # elements follow one another whole, with its last index fastest.
        depth = len(kind.array)
        own.sort(key=lambda it: it.indices[:depth] + it.indices[depth:][::-1])
        sampled += [_label(*each, kind) for each in zip(own, _limits(own, kind, data), strict=True)]
        bounds += _limits(reported, kind, data)
        # The indices that pick out a part whose coordinates set no other.
        apart = slice(None if kind.kind in ELEMENTWISE else depth)
        spans: dict[tuple[int, ...], range] = {}
        for at, part in enumerate((each.indices[apart] for each in own), first):
            spans[part] = range(spans[part].start if part in spans else at, at + 1)
        coordinates += [spans.get(each.indices[apart], range(0)) for each in reported]
    return Layout(tuple(sampled), tuple(coordinates), np.array(bounds))


def _by_variable(names: list[str]) -> dict[str, list[Element]]:
    groups = groupby(map(Element.of, names), lambda element: element.variable)
    return {variable: [*elements] for variable, elements in groups}


def _label(element: Element, limits: tuple[float, float], kind: Type) -> str:
    if kind.limits.keys() & {"offset", "multiplier"}:
        return f"standardised {element}"
    if kind.kind not in ELEMENTWISE or any(map(math.isnan, limits)):
        return f"unconstrained {element}"
    return sampled_name(str(element), *limits)


def _limits(
    elements: list[Element], kind: Type, data: Mapping[str, Json]
) -> Iterator[tuple[float, float]]:
    low, high = (
        _stated(kind.limits[side], data) if side in kind.limits else np.array(default)
        for side, default in zip(("lower", "upper"), _IMPLIED.get(kind.kind, _OPEN), strict=True)
    )
    for element in elements:
        at = tuple(index - 1 for index in element.indices)
        yield float(low[at[len(at) - low.ndim :]]), float(high[at[len(at) - high.ndim :]])


def _stated(bound: Expression, data: Mapping[str, Json]) -> Array:
    """A number or a variable of the data. NaN for whatever only Stan could work out."""
    bound = bound.bare
    if bound.kind == "unary" and bound.word == "-":
        return np.asarray(-_stated(bound.parts[0], data))
    if bound.kind == "number":
        return np.array(float(bound.word.replace("_", "")))
    return np.array(data.get(bound.word, math.nan) if bound.kind == "name" else math.nan, float)
