"""Whether draws can be believed: those of a run, of a lane, or of a contestant's many seeds."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from samplers.core.records import Array
from samplers.formatting import figure, to_error
from sim.diagnostics.quantile_check import ESS_A_CHAIN, R_HAT_LIMIT, Replicates, share_below
from sim.diagnostics.weighted import Weighing
from sim.report import Parameter, Report
from sim.targets.target import Target

_STUCK_SHARE, _DIVERGENT_SHARE = 0.01, 0.01  # of a chain's transitions: that move, that diverge
FEWEST_IACTS = 50  # in an ensemble's sweeps, for its ESS to be trusted


class Verdict(NamedTuple):
    word: str
    reason: str
    remark: str = ""  # a warning in a word or two

    @property
    def is_fit(self) -> bool:
        """Whether it may be ranked. Doubtful draws have divergences, but no sign of harm."""
        return self.word in ("sound", "doubtful")

    def __str__(self) -> str:
        return f"{self.word}: {self.reason}"


class Evidence(NamedTuple):
    """What was found of some draws. Each fault holds its reason, or nothing."""

    ess: float  # a chain
    divergences: int
    agreement: str  # what can be said if there is no fault
    biased: str = ""
    violated: str = ""
    hopeless: str = ""
    stuck: str = ""
    broken: str = ""
    apart: str = ""
    divergent: str = ""
    heavy: str = ""
    brief: str = ""

    @property
    def verdict(self) -> Verdict:
        """The gravest that applies."""
        diverged = f"{self.divergences:,} diverged" * bool(self.divergences)
        short = f"an ESS of {self.ess:.0f} a chain is too small to trust"
        doubt = f"no bias is proven, but {_diverged(self.divergences)}, which can hide one"
        ladder = (
            Verdict("biased", self.biased, "biased"),
            Verdict("biased", self.violated, "envelope violated"),
            Verdict("hopeless", self.hopeless, "low ESS"),
            Verdict("unreliable", self.heavy, "high Pareto k"),
            Verdict("stuck", self.stuck, "stuck"),
            Verdict("broken", self.broken, "broken"),
            Verdict("unconverged", self.apart, "high R-hat"),
            Verdict("divergent", self.divergent, "divergent"),
            Verdict("unconverged", short * (not self.ess >= ESS_A_CHAIN), diverged or "low ESS"),
            Verdict("unconverged", self.brief, "too few sweeps"),
            Verdict("doubtful", doubt * bool(diverged), diverged),
            Verdict("sound", self.agreement),
        )
        return next(verdict for verdict in ladder if verdict.reason)


class Trial(NamedTuple):
    """One chain on one seed. Its counts are of the kept draws."""

    draws: Array  # of a few parameters; they may be thinned
    length: int  # before thinning
    ess: float  # the smallest over each parameter and its centred square; 0 if undefined
    moves: int
    divergences: int = 0
    violations: int = 0
    proposals: int = 0  # if it proposes until one is accepted
    places: tuple[int, ...] = ()  # among the target's parameters, if `draws` are not the first
    weighing: Weighing | None = None  # if they were weighted, and `draws` are resampled from them
    walkers: int = 1  # if more, `draws` hold each one's path in turn


def judge_seeds(trials: Sequence[Trial], target: Target, broken: str = "") -> Verdict:
    """A fault must be larger than chance would make it. Of several seeds, it must show in a
    quarter, never in one alone, and still be there without the one that strayed furthest."""
    seeds, often = len(trials), max(min(2, len(trials)), len(trials) / 4)
    moving = [each for each in trials if each.ess and each.moves >= _STUCK_SHARE * each.length]
    stuck, lengths = seeds - len(moving), [each.length for each in trials]
    tallies = [(each.divergences, each.violations, each.proposals) for each in trials]
    divergences, violations, proposals = np.sum(tallies, axis=0).tolist()
    is_known = any(map(target.truth.of, range(trials[0].draws.shape[1])))
    counts = {"envelope violation": violations, "stuck seed": stuck}
    notes = ["agrees with the truth" if is_known else "the seeds agree; truth unknown"]
    notes += [f"{count:,} {name}{'s' * (count > 1)}" for name, count in counts.items() if count]

    faults = {}
    if sum(each.violations > 0 for each in trials) >= often:
        faults["violated"] = _violated(violations)
    if proposals and np.median(lengths) < ESS_A_CHAIN:
        faults["hopeless"] = f"it accepted {sum(lengths):,} of {proposals:,} proposals"
    weighings = [each.weighing for each in trials if each.weighing]
    if len(heavy := [each for each in weighings if each.is_heavy]) >= often:
        faults["heavy"] = f"Pareto k was too high in {len(heavy)} of {seeds} seeds"
    if weighings and stuck >= often:
        faults["hopeless"] = f"too few draws had any weight in {stuck} of {seeds} seeds"
    if stuck >= often:
        faults["stuck"] = f"the chain hardly moved in {stuck} of {seeds} seeds"
    if not faults:
        shared = _shared(moving, target)
        faults["biased"] = shared(Replicates.pooled_bias) or shared(Replicates.typical_bias)
        faults["apart"] = shared(Replicates.disagreement)
    # Frequent divergences mark a region that the paths cannot enter, whether or not the quantiles
    # show it yet. But those at the edge of the support are harmless, and the truth can clear them.
    count = sum(each.divergences > _DIVERGENT_SHARE * each.length for each in trials)
    if count >= often and not (is_known and _has_edge(target)):
        share = f"over {_DIVERGENT_SHARE:.0%} of transitions"
        faults["divergent"] = f"{share} diverged in {count} of {seeds} seeds"
    ess = float(np.median([each.ess for each in trials]))
    faults["brief"] = too_few_sweeps(ess, trials[0].walkers)
    return Evidence(ess, divergences, "; ".join(notes), broken=broken, **faults).verdict


def judge_run(report: Report) -> Verdict:
    divergences = report.divergences
    are_apart = any(each.estimate.r_hat > R_HAT_LIMIT for each in report.parameters)
    return Evidence(
        least_ess(report)[0] / report.chains,
        divergences,
        "agrees with the truth" if report.truth.known else "truth unknown",
        biased=_bias(report.biased[0]) if report.biased else "",
        violated=_violated(report.violations),
        stuck=_stall(report) if report.stalled else "",
        broken="; ".join(report.origin.broken.values()),
        heavy=heavy_tail(report.weighing),
        brief=too_few_sweeps(least_bulk_ess(report) / report.chains, report.walkers),
        apart="the chains disagree" * are_apart,
        divergent=_diverged(divergences) * (divergences > _DIVERGENT_SHARE * report.total_draws),
    ).verdict


def truth_verdict(report: Report) -> str:
    """How the draws compare with the truth, and how that was found if it is numerical."""
    truth = report.truth
    if not truth.known:
        return f"The truth is unknown: {truth.method.rstrip('.')}."
    return _comparison(report) + f" The truth is by {truth.method}." * (truth.method != "formula")


def _comparison(report: Report) -> str:
    verdict = judge_run(report)
    if report.biased:
        return f"The draws are {verdict.reason}."
    if verdict.word == "unreliable":
        return f"The weights are too uneven to judge by: {_beside(report.parameters)}."
    if report.weighing and report.weighing.populations == 1:
        return "One population has no error to judge by. Take more chains or more draws."
    if verdict.word == "stuck":
        return f"These {verdict.reason}."
    if any(each.truth and each.check is None for each in report.parameters):
        return "Too few effective draws to judge against the truth."
    if verdict.word == "broken":
        return (
            "The switch's bias is still hidden in the Monte Carlo error. A longer step or more "
            "draws will bring it out."
        )
    if verdict.word == "sound":
        return "The draws agree with the truth, within their Monte Carlo error."
    doubt = _diverged(report.divergences) or verdict.reason
    return f"No bias is proven, but {doubt}, so one may be hidden: {_beside(report.parameters)}."


def heavy_tail(weighing: Weighing | None) -> str:
    if not (weighing and weighing.is_heavy):
        return ""
    return (
        f"Pareto k is {figure(weighing.pareto_k, 2)}, above {weighing.k_limit:.2f}: a few draws "
        "hold most of the weight, so neither the estimates nor their errors can be trusted"
    )


def too_few_sweeps(ess: float, walkers: int) -> str:
    """A sweep's IACT is walkers × sweeps / ESS, so an ensemble runs for ESS / walkers of them."""
    if walkers == 1 or not ess < FEWEST_IACTS * walkers:
        return ""
    return (
        f"the sweeps last only {math.floor(ess / walkers * 10) / 10:g} IACTs, under {FEWEST_IACTS}"
    )


