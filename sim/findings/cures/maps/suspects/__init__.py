"""Each module proposes maps for one kind of fault, from a survey alone."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from samplers.dynamics.straightening.map import Straightening
from sim.findings.cures.change import Change
from sim.findings.cures.maps.idioms.idiom import Idiom, Written
from sim.findings.cures.maps.kinds import Map
from sim.findings.cures.text.code import rounded


class Remap(NamedTuple):
    change: Change
    map: Map | Straightening
    idiom: Idiom  # as it is afterwards


def remap(change: Change, through: Map | Straightening, before: Idiom, written: Written) -> Remap:
    """The change, with its lines."""
    lines = before.lines_of(change.variables)
    return Remap(replace(change, lines=lines, code=written.code), through, written.idiom)


def short(values: Iterable[float], within: float) -> list[float]:
    """With few digits, so that the numbers that are tried are those that are printed."""
    return [float(rounded(each, within)) for each in values]
