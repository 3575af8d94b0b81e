"""Too few effective draws, and nothing else."""

import math

from samplers.formatting import counted
from sim.diagnostics.quantile_check import ESS_A_CHAIN, R_HAT_LIMIT
from sim.findings.case import Case, ess_in_words, least_ess
from sim.findings.finding import Finding, Trace

_FEWEST_TO_TELL = 10  # effective draws a chain, below which the ESS is itself a guess


def find(case: Case) -> Finding | None:
    report, wanted = case.report, ESS_A_CHAIN * case.report.chains
    if not case.judged:
        evidence = f"With {counted(report.draws, 'kept draw')} a chain, nothing can be estimated."
        return Finding("short", "problem", "Too few draws", (), evidence, "Take more draws.")
    apart = (each for each in case.judged if each.estimate.r_hat > R_HAT_LIMIT)
    poor = case.unmixed or sorted(apart, key=lambda each: -each.estimate.r_hat)
    if not poor:
        return None
    worst, ess = poor[0], least_ess(poor[0])
    evidence = f"{ess_in_words(worst)}, where {wanted:,} are needed"
    if worst.estimate.r_hat > R_HAT_LIMIT:
        evidence += f", and an R-hat of {worst.estimate.r_hat:.3f}, above {R_HAT_LIMIT}"
    taken = report.draws  # as the user counts them: an ensemble's draw moves every walker
    if "walker" in report.statistics:
        taken //= len(set(case.draws.read_statistic(0, case.start, case.stop, "walker").tolist()))
    needed = taken * max(1.5 * wanted / max(ess, 1.0), 2.0)
    unit = 10 ** int(math.log10(needed))
    is_rough = ess < _FEWEST_TO_TELL * report.chains
    advice = (
        f"Take {'at least' if is_rough else 'about'} {math.ceil(needed / unit) * unit:,} draws a "
        f"chain, in place of {taken:,}."
    )
    if is_rough:
        advice += " So few effective draws can hide another cause, so diagnose the longer run too."
    return Finding(
        "short",
        "problem" if case.is_untrusted else "note",
        "Too few effective draws",
        tuple(each.name for each in poor[:10]),
        f"{evidence}.",
        advice,
        Trace(case.axis(worst.name)),
    )
