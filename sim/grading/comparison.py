"""A sampler's draws beside the truth, in few enough numbers to keep with its grade."""

from typing import NamedTuple

import numpy as np

from samplers.core.records import Array
from sim.grading.exam import Exam

_BINS, _DOTS = 40, 1500
_TAIL = 0.002  # of each side's draws, left out of the picture
_OWN_TAIL = 0.02  # the same for the sampler's, which may have strayed without limit
_HEAVY = 5.0  # times the middle 80%, at most, that is shown beyond it


class Histograms(NamedTuple):
    name: str
    edges: Array
    own: Array  # densities
    true: Array


class Comparison(NamedTuple):
    target: str
    histograms: tuple[Histograms, ...]  # of one coordinate, or of two
    own: Array  # some draws of those
    true: Array


def compare(exam: Exam, draws: Array, first: tuple[int, ...]) -> Comparison:
    """The coordinates that are `first` are shown, and others if those are not two."""
    shown = sorted(list(dict.fromkeys([*first, *range(len(exam.names))]))[:2])
    own, true = draws[:, shown], exam.draws[:, shown]
    each = zip(shown, own.T, true.T, strict=True)
    histograms = tuple(_histograms(exam.names[at], *values) for at, *values in each)
    count = min(_DOTS, len(own))
    own, true = (it[np.linspace(0, len(it) - 1, count).astype(int)] for it in (own, true))
    return Comparison(exam.title, histograms, own, true)


def _histograms(name: str, own: Array, true: Array) -> Histograms:
    least, low, high, most = np.quantile(true, [_TAIL, 0.1, 0.9, 1 - _TAIL])
    ends = [least, most, *np.quantile(own, [_OWN_TAIL, 1 - _OWN_TAIL])]
    room = _HEAVY * (high - low) / 2
    edges = np.linspace(max(min(ends), low - room), min(max(ends), high + room), _BINS + 1)
    heights = (np.histogram(it, edges)[0] / len(it) / np.diff(edges) for it in (own, true))
    return Histograms(name, edges, *heights)
