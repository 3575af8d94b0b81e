"""Named coordinates. Programs and files call an element `theta[1]`; people read `theta[Choate]`."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from numbers import Integral
from typing import NamedTuple

_ELEMENT = re.compile(r"\[(\d+(?:,\d+)*)\]")
_IN_PROSE = re.compile(r"\w[\w.:]*\[[\d,]+\]")


class Axis(NamedTuple):
    name: str = ""  # of the dimension, such as school
    labels: tuple[str | float, ...] = ()  # none if it is only numbered

    @classmethod
    def of(cls, name: str, values: Iterable[object]) -> "Axis":
        """Numbers stay numbers, so that they go back to ArviZ as they came."""
        return cls(name, tuple(map(_label, values)))

    def shown(self) -> list[str]:
        """Nothing if the labels add nothing to the numbers. Those that could be taken for another
        element's number are shown as `dose=2`."""
        texts = [" ".join(str(label).split()) for label in self.labels]
        numbers = [str(number) for number in range(len(texts) + 1)]
        if texts in (numbers[:-1], numbers[1:]) or len(set(texts) - {""}) < len(texts):
            return []
        return texts if set(numbers[1:]).isdisjoint(texts) else [f"{self.name}={t}" for t in texts]


def _label(value: object) -> str | float:
    if isinstance(value, bytes):
        return value.decode(errors="replace")  # NetCDF's text is UTF-8
    if isinstance(value, Integral):
        return int(value)
    return value if isinstance(value, float) else str(value).removesuffix(" 00:00:00")


Axes = Mapping[str, Sequence[Axis]]  # by the array's name


def _labels(names: Sequence[str], axes: Axes) -> tuple[str, ...]:
    """Each name as a person reads it. `log tau[1]` follows `tau[1]`."""
    shown = {array: [axis.shown() for axis in own] for array, own in axes.items()}

    def label(name: str) -> str:
        if not (found := _ELEMENT.search(name)):
            return name
        before, place = name[: found.start()], found[1].split(",")
        own = shown.get(before) or shown.get(re.split("[ (−]", before)[-1], [])
        if len(own) != len(place):
            return name
        parts = (
            t[int(i) - 1] if 0 < int(i) <= len(t) else i for i, t in zip(place, own, strict=True)
        )
        return f"{before}[{','.join(parts)}]{name[found.end() :]}"

    return tuple(map(label, names) if shown else names)


class Naming:
    """Some columns' names and labels, to look either up by the other."""

    def __init__(self, names: Sequence[str], axes: Axes) -> None:
        self.names, self.labels = names, _labels(names, axes)
        self.places = {name: at for each in (self.labels, names) for at, name in enumerate(each)}

    @cached_property
    def arrays(self) -> dict[str, list[int]]:
        """The columns of each array that has several."""
        found: dict[str, list[int]] = {}
        for column, name in enumerate(self.names):
            found.setdefault(name.partition("[")[0], []).append(column)
        return {name: columns for name, columns in found.items() if len(columns) > 1}

    def labelled(self, text: str) -> str:
        """A name, or prose that holds names, as a person reads it. It is not for code."""
        if text in self.places:
            return self.labels[self.places[text]]
        return _IN_PROSE.sub(lambda x: self.labelled(x[0]) if x[0] in self.places else x[0], text)
