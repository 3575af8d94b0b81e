"""How some draws compare with the truth, in words."""

import math
from functools import partial

import numpy as np

from samplers.formatting import to_error
from sim.findings.words import sentence, sentences
from sim.report import Report

_LONG_RUN = 1000  # kept draws a chain, the default, by which a chain should have an error


def against_truth(report: Report) -> str:
    """With how the truth was found, if it is numerical."""
    truth = report.truth
    if not truth.known:
        return f"The truth is unknown: {truth.method.rstrip('.')}."
    method = "" if truth.method == "formula" else f"The truth is by {truth.method}."
    return sentences(_comparison(report), method)


def has_stalled(report: Report) -> bool:
    """Whether a long run has still not explored enough to be held to the truth."""
    return _is_unjudged(report) and report.sweeps >= _LONG_RUN and not report.weighing


def _is_unjudged(report: Report) -> bool:
    return any(each.truth and each.check is None for each in report.parameters)


def _comparison(report: Report) -> str:
    flags = {flag.topic: flag for flag in report.verdict.flags}
    if "biased" in flags:
        return sentence(flags["biased"].reason)
    if "high Pareto k" in flags:
        return f"The weights are too uneven to judge by: {_beside(report)}."
    if report.weighing and report.weighing.populations == 1:
        return "One population has no error to judge by. Take more chains or more draws."
    if has_stalled(report):
        return f"These {report.total_draws:,} draws are worth too few to judge: {_beside(report)}."
    if _is_unjudged(report):
        return "Too few effective draws to judge against the truth."
    if "broken on purpose" in flags:
        return (
            "The switch's bias is still hidden in the Monte Carlo error. A longer step or more "
            "draws will bring it out."
        )
    if flags.keys() <= {"depth limit"}:
        return "The draws agree with the truth, within their Monte Carlo error."
    doubt = flags.get("divergences", report.verdict.flags[0]).reason
    return f"No bias is proven, but one may be hidden, as {doubt}: {_beside(report)}."


def _beside(report: Report) -> str:
    """The figures of the parameter that is furthest out, beside the true ones."""
    known = [(each.label, each.estimate, each.truth) for each in report.parameters if each.truth]
    misses = [math.hypot(a.mean - b.mean, a.sd - b.sd) / b.sd for _, a, b in known]
    name, found, exact = known[int(np.nan_to_num(misses, nan=-1).argmax())]
    shown = partial(to_error, error=found.mcse, spread=found.sd or exact.sd)
    truth = f"the truth is {shown(exact.mean)} and {shown(exact.sd)}"
    if math.isnan(exact.mean + exact.sd):
        truth = f"the true median is {shown(float(exact.quantile(np.array(0.5))))}"
    return f"{name} has mean {shown(found.mean)} and sd {shown(found.sd)}, where {truth}"
