"""What a ladder or a set of weights adds to a report, in words: above all, the evidence."""

import math

from samplers.formatting import capitalised, counted, figure, to_error
from sim.report import Report

_FINEST = 1e-9  # an error that is stated, though g be f itself


def summary(report: Report) -> str:
    """Empty for the draws of an ordinary chain."""
    parts, weighing, error = [], report.weighing, max(report.log_evidence_error, _FINEST)
    if weighing and weighing.populations:
        parts.append(f"errors from {counted(weighing.populations, 'independent population')}")
    elif weighing:
        parts += [f"Kish's ESS {figure(weighing.ess)}", f"Pareto k {figure(weighing.pareto_k, 2)}"]
    if not math.isnan(report.barrier):
        parts += [f"barrier Λ {figure(report.barrier)}", counted(report.round_trips, "round trip")]
    if not math.isnan(report.log_evidence):
        spread = ", of unknown error" if math.isnan(error) else f" ± {figure(error, 2)}"
        value = (
            figure(report.log_evidence)
            if math.isnan(error)
            else to_error(report.log_evidence, error)
        )
        parts.insert(0, f"log evidence {value}{spread}")
    return capitalised("; ".join(parts))
