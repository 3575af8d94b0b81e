"""From some draws, and their model if it is known, to the causes of what is wrong with them."""

from sim.diagnostics.advice import advise
from sim.diagnostics.verdict import least_ess
from sim.draws import Draws
from sim.findings.finding import Axis, Diagnosis, Finding, Trace
from sim.progress import Progress
from sim.report import Report, analyse
from sim.targets.target import Target


def diagnose(
    draws: Draws,
    target: Target | None = None,
    report: Report | None = None,
    progress: Progress | None = None,
) -> Diagnosis:
    """A run brings its own `target`. With a `report`, only the draws that it measured count."""
    report = report or analyse(draws, progress=progress)
    name, warnings = least_ess(report)[2] or draws.names[0], advise(report)
    is_short = all(each.topic in ("low ESS", "too short") for each in warnings)
    findings = tuple(
        Finding(
            "short" if is_short else "unexplained",
            "problem",
            each.topic,
            (name,),
            each.problem,
            each.remedy,
            Trace(Axis(name)),
        )
        for each in warnings
    )
    return Diagnosis(findings, "There are problems." if findings else "Nothing was found wrong.")
