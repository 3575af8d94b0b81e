"""The numbers behind the Pairs panel. Any `Draws` will do."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from samplers.canvas import Range, span_of
from samplers.core.records import Array
from samplers.core.weights import by_weight
from sim.diagnostics.plot_data import some_divergences
from sim.draws import Draws

_USUAL_COUNT = 3
_DRAWS, _DIVERGENCES = 2400, 150
_SKEWED = 4.0  # how much longer the upper tail must be than the lower, for a log scale


@dataclass(frozen=True, eq=False)
class Scatter:
    names: tuple[str, ...]
    logs: tuple[bool, ...]  # for these, the values are log₁₀
    spans: tuple[Range, ...]
    points: Array  # the newest draws, a row each
    places: list[tuple[int, int]]  # the chain and iteration of each marked divergence
    divergent: Array


def few(names: Sequence[str], pair: tuple[int, int]) -> tuple[int, ...]:
    """The pair in view, and then others from as many different arrays as may be."""
    chosen = dict.fromkeys(pair)
    taken = {names[index].partition("[")[0] for index in chosen}
    firsts = (at for at, name in enumerate(names) if name.partition("[")[0] not in taken)
    for index in (next(firsts, pair[0]), *range(min(len(names), 2 * _USUAL_COUNT))):
        if len(chosen) < _USUAL_COUNT:
            chosen[index] = None
    return tuple(chosen)


def scatter(
    draws: Draws, indices: Sequence[int], logs: Sequence[bool] | None, stop: int
) -> Scatter:
    """Without `logs`, a positive parameter that is piled up against zero gets a log scale."""
    start = max(stop - _DRAWS // draws.chains, draws.warmup)
    points = np.stack([draws.values(index, start, stop).ravel() for index in indices], axis=1)
    if draws.is_weighted:
        points = points[by_weight(draws.statistic("log_weight", start, stop))]
    places = some_divergences(draws, draws.warmup, stop, _DIVERGENCES)
    rows = [draws.positions(chain, at, at + 1)[0, list(indices)] for chain, at in places]
    both = np.vstack([points, *rows])
    wanted = map(_is_piled_up, both.T) if logs is None else logs
    is_log = tuple(bool(it and (each > 0).all()) for it, each in zip(wanted, both.T, strict=True))
    both[:, is_log] = np.log10(both[:, is_log])
    spans = tuple(_span(each[: len(points)], each[len(points) :]) for each in both.T)
    names = tuple(draws.labels[index] for index in indices)
    return Scatter(names, is_log, spans, both[: len(points)], places, both[len(points) :])


def _is_piled_up(values: Array) -> bool:
    if not np.isfinite(values).all():
        return False
    middle, high = np.quantile(values, [0.5, 0.995])
    return bool(high > _SKEWED * middle)


def _span(values: Array, divergent: Array) -> Range:
    finite = values[np.isfinite(values)]
    return span_of([*(np.quantile(finite, [0.001, 0.999]) if finite.size else []), *divergent])
