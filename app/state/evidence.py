"""The numbers behind a finding's picture, already on the scales that it asks for."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from app.state.cursor import place_name
from samplers.canvas import Range, pairs, span_of
from samplers.core.records import Array
from sim.diagnostics.plot_data import some_divergences
from sim.draws import Draws
from sim.findings.finding import Axis, Finding, Pair, Replay, Slopes, Trace

_DRAWS, _DIVERGENCES, _TRACE_POINTS = 6000, 300, 1200
_PATH_ROOM = 0.6  # how far beyond the draws a path is followed, as a share of their range


@dataclass(frozen=True, eq=False)
class Evidence:
    kind: Literal["pair", "trace", "path", "slopes"]
    x: Axis
    y: Axis
    spans: tuple[Range, Range]
    chains: list[Array]  # the points of each
    by_chain: bool = False
    picked: int | None = None  # the chain to pick out
    places: list[tuple[int, int]] = field(default_factory=list)  # of the marked divergences
    divergent: Array = field(default_factory=lambda: np.zeros((0, 2)))
    band: Range | None = None
    band_label: str = ""
    path: Array | None = None  # from its start to the end at which it failed
    replayed: tuple[int, int] | None = None
    path_label: str = ""


def scaled(values: ArrayLike, axis: Axis) -> Array:
    values = np.asarray(values, float)
    with np.errstate(all="ignore"):
        if axis.scale == "log":
            return np.log10(values)
        return np.arcsinh(values / 2) / np.log(10) if axis.scale == "symlog" else values


def evidence(draws: Draws, finding: Finding, stop: int) -> Evidence | None:
    """A finding with no picture of its own gets the trace of its first parameter."""
    return _labelled(draws, _evidence(draws, finding, stop))


def _labelled(draws: Draws, found: Evidence | None) -> Evidence | None:
    if found is None:
        return None
    say = draws.naming.labelled
    x, y = (axis._replace(parameter=say(axis.parameter)) for axis in (found.x, found.y))
    return replace(found, x=x, y=y, band_label=say(found.band_label))


def _evidence(draws: Draws, finding: Finding, stop: int) -> Evidence | None:
    picture = finding.picture
    if isinstance(picture, Slopes):
        return _slopes(picture)
    if isinstance(picture, Replay):
        return _replay(draws, picture, stop)
    if isinstance(picture, Pair):
        return _pair(draws, picture, stop)
    named = [name for name in finding.parameters if name in draws.names]
    return trace(draws, picture or Trace(Axis([*named, draws.names[0]][0])), stop)


def trace(draws: Draws, picture: Trace, stop: int) -> Evidence | None:
    """Kept draws count from 1. Where warm-up stopped, each chain is drawn as far as it got."""
    y, first = picture.y, draws.warmup - 1
    start = 0 if picture.with_warmup or stop <= draws.warmup else draws.warmup
    stops = [draws.reached(chain) if draws.stopped else stop for chain in range(draws.chains)]
    if max(stops) <= start:
        return None
    x, index = Axis("draw"), draws.index(y.parameter)
    if max(stops) <= draws.warmup:
        x, first = Axis("iteration of warm-up"), -1
    chains = []
    for chain, end in enumerate(stops):
        values = scaled(draws.read(chain, start, end, index) if end > start else [], y)
        kept = _extremes(values)
        chains.append(pairs(start + kept - first, values[kept]))
    places = some_divergences(draws, start, stop, _DIVERGENCES)
    marks = pairs([at - first for _, at in places], _at(draws, places, y))
    spans = span_of([start - first, max(stops) - first], 0.01), span_of(np.vstack(chains)[:, 1])
    warming = (-np.inf, 0.5) if start < draws.warmup < max(stops) else None
    y = y._replace(parameter=draws.labels[index])
    return Evidence(
        "trace", x, y, spans, chains, True, picture.chain, places, marks, warming, "warm-up"
    )


def _extremes(values: Array) -> NDArray[np.intp]:
    """The places of each block's lowest and highest, so that thinning hides no excursion."""
    if len(values) <= _TRACE_POINTS:
        return np.arange(len(values))
    blocks = np.array_split(np.arange(len(values)), _TRACE_POINTS // 2)
    return np.unique([[at[values[at].argmin()], at[values[at].argmax()]] for at in blocks])


def _at(draws: Draws, places: list[tuple[int, int]], axis: Axis) -> Array:
    index = draws.index(axis.parameter)
    return scaled([draws.read(chain, at, at + 1, index)[0] for chain, at in places], axis)


def _pair(draws: Draws, picture: Pair, stop: int) -> Evidence | None:
    axes, start = (picture.x, picture.y), draws.warmup
    if stop <= start:
        return None
    stride = 1 + (stop - start) * draws.chains // _DRAWS

    def column(chain: int, axis: Axis) -> Array:
        return scaled(draws.read(chain, start, stop, draws.index(axis.parameter))[::stride], axis)

    chains = [pairs(*(column(chain, axis) for axis in axes)) for chain in range(draws.chains)]
    places = some_divergences(draws, start, stop, _DIVERGENCES)
    marks = pairs(*(_at(draws, places, axis) for axis in axes))
    x, y = map(span_of, np.vstack([*chains, marks]).T)
    band = None
    if picture.band:  # on a log scale, an end at or below zero is infinitely far
        low, high = np.nan_to_num(scaled(picture.band, picture.x), nan=-np.inf).tolist()
        band = low, high
    found = Evidence("pair", *axes, (x, y), chains, picture.by_chain, None, places, marks)
    return replace(found, band=band, band_label=picture.band_label)


def _replay(run: Draws, picture: Replay, stop: int) -> Evidence | None:
    behind, place = picture.behind, picture[:2]
    recording, target = run.replay(*place), run.target
    assert target is not None
    states = np.sort(recording.whole.states)
    ends = [recording.path.energy[at] if at else -np.inf for at in (states[0], states[-1])]
    is_backward = np.nan_to_num(ends, nan=np.inf).argmax() == 0
    states = states[states <= 0][::-1] if is_backward else states[states >= 0]
    with np.errstate(all="ignore"):
        rows = target.reported(recording.path.position[states])

    def along(axis: Axis) -> Array:
        return scaled(rows[:, run.index(axis.parameter)], axis)

    label = f"the path that failed: chain {place[0] + 1}, {place_name(place[1], run.warmup)}"
    if isinstance(behind, Pair) and (found := _pair(run, behind, stop)):
        path = pairs(along(behind.x), along(behind.y))
        x, y = (_widened(span, each) for span, each in zip(found.spans, path.T, strict=True))
    else:
        axis = behind.x if isinstance(behind, Pair) else behind.y
        path = pairs(np.arange(len(states)), along(axis))
        x, y = span_of(path[:, 0]), span_of(path[:, 1], 0.12)
        found = Evidence("path", Axis("leapfrog step"), axis, (x, y), [])
    return replace(found, spans=(x, y), path=path, replayed=place, path_label=label)


def _widened(span: Range, values: Array) -> Range:
    room = _PATH_ROOM * (span[1] - span[0])
    return span_of([*span, *np.clip(values, span[0] - room, span[1] + room)], 0.02)


def _slopes(picture: Slopes) -> Evidence:
    points = pairs(picture.differenced, picture.supplied)
    x = Axis(f"slope in {picture.parameter}, by differences")
    return Evidence("slopes", x, Axis("slope supplied"), (span_of(points),) * 2, [points])
