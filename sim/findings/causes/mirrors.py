"""A mode that no chain has found, but that a change of sign or of labels shows to be there."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from samplers.core.records import Array
from samplers.formatting import listed
from sim.findings.case import Case, variable
from sim.findings.finding import Finding, Trace
from sim.findings.geometry import Geometry

_AS_HIGH, _VALLEY = 3.0, 10.0  # falls in log density: to an image that matters, and between
_FAR = 8.0  # spreads, which no normal draw reaches
_MOST_LABELS, _MOST_TRIED = 10, 60  # of a mixture; and images, which bound the time
_POINTS, _FEWEST_POINTS = 7, 5  # enough for a median


def find(case: Case, geometry: Geometry | None) -> Finding | None:
    if geometry is None or not case.has_shape:
        return None
    target, points = geometry.target, geometry.anywhere(_POINTS)
    if len(points) < _FEWEST_POINTS or not geometry.scales.all():
        return None
    levels, seen = target.log_values(points), geometry.typical.reshape(-1, target.dim)
    for images, change, cure in islice(_images(geometry.owners, points), _MOST_TRIED):
        case.progress.check()
        gaps = np.nanmin(np.abs(seen - np.median(images, axis=0)), axis=0) / geometry.scales
        if gaps.max() < _FAR or np.median(levels - target.log_values(images)) > _AS_HIGH:
            continue
        if np.median(levels - target.log_values((points + images) / 2)) > _VALLEY:
            names = [geometry.owners[at] for at in np.argsort(-gaps) if gaps[at] > _FAR]
            evidence = (
                f"{change} leaves the density about as high, at a place {gaps.max():,.0f} sds from "
                "any draw and beyond a valley. No chain has been there, so R-hat cannot tell."
            )
            title, picture = f"An unvisited mode in {listed(names)}", Trace(case.axis(names[0]))
            return Finding("modes", "problem", title, tuple(names), evidence, cure, picture)
    return None


def _images(owners: list[str], points: Array) -> Iterator[tuple[Array, str, str]]:
    """The points as each symmetry would move them, with its description and its cure."""
    groups: dict[str, list[int]] = {}
    for at, name in enumerate(owners):
        groups.setdefault(variable(name), []).append(at)
    for name, own in groups.items():
        flipped = points.copy()
        flipped[:, own] *= -1
        cure = (
            f"If the sign means nothing, keep {name} to one half of its space; or use `tempering`."
        )
        yield flipped, f"Changing the sign of {name}", cure
        if 1 < len(own) <= _MOST_LABELS:
            swapped = points.copy()
            for first, second, *_ in (each for each in groups.values() if len(each) == len(own)):
                swapped[:, [first, second]] = points[:, [second, first]]
            cure = f"Order {name}, as Stan's `ordered` does, so that the labels cannot switch."
            yield swapped, f"Swapping the first two labels of {name}", cure