def least_bulk_ess(report: Report) -> float:
    return float(np.fmin.reduce([math.nan, *(each.estimate.ess for each in report.judged)]))


def least_ess(report: Report) -> tuple[float, str, str]:
    """With its kind and its parameter. An ESS that was not estimated is passed over."""
    kinds = (
        (value, kind, each.name)
        for each in report.parameters
        for value, kind in ((each.estimate.ess, "Bulk"), (each.estimate.ess_tail, "Tail"))
    )
    return min((each for each in kinds if not math.isnan(each[0])), default=(0.0, "", ""))


def thinned(draws: Array, count: int) -> Array:
    """At most `count` rows, evenly spread."""
    return draws[np.linspace(0, len(draws) - 1, min(count, len(draws))).astype(int)]


def _shared(trials: Sequence[Trial], target: Target) -> Callable[[Callable[..., str]], str]:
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


def _has_edge(target: Target) -> bool:
    if target.sampled_view is None:
        return False
    low, high = target.sampled_view.T
    shares = np.random.default_rng(0).uniform(-0.1, 1.1, (500, target.dim))
    return bool(np.isinf(target.log_values(low + (high - low) * shares)).any())


def _violated(count: int) -> str:
    return f"the density rose above the envelope at {count:,} proposals" * bool(count)


