"""Integrates a density along many lines at once, each with panels of its own, and finds crests."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samplers.core.records import Array
from sim.targets.plane.peaks import REACH
from sim.targets.plane.quadrature import BOOLE, EVEN, FOURTH_DIFFERENCE, LADDER, RIM

Indices = NDArray[np.intp]
OnLines = Callable[[Indices, Array], Array]  # of which lines, and how far along; they broadcast

_AIM = 3e-7  # the most error that a panel may keep, as a share of its line's mass
_MOST_ROUNDS = 70
_NEGLIGIBLE = 40.0  # in log density
_ROUNDING = 1e-14  # of a log density, as a share of its size
_SIXTEENTHS = np.linspace(0, 1, 17)[:, None]
_NEW = np.arange(17) % 4 > 0
_QUARTERS = np.arange(5)[:, None] + 4 * np.arange(4)  # each quarter's five nodes, of the seventeen
_DOUBLINGS = REACH / 2.0 ** np.arange(38)
_RUNGS = np.concatenate([-_DOUBLINGS, [0.0], _DOUBLINGS[::-1]])


class Integrals(NamedTuple):
    log_masses: Array  # of each line
    errors: Array  # the share of each line's mass that could not be resolved
    rim_shares: Array
    nodes: Array  # of a single line: a column of five for each panel, in order
    values: Array


@np.errstate(all="ignore")
def integrate_lines(
    log_density: OnLines, through: Array, most_panels: int, for_variance: bool = False
) -> Integrals:
    """`through` has a row for each line, of points (or NaNs) where its panels should have edges.
    A panel is quartered while it has error that matters, or may hide a peak between its nodes."""
    count = len(through)
    ladder = np.tile([*-LADDER, 0.0, *LADDER], (count, 1))
    edges = np.sort(np.hstack([ladder, np.clip(through, -REACH, REACH)]))
    line, step = np.nonzero(np.diff(edges) > 0)
    nodes = edges[line, step] * (1 - EVEN[:, None]) + edges[line, step + 1] * EVEN[:, None]
    values = log_density(line, nodes)
    results = np.zeros((3, count))
    for rounds_left in range(_MOST_ROUNDS, -1, -1):
        highest, tops = values.max(axis=0), np.full(count, -1e308)
        np.maximum.at(tops, line, highest)
        top, widths = tops[line], nodes[4] - nodes[0]
        heights = np.exp(values - top)
        masses, errors = widths * (BOOLE @ heights), widths * np.abs(FOURTH_DIFFERENCE @ heights)
        totals = np.bincount(line, masses, count)
        shares = errors / totals[line]
        if for_variance:
            squares = (nodes[2] - masses @ nodes[2] / masses.sum()) ** 2 + widths**2 / 12
            shares = np.maximum(shares, errors * squares / (masses @ squares))
        hides = _may_hide_a_peak(values, highest, top)
        rough = hides | (shares > _AIM + _ROUNDING * np.abs(top))
        panels = np.bincount(line, minlength=count)
        split = rough & (widths > 1e-14 * np.abs(nodes[2])) & (panels[line] < most_panels)
        split &= rounds_left > 0
        done = (panels > 0) & (np.bincount(line, split, count) == 0)
        left = np.bincount(line, np.where(rough, shares + hides * masses / totals[line], 0), count)
        rim = np.bincount(line, masses * (np.abs(nodes[2]) > RIM), count) / totals
        results[:, done] = np.array([tops + np.log(totals), left, np.nan_to_num(rim)])[:, done]
        if not split.any():
            break
        kept = ~split & ~done[line]
        finer, found = _quartered(log_density, line[split], nodes[:, split], values[:, split])
        line = np.concatenate([line[kept], np.tile(line[split], 4)])
        nodes, values = np.hstack([nodes[:, kept], finer]), np.hstack([values[:, kept], found])
    order = np.argsort(nodes[0]) if count == 1 else slice(0)
    return Integrals(results[0], results[1], results[2], nodes[:, order], values[:, order])


def _may_hide_a_peak(values: Array, highest: Array, top: Array) -> NDArray[np.bool_]:
    """A parabola can turn between nodes if some step is smaller than the bend in the steps. And
    the panel that holds a line's best value must not be steep, whatever its shape."""
    steps = np.diff(values, axis=0)
    bend, noise = (steps[:-1] - steps[1:]).max(axis=0), 10 * _ROUNDING * np.abs(highest)
    turns = (steps[0] > -bend) & (steps[3] < bend) & (bend > 1 + noise) & (bend < np.inf)
    fall = highest - values.min(axis=0)
    steep = (highest == top) & (fall > 8 + noise) & (fall < np.inf)
    return steep | (turns & (highest + bend > top - _NEGLIGIBLE))


def _quartered(
    log_density: OnLines, line: Indices, nodes: Array, values: Array
) -> tuple[Array, Array]:
    finer = nodes[0] + (nodes[4] - nodes[0]) * _SIXTEENTHS
    found = np.empty_like(finer)
    finer[::4], found[::4], found[_NEW] = nodes, values, log_density(line, finer[_NEW])
    return finer[_QUARTERS].reshape(5, -1), found[_QUARTERS].reshape(5, -1)


@np.errstate(all="ignore")
def crests(function: OnLines, count: int, most: int) -> tuple[Array, Array]:
    """The places and heights of each line's highest local maxima; NaN and −∞ where it has fewer."""

    def heights_at(line: Indices, along: Array) -> Array:
        return np.fmax(function(line, along), -np.inf)

    lines = np.arange(count)[:, None]
    values = np.broadcast_to(heights_at(lines, _RUNGS), (count, len(_RUNGS)))
    inner = values[:, 1:-1]
    stands_out = inner - 1e-9 * np.abs(inner) > np.minimum(values[:, :-2], values[:, 2:])
    inner = np.where(
        (inner > values[:, :-2]) & (inner >= values[:, 2:]) & stands_out, inner, -np.inf
    )
    best = np.argsort(-inner)[:, :most]
    line, rank = np.nonzero(inner[lines, best] > -np.inf)
    places, heights = np.full((count, most), np.nan), np.full((count, most), -np.inf)
    if len(line):
        low, high, each = (
            _RUNGS[best[line, rank]],
            _RUNGS[best[line, rank] + 2],
            np.arange(len(line)),
        )
        for _ in range(16):
            tried = low + (high - low) * _SIXTEENTHS
            found = heights_at(line, tried)
            at = found.argmax(axis=0)
            low, high = tried[np.maximum(at - 1, 0), each], tried[np.minimum(at + 1, 16), each]
        places[line, rank], heights[line, rank] = tried[at, each], found[at, each]
    return np.where(np.abs(places) < 1e-15, 0.0, places), heights
