"""A contestant's verdict: the policy's on each of its seeds, and tests of the seeds together."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from samplers.core.records import Array
from sim.diagnostics.quantile_check import ESS_A_CHAIN, Replicates
from sim.diagnostics.verdict import MIXING, Flag, Verdict
from sim.targets.target import Target

_OFTEN = 0.25  # of the seeds; a judgement
_TYPICAL = (*MIXING, "too few sweeps")  # these vary by chance, so the median seed speaks for them


class Trial(NamedTuple):
    """One chain on one seed."""

    verdict: Verdict  # without the truth, if the seeds are to be held to that together
    draws: Array  # of a few parameters; they may be thinned, or resampled by their weights
    length: int  # before thinning
    ess: float  # the smallest over each parameter and its centred square; 0 if undefined
    proposals: int = 0  # if it proposes until one is accepted
    places: tuple[int, ...] = ()  # among the target's parameters, if `draws` are not the first


def judge_seeds(trials: Sequence[Trial], target: Target) -> Verdict:
    """A problem must show in a quarter of the seeds, and never in one alone; otherwise it is a
    note. A test of them together must still fail without the one that strayed furthest."""
    flags = list(_common(trials))
    if (proposals := sum(each.proposals for each in trials)) and (
        np.median([each.length for each in trials]) < ESS_A_CHAIN
    ):
        reason = f"it accepted {sum(each.length for each in trials):,} of {proposals:,} proposals"
        flags.append(Flag("hopeless", "problem", reason))
    moving = [each for each in trials if each.ess and "stuck" not in each.verdict.topics]
    if moving and Verdict.of(flags).word not in ("biased", "hopeless", "unreliable", "stuck"):
        together = _together(moving, target)
        if reason := together(Replicates.pooled_bias) or together(Replicates.typical_bias):
            flags.append(Flag("biased", "problem", reason))
        if reason := together(Replicates.disagreement):
            flags.append(Flag("high R-hat", "problem", reason))
    known = target.truth.known
    return Verdict.of(flags, "agrees with the truth" if known else "the seeds agree; truth unknown")


def thinned(draws: Array, count: int) -> Array:
    """At most `count` rows, evenly spread."""
    return draws[np.linspace(0, len(draws) - 1, min(count, len(draws))).astype(int)]


def _common(trials: Sequence[Trial]) -> Iterator[Flag]:
    seeds, by_topic = len(trials), defaultdict[str, list[Flag]](list)
    for flag in (flag for each in trials for flag in each.verdict.flags):
        by_topic[flag.topic].append(flag)
    by_topic.pop("stopped", None)  # a sampler that gives up is judged by the draws that it made
    for topic, flags in by_topic.items():
        enough = seeds / 2 if topic in _TYPICAL else max(min(2, seeds), _OFTEN * seeds)
        grave = [flag for flag in flags if flag.severity == "problem"]
        if topic in _TYPICAL and len(flags) <= enough:
            continue
        shown = grave if len(grave) >= enough else flags
        reason = f"{len(shown)} of {seeds} seeds went wrong; in one, {shown[0].reason}"
        yield Flag(topic, "problem" if len(grave) >= enough else "note", reason)


def _together(
    trials: Sequence[Trial], target: Target
) -> Callable[[Callable[[Replicates], str]], str]:
    """A function that gives the first reason that a test finds in any parameter."""
    length, count = min(len(each.draws) for each in trials), len(target.parameters)
    chains = np.stack([thinned(each.draws, length) for each in trials])
    ess = min(float(np.median([each.ess for each in trials])), length)
    places = trials[0].places or range(chains.shape[-1])
    columns = [
        Replicates(target.parameters[index], values, target.truth.of(index), ess, count)
        for index, values in zip(places, np.moveaxis(chains, -1, 0), strict=True)
    ]
    return lambda test: next(
        (reason for each in columns if (reason := test(each)) and test(each.without_stray())), ""
    )
