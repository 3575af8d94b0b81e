"""Warnings about a run in plain words, each with what to try next."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sim.diagnostics.estimate import FEWEST_DRAWS
from sim.diagnostics.quantile_check import SHARES
from sim.report import Parameter, Report

R_HAT_LIMIT, ESS_A_CHAIN, BFMI_LIMIT = 1.01, 100, 0.3
_SELDOM = 0.001  # a share of divergent transitions


class Advice(NamedTuple):
    topic: str  # a word or two, such as "divergences"
    problem: str
    remedy: str


def advise(report: Report) -> list[Advice]:
    """The gravest first. Only kept draws count."""
    return [*_exactness(report), *_dynamics(report), *_mixing(report)]


def truth_verdict(report: Report) -> str:
    """One sentence on how the draws compare with the exact answer."""
    if not report.truth.known:
        return f"The truth is unknown: {report.truth.method.rstrip('.')}."
    if report.biased:
        return _bias(report.biased[0])
    if report.stalled:
        return _stall(report)
    if any(each.truth and each.check is None for each in report.parameters):
        return "Too few effective draws to judge against the truth."
    if report.origin.broken:
        return (
            "The switch's bias is still hidden in the Monte Carlo error. A longer step or more "
            "draws will bring it out."
        )
    if doubt := _doubt(report):
        return f"No bias is proven, but {doubt}: {_beside_truth(report.parameters)}."
    return "The draws agree with the truth, within their Monte Carlo error."


def _stall(report: Report) -> str:
    """A chain that hardly moves has no error to judge by, so the plain figures must speak."""
    ess = report.stalled[0].estimate.ess
    worth = "never moved" if math.isnan(ess) else f"are worth only {ess:.0f}"
    figures = _beside_truth(report.stalled)
    return f"These {report.total_draws:,} draws {worth}, and cannot be trusted: {figures}."


def _doubt(report: Report) -> str:
    """Chains that stick or disagree widen their own error, and a bias can hide inside it."""
    if report.divergences > _SELDOM * report.total_draws:
        return f"{report.divergences:,} transitions diverged, which can hide one"
    if any(each.estimate.r_hat > R_HAT_LIMIT for each in report.parameters):
        return "the chains disagree, which can hide one"
    if _least_ess(report)[0] < ESS_A_CHAIN * report.chains:
        return "the ESS is too small to rule one out"
    return ""


def _least_ess(report: Report) -> tuple[float, str, str]:
    """With its kind and its parameter. A tail ESS that was not estimated is passed over."""
    kinds = (
        (value, kind, each.name)
        for each in report.parameters
        for value, kind in ((each.estimate.ess, "Bulk"), (each.estimate.ess_tail, "Tail"))
    )
    return min(each for each in kinds if not math.isnan(each[0]))


def _beside_truth(parameters: Sequence[Parameter]) -> str:
    """The figures of the parameter that is furthest out."""
    known = [(each.name, each.estimate, each.truth) for each in parameters if each.truth]
    misses = [math.hypot(a.mean - b.mean, a.sd - b.sd) / b.sd for _, a, b in known]
    name, found, exact = known[misses.index(max(misses))]
    return (
        f"{name} has mean {found.mean:.3g} and sd {found.sd:.3g}, where the truth is "
        f"{exact.mean:.3g} and {exact.sd:.3g}"
    )


def _bias(parameter: Parameter) -> str:
    check = parameter.check
    assert check is not None
    if check.strays:
        return (
            f"The draws are further from the truth than any error allows: {check.strays:.0%} of "
            f"{parameter.name} lies in tails that hold two millionths of the true distribution."
        )
    where = "" if check.chain is None else f"in chain {check.chain + 1}, "
    return (
        f"The draws are further from the truth than their own error allows: {where}"
        f"{check.shares[check.worst]:.1%} of {parameter.name} lies below its true "
        f"{SHARES[check.worst]:.0%} quantile."
    )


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
    if report.biased:
        explained = report.origin.broken or report.violations or report.divergences
        remedy = (
            "More draws will not cure it: deal with the other warnings first."
            if explained
            else "The chains may have missed a region: try more chains, more draws or longer steps."
        )
        yield Advice("biased", _bias(report.biased[0]), remedy)


def _dynamics(report: Report) -> Iterator[Advice]:
    given, total = report.origin.settings.get, report.total_draws
    if report.divergences:
        smaller = "Raise the target acceptance" if given("adapt", True) else "Lower the step size"
        yield Advice(
            "divergences",
            f"{report.divergences:,} of {total:,} transitions diverged: the path met curvature too "
            "sharp for its step, or left the support, so a region may be missing.",
            f"{smaller}, or reparameterise the target.",
        )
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


def _mixing(report: Report) -> Iterator[Advice]:
    undefined = next((each for each in report.parameters if each.estimate.undefined), None)
    if undefined:
        problem = f"ESS and R-hat are undefined: {undefined.estimate.undefined}."
        if report.draws < FEWEST_DRAWS:
            yield Advice("too short", problem, "Take more draws.")
        else:
            cure = (
                "warm up for longer"
                if report.origin.settings.get("adapt")
                else "turn adaptation on"
            )
            yield Advice("stuck", problem, f"Lower the step size, or {cure}.")
        return
    apart = max(report.parameters, key=lambda each: each.estimate.r_hat)
    if apart.estimate.r_hat > R_HAT_LIMIT:
        yield Advice(
            "high R-hat",
            f"R-hat is {apart.estimate.r_hat:.3f} for {apart.name}, above {R_HAT_LIMIT}: the "
            "chains do not yet agree.",
            "Run for longer. If it stays high, look for chains in separate modes.",
        )
    (ess, kind, name), wanted = _least_ess(report), ESS_A_CHAIN * report.chains
    if ess < wanted:
        yield Advice(
            "low ESS",
            f"{kind} ESS is {ess:.0f} for {name}, under the {wanted:,} needed ({ESS_A_CHAIN} per "
            "chain): the run is too short to trust, and so is its ESS.",
            "Take more draws, or tune the sampler.",
        )
