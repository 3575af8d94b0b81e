"""Warnings about a run in plain words, each with what to try next."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sim.diagnostics.divergences import cause, cure
from sim.diagnostics.estimate import FEWEST_DRAWS
from sim.diagnostics.quantile_check import ESS_A_CHAIN, R_HAT_LIMIT
from sim.diagnostics.verdict import (
    FEWEST_IACTS,
    heavy_tail,
    least_bulk_ess,
    least_ess,
    too_few_sweeps,
    truth_verdict,
)
from sim.diagnostics.weighted import Weighing
from sim.report import Report

BFMI_LIMIT = 0.3
_TRIPS_A_CHAIN, _FEWEST_POPULATIONS = 10, 4


class Advice(NamedTuple):
    topic: str  # a word or two, such as "divergences"
    problem: str
    remedy: str


def advise(report: Report) -> list[Advice]:
    """The gravest first. Only kept draws count."""
    if report.weighing:
        return [*_exactness(report), *_weights(report, report.weighing)]
    return [*_exactness(report), *_dynamics(report), *_ladder(report), *_mixing(report)]


def _exactness(report: Report) -> Iterator[Advice]:
    for effect in report.origin.broken.values():
        problem = f"Broken on purpose: {effect}, so the draws are not exact."
        yield Advice("broken on purpose", problem, "Turn the switch off to sample correctly.")
    if report.violations:
        yield Advice(
            "envelope violated",
            f"The density rose above the envelope M·g at {report.violations:,} proposals, so the "
            "draws are not exact.",
            "Raise M, or widen the envelope.",
        )
    yield from (Advice(*alert) for alert in report.alerts)
    if report.biased:
        explained = report.origin.broken or report.violations or report.divergences
        remedy = (
            "More draws will not cure it: deal with the other warnings first."
            if explained
            else "The chains may have missed a region: try more chains, more draws or longer steps."
        )
        if report.weighing:
            remedy = "The reference g may have missed a region: raise its sd."
        yield Advice("biased", truth_verdict(report), remedy)


def _dynamics(report: Report) -> Iterator[Advice]:
    given, total = report.origin.settings.get, report.total_draws
    if report.divergences:
        problem = f"{report.divergences:,} of {total:,} transitions diverged: {cause(report.edges)}"
        yield Advice("divergences", problem, cure(report.edges, report.origin.settings))
    if report.saturated:
        yield Advice(
            "depth limit",
            f"{report.saturated:,} of {total:,} trees hit the depth limit of {given('max_depth')} "
            "before they turned. That costs efficiency, not correctness.",
            "Raise the maximum depth, or adapt a dense metric.",
        )
    if report.bfmi < BFMI_LIMIT:
        yield Advice(
            "low E-BFMI",
            f"E-BFMI is {report.bfmi:.2f}, below {BFMI_LIMIT}: fresh momenta change the energy too "
            "little to explore the tails.",
            "Reparameterise the target, or warm up for longer.",
        )


def _ladder(report: Report) -> Iterator[Advice]:
    if math.isnan(barrier := report.barrier):
        return
    if (rungs := report.origin.settings.get("rungs", math.inf)) < 2 * barrier:
        yield Advice(
            "too few rungs",
            f"The barrier is Λ = {barrier:.1f}, too high for {rungs} rungs: most swaps fail.",
            f"Use at least 2Λ = {math.ceil(2 * barrier)} rungs. With more, Λ may prove higher.",
        )
    if report.round_trips < _TRIPS_A_CHAIN * report.chains:
        yield Advice(
            "few round trips",
            f"Replicas made only {report.round_trips:,} round trips between the reference and the "
            "target, so the modes' weights and the evidence cannot be trusted.",
            "Take more draws, or use more rungs.",
        )


def _weights(report: Report, weighing: Weighing) -> Iterator[Advice]:
    if report.draws < FEWEST_DRAWS:
        yield from _mixing(report)
        return
    closer = "Choose a reference sd that just covers the target, or use smc."
    if weighing.is_heavy:
        remedy = f"More draws help slowly, if at all. {closer}"
        yield Advice("high Pareto k", f"{heavy_tail(weighing)}.", remedy)
    more = "Take more populations, with more chains or more draws."
    if undefined := next((each for each in report.judged if each.estimate.undefined), None):
        problem = f"The errors are unknown: {undefined.estimate.undefined}."
        yield Advice("errors unknown", problem, more if weighing.populations else closer)
        return
    if 0 < weighing.populations < _FEWEST_POPULATIONS:
        problem = f"The errors come from only {weighing.populations} populations, so are rough."
        yield Advice("few populations", problem, more)
    if (ess := least_ess(report)[0]) < (wanted := ESS_A_CHAIN * report.chains):
        yield Advice(
            "low ESS",
            f"The {report.total_draws:,} weighted draws are worth {ess:.0f}, under the {wanted:,} "
            f"needed ({ESS_A_CHAIN} per chain).",
            "Use more particles, or more moves."
            if weighing.populations
            else f"Take more draws. {closer}",
        )


def _mixing(report: Report) -> Iterator[Advice]:
    undefined = next((each for each in report.judged if each.estimate.undefined), None)
    if undefined:
        problem = f"ESS and R-hat are undefined: {undefined.estimate.undefined}."
        if report.sweeps < FEWEST_DRAWS:
            yield Advice("too short", problem, "Take more draws.")
        else:
            given = report.origin.settings.get
            better = "turn adaptation on" if given("adapt") is False else "warm up for longer"
            first = "Lower the step size" if given("step_size") else "Try another start"
            yield Advice("stuck", problem, f"{first}, or {better}.")
        return
    apart = max(report.judged, key=lambda each: np.nan_to_num(each.estimate.r_hat))
    if apart.estimate.r_hat > R_HAT_LIMIT:
        yield Advice(
            "high R-hat",
            f"R-hat is {apart.estimate.r_hat:.3f} for {apart.name}, above {R_HAT_LIMIT}: the "
            "chains do not yet agree.",
            "Run for longer. If it stays high, look for chains in separate modes.",
        )
    each = least_bulk_ess(report) / report.chains
    if brief := too_few_sweeps(each, report.walkers):
        needed = math.ceil(FEWEST_IACTS * report.draws / each / 100) * 100
        yield Advice(
            "too few sweeps",
            f"The ESS may be overstated: {brief}.",
            f"Take at least {needed:,} draws, each of which is a sweep. More walkers will not do.",
        )
    (ess, kind, name), wanted = least_ess(report), ESS_A_CHAIN * report.chains
    if ess < wanted:
        yield Advice(
            "low ESS",
            f"{kind} ESS is {ess:.0f} for {name}, under the {wanted:,} needed ({ESS_A_CHAIN} per "
            "chain): the run is too short to trust, and so is its ESS.",
            "Take more draws, or tune the sampler.",
        )
