"""Chains that each mix well, to different answers, with no valley to be seen between them."""

import numpy as np

from samplers.formatting import listed
from sim.diagnostics.estimate import bulk_ess
from sim.diagnostics.policy import ESS_A_CHAIN, GRAVE_ESS_A_CHAIN, GRAVE_R_HAT, apart
from sim.findings.case import Case
from sim.findings.finding import Finding, Trace
from sim.findings.geometry import Geometry
from sim.findings.words import sentences


def find(case: Case, geometry: Geometry | None) -> Finding | None:
    too_few = GRAVE_ESS_A_CHAIN * case.report.chains
    names = [
        it.name for it in apart(case.report) if it.r_hat > GRAVE_R_HAT or it.least_ess < too_few
    ]
    if not names or not case.has_chains:
        return None
    for chain in case.draws.values(names[0], case.start, case.stop)[:, :: case.stride]:
        values = chain[np.isfinite(chain)]
        # R-hat compares the distances from the median too. A constant chain has no ESS, and passes.
        both = (values, np.abs(values - np.median(values))) if len(values) else ()
        if any(bulk_ess(each[None]) < ESS_A_CHAIN for each in both):
            return None
    return Finding(
        "unexplained",
        "problem",
        f"Chains that disagree on {listed(names)}",
        tuple(names[: case.MOST_NAMED]),
        sentences(case.symptoms(names), "Each chain mixes well alone, so more draws may not help."),
        "Check that they ran on the same model and data. If so, they may lie in separate modes.",
        Trace(case.axis(names[0])),
    )
