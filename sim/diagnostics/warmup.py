"""What one chain's warm-up did with the `auto` or `low-rank` metric: in words, and to be drawn."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from samplers.core.learning import Extension, Refit, Search, Settled
from samplers.core.records import Array
from samplers.formatting import counted, figure
from sim.run import Run

SDS = 2.0  # the size of an ellipse
_ANGLES = np.linspace(0, 2 * np.pi, 65)
_MOST_POINTS, _NAMED, _SLIGHT = 400, 3, 0.05


@dataclass(frozen=True, eq=False)
class WarmupStory:
    """Places are in the plane of a pair of sampled coordinates."""

    words: str
    chain: int
    trails: list[Array]  # each chain's climb to its start; none if there was no search
    draws: Array  # the later of this chain's so far
    ellipses: list[Array]  # of each metric so far, round the draws from which it was fitted
    straightened: list[str] | None  # the names of the axes of those last two, if there is a map


def warmup_story(run: Run, chain: int, pair: tuple[int, int], stop: int) -> WarmupStory | None:
    """As things stood after `stop` iterations. None with any other metric."""
    every = [run.learning(each) for each in range(run.chains)]
    if (learning := every[chain]) is None or not learning.refits:
        return None
    names, stop = run.target.sampled_parameters, min(stop, run.warmup)
    columns = [min(index, len(names) - 1) for index in pair]
    refits = [it for it in learning.refits if it.iteration <= stop]
    straightening = refits[-1].straightening
    values = np.column_stack([run.space(True).read(chain, 0, stop, at) for at in columns])
    found = []
    if straightening:
        from sim.straightened import effects_in, straightened_names  # which loads kernels

        found = [run.naming.labelled(it.words) for it in effects_in(run.target, straightening)]
        values = straightening.to_straight(run.positions(chain, 0, stop, sampled=True))[:, columns]
        names = straightened_names(run.target, straightening)
    ellipses = []
    for refit in (it for it in refits if it.straightening is straightening):
        centre = values[refit.iteration // 2 : max(refit.iteration, 1)].mean(axis=0)
        sizes, directions = np.linalg.eigh(refit.metric.block(columns))
        circle = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
        ellipses.append(centre + SDS * circle * np.sqrt(np.abs(sizes)) @ directions.T)
    last = learning.refits[-1]
    sentences = [
        _of_search(learning.search) if learning.search else "",
        _of_extension(learning.extension) if learning.extension and refits[-1] is last else "",
        _of_map(found) if found else "",
        _of_metric(refits[-1], names),
        _of_step(learning.settled) if learning.settled and stop == run.warmup else "",
    ]
    return WarmupStory(
        " ".join(filter(None, [f"Chain {chain + 1}:" if run.chains > 1 else "", *sentences])),
        chain,
        [it.search.trail[:, columns] for it in every if it and it.search],
        values[stop // 3 :: 1 + stop // _MOST_POINTS],
        ellipses,
        [run.naming.labelled(names[at]) for at in columns] if straightening else None,
    )


def _of_search(search: Search) -> str:
    steps = counted(search.steps, "L-BFGS step")
    climb = f"{steps} raised the log density by {figure(search.rise)}"
    if search.has_left:
        return f"Its own start led where there is almost no mass. From another, {climb}."
    rivals = f"; {counted(search.rivals, 'other start')} did no better" if search.rivals else ""
    return f"{climb}{rivals}."


def _of_extension(extension: Extension) -> str:
    why = "log density was still drifting" if extension.drifted else "paths were still long"
    return f"The {why}, so warm-up took {extension.iterations:,} more iterations, not shown."


def _of_map(found: list[str]) -> str:
    told, rest = found[:_NAMED], len(found) - _NAMED
    more = [f"{counted(rest, 'more array')} had a scale too."] if rest > 0 else []
    return " ".join(["Warm-up straightened a funnel:", *told, *more])


def _of_metric(refit: Refit, names: Sequence[str]) -> str:
    metric, dim = refit.metric, len(names)
    if not refit.iteration:
        return "The first metric is a guess from the gradient."
    if dim == 1:
        return "With one parameter, the metric is just its scale."
    if not len(metric.stretches):
        return "The metric is diagonal: no correlation worth its cost held up on held-out draws."
    strongest = int(np.abs(np.log(metric.stretches)).argmax())
    shares = np.abs(metric.axes[strongest] / metric.factor[0])
    leading = [at for at in np.argsort(-shares)[: _NAMED + 1] if shares[at] >= shares.max() / 3]
    mix = ", ".join(names[at] for at in leading[:_NAMED])
    mix += " and more" if len(leading) > _NAMED else ""
    width, count = float(np.sqrt(metric.stretches[strongest])), len(metric.stretches)
    return (
        f"The metric is {'dense' if count == dim else 'low-rank'}: held-out draws confirmed "
        f"{counted(count, 'direction')} that scales alone miss. "
        f"{'The strongest' if count > 1 else 'It'} ({mix}) is {figure(max(width, 1 / width), 2)}× "
        f"{'wider' if width > 1 else 'narrower'}."
    )


def _of_step(settled: Settled) -> str:
    steered, step = figure(settled.steered, 2), figure(settled.step_size, 2)
    if settled.enough_depth:
        steps = 2**settled.enough_depth - 1
        return (
            f"These draws are near normal, so a path stops after {steps} steps of {step}. "
            "Its draw is then about a quarter of an orbit on, and nearly independent."
        )
    if settled.step_size < (1 - _SLIGHT) * settled.steered:
        return (
            f"The step was cut from {steered} to {step}, since some paths were "
            f"{figure(settled.unevenness, 2)}× as stiff as most."
        )
    return f"A step of {step} meets the target acceptance."
