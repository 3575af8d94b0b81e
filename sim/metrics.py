"""A report as rows of the metrics table, one a parameter."""

import math
from typing import Any

from sim.report import Report
from sim.spec import TARGET_FIELDS

Row = dict[str, Any]  # None or NaN where a value is undefined


def metrics_rows(report: Report, run: int = 1) -> list[Row]:
    given, total = report.origin.settings.get, report.total_draws
    # A fit holds no count for draws that were thinned out, or for a warm-up that was not saved.
    is_counted = "evaluations" in report.statistics and given("thin", 1) == 1
    warmup = report.warmup // report.walkers
    has_warmup = given("warmup", warmup or None) == warmup
    knows_gradients = report.origin.uses_gradient or given("sampler") is not None
    warnings = "; ".join(report.verdict.topics)
    return [
        {
            "run": run,
            "target": given("target"),
            "sampler": given("sampler"),
            "parameter": parameter.name,
            "seed": given("seed"),
            "chains": report.chains,
            "draws": report.sweeps,
            "warmup": given("warmup", warmup or None),
            "step_size": report.step_size,
            "steps": given("steps"),
            "max_depth": given("max_depth"),
            "adapt": given("adapt"),
            "metric": given("metric"),
            "estimator": parameter.estimate.estimator,
            "acceptance": report.acceptance,
            "iact": math.nan if report.weighing else _ratio(total, parameter.estimate.ess),
            "ess": parameter.estimate.ess,
            "ess_per_s": _ratio(parameter.estimate.ess, report.seconds),
            "ms_per_sample": _ratio(1000 * report.seconds, total),
            "seconds": report.seconds,
            "warmup_seconds": report.warmup_seconds,
            "evaluations": report.evaluations if is_counted else None,
            "gradients": report.gradients if is_counted and knows_gradients else None,
            "mean": parameter.estimate.mean,
            "sd": parameter.estimate.sd,
            "mcse": parameter.estimate.mcse,
            "true_mean": parameter.truth and parameter.truth.mean,
            "true_sd": parameter.truth and parameter.truth.sd,
            "ess_tail": parameter.estimate.ess_tail,
            "r_hat": parameter.estimate.r_hat,
            "divergences": report.divergences if "divergent" in report.statistics else None,
            "ess_per_evaluation": _ratio(parameter.estimate.ess, report.evaluations * is_counted),
            "e_bfmi": report.bfmi,
            "mean_tree_depth": report.mean_depth,
            "warmup_evaluations": report.warmup_evaluations if is_counted and has_warmup else None,
            "initial_step_size": given("step_size"),
            "target_acceptance": given("target_acceptance"),
            "envelope_scale": given("envelope_scale"),
            "broken": "; ".join(report.origin.broken) or None,
            "start": (start := given("start")) and f"({', '.join(map(repr, start))})",
            **{name: given(name) for name in TARGET_FIELDS},
            "undefined": parameter.estimate.undefined or None,
            "warnings": warnings or None,
            "log_evidence": report.log_evidence,
            **parameter.interval._asdict(),
        }
        for parameter in report.parameters
    ]


def _ratio(top: float, bottom: float) -> float:
    return top / bottom if bottom > 0 else math.nan
