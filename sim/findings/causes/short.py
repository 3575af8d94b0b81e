"""Too few effective draws, and nothing else."""

import math

from sim.diagnostics.policy import ESS_A_CHAIN
from sim.diagnostics.verdict import MIXING
from sim.findings.case import Case
from sim.findings.finding import Finding, Trace
from sim.findings.geometry import Geometry
from sim.findings.words import sentence, sentences

_FEWEST_TO_TELL = 10  # effective draws a chain, below which the ESS is itself a guess
_MARGIN, _LEAST_GROWTH = 1.5, 2.0  # since the ESS of a short run is noisy, and often too high


def find(case: Case, geometry: Geometry | None) -> Finding | None:
    report, flags = case.report, case.report.verdict.flags
    if brief := next((flag for flag in flags if flag.topic == "too short"), None):
        evidence = sentence(brief.reason)
        return Finding("short", "problem", "Too few draws", (), evidence, "Take more draws.")
    if case.diverges_often or case.saturates_often:  # more draws would not end those
        return None
    own = [flag for flag in flags if flag.topic in MIXING]
    names = list(dict.fromkeys(name for flag in own for name in flag.columns))
    growth = _MARGIN * ESS_A_CHAIN * report.chains / max(report.least_ess, 1.0)
    needed = report.sweeps * max(growth, _LEAST_GROWTH)
    unit = 10 ** int(math.log10(needed))
    count = f"{math.ceil(needed / unit) * unit:,} draws a chain, in place of {report.sweeps:,}"
    advice = f"Take about {count}."
    if report.least_ess < _FEWEST_TO_TELL * report.chains:
        advice = (
            f"Take at least {count}. So few effective draws can hide another cause, so diagnose "
            "the longer run too."
        )
    return Finding(
        "short",
        "problem",
        "Too few effective draws",
        tuple(names[: case.MOST_NAMED]),
        sentences(*(sentence(flag.reason) for flag in own)),
        advice,
        Trace(case.axis(names[0])),
    )
