"""A report as rows of the metrics table, one a parameter."""

import math
from typing import Any

from sim.diagnostics.advice import advise
from sim.report import Report
from sim.spec import TARGET_FIELDS

Row = dict[str, Any]  # None or NaN where a value is undefined


def metrics_rows(report: Report, run: int = 1) -> list[Row]:
    spec, total = report.spec, report.total_draws
    warnings = "; ".join(advice.topic for advice in advise(report))
    return [
        {
            "run": run,
            "target": spec.target,
            "sampler": spec.sampler,
            "parameter": parameter.name,
            "seed": spec.seed,
            "chains": spec.chains,
            "draws": report.draws,
            "warmup": spec.warmup_draws,
            "step_size": report.step_size,
            "steps": spec.steps,
            "max_depth": spec.max_depth,
            "adapt": None if spec.adapt is None else spec.adapts,
            "metric": spec.metric_in_use,
            "estimator": parameter.estimate.estimator,
            "acceptance": report.acceptance,
            "iact": _ratio(total, parameter.estimate.ess),
            "ess": parameter.estimate.ess,
            "ess_per_s": _ratio(parameter.estimate.ess, report.seconds),
            "ms_per_sample": _ratio(1000 * report.seconds, total),
            "seconds": report.seconds,
            "warmup_seconds": report.warmup_seconds,
            "evaluations": report.evaluations,
            "gradients": report.gradients,
            "mean": parameter.estimate.mean,
            "sd": parameter.estimate.sd,
            "mcse": parameter.estimate.mcse,
            "true_mean": parameter.truth and parameter.truth.mean,
            "true_sd": parameter.truth and parameter.truth.sd,
            "ess_tail": parameter.estimate.ess_tail,
            "r_hat": parameter.estimate.r_hat,
            "divergences": report.divergences if spec.euler is not None else None,
            "ess_per_evaluation": _ratio(parameter.estimate.ess, report.evaluations),
            "e_bfmi": report.bfmi,
            "mean_tree_depth": report.mean_depth,
            "warmup_evaluations": report.warmup_evaluations,
            "initial_step_size": spec.step_size,
            "target_acceptance": spec.target_acceptance if spec.adapts else None,
            "envelope_scale": spec.envelope_scale,
            "broken": "; ".join(spec.broken) or None,
            "start": spec.start and f"({', '.join(map(repr, spec.start))})",
            **{name: getattr(spec, name) for name in TARGET_FIELDS},
            "undefined": parameter.estimate.undefined or None,
            "warnings": warnings or None,
        }
        for parameter in report.parameters
    ]


def _ratio(top: float, bottom: float) -> float:
    return top / bottom if bottom > 0 else math.nan