def _diverged(count: int) -> str:
    return f"{count:,} transition{'s' * (count > 1)} diverged" * bool(count)


def _stall(report: Report) -> str:
    """A chain that hardly moves has no error to judge by, so the plain figures must speak."""
    ess = report.stalled[0].estimate.ess
    worth = "never moved" if math.isnan(ess) else f"are worth only {ess:.0f}"
    return f"{report.total_draws:,} draws {worth}, and cannot be trusted: {_beside(report.stalled)}"


def _beside(parameters: Sequence[Parameter]) -> str:
    """The figures of the parameter that is furthest out, beside the true ones."""
    known = [(each.name, each.estimate, each.truth) for each in parameters if each.truth]
    misses = [math.hypot(a.mean - b.mean, a.sd - b.sd) / b.sd for _, a, b in known]
    name, found, exact = known[int(np.nan_to_num(misses, nan=-1).argmax())]
    shown = partial(to_error, error=found.mcse, spread=found.sd or exact.sd)
    truth = f"the truth is {shown(exact.mean)} and {shown(exact.sd)}"
    if math.isnan(exact.mean + exact.sd):
        truth = f"the true median is {shown(float(exact.quantile(np.array(0.5))))}"
    return f"{name} has mean {shown(found.mean)} and sd {shown(found.sd)}, where {truth}"


def _bias(parameter: Parameter) -> str:
    check = parameter.check
    assert check is not None
    if check.strays:
        return (
            f"further from the truth than any error allows: {check.strays:.0%} of "
            f"{parameter.name} lies in tails that hold two millionths of the true distribution"
        )
    where = "" if check.chain is None else f"in chain {check.chain + 1}, "
    share = share_below(parameter.name, check.shares, check.worst)
    return f"further from the truth than their own error allows: {where}{share}"
