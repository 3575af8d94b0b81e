"""`leapscope sample`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from app.cli.flags import RUN_FLAGS, CsvFlag, ThreadsFlag, spec_from, with_settings
from app.cli.parameter_table import print_parameters
from app.cli.terminal import progress_bar, saving, say, warn
from samplers.formatting import extent, figure
from sim.formats.outputs import DRAWS, METRICS, check_outputs, inputs_of
from sim.formats.stan_csv.writing import stan_outputs, write_stan
from sim.formats.tables.writing import write_rows
from sim.progress import Progress
from sim.spec import RunSpec


@with_settings(RUN_FLAGS)
def sample(
    draws: Annotated[int, typer.Option(help="Kept draws per chain.")] = 1000,
    threads: ThreadsFlag = None,
    csv: CsvFlag = None,
    draws_csv: Annotated[Path | None, typer.Option(help="Write the draws to this file.")] = None,
    stan_csv: Annotated[
        Path | None, typer.Option(help="Write a Stan CSV per chain: FILE_1.csv and so on.")
    ] = None,
    **settings: Any,
) -> None:
    """Run one sampler on one target, and print its metrics."""
    spec = spec_from(settings)
    spec.check_draws(draws)
    stan = stan_outputs(stan_csv, spec.chains, spec.tuning.statistics)
    check_outputs([(csv, METRICS), (draws_csv, DRAWS), *stan], inputs_of(spec))

    from sim.findings.marginal_likelihood import summary
    from sim.findings.remedies import warnings
    from sim.findings.truth import against_truth
    from sim.formats.draws_csv.writing import write_draws
    from sim.metrics import metrics_rows
    from sim.posterior import Posterior
    from sim.report import analyse
    from sim.run import Run

    with progress_bar("Sampling") as tell:
        progress, run = Progress(tell, threads), Run(spec)
        for notice in run.notices:
            warn(notice, "note")
        run.complete(run.length_for(draws), progress)
    with progress_bar("Diagnosing") as tell:
        report = analyse(run, progress=Progress(tell))
    rows = metrics_rows(report)
    with saving() as save:
        save(write_rows, csv, rows)
        save(write_draws, draws_csv, run, run.length, Progress())
        save(write_stan, stan_csv, run, run.length, Progress())
        kept, warmup = extent(run.chains, report.sweeps, run.walkers), spec.tuning.warmup_draws
        say(f"{title_of(spec)}: {kept} after {warmup:,} of warm-up, seed {spec.seed}\n")
        print_parameters(report, rows)
        say(f"\n{_summary(rows[0])}")
        if extras := summary(report):
            say(extras)
        if not spec.model:
            say(against_truth(report))
        if report.verdict.flags:
            warn(report.verdict.headline)
        for warning in warnings(Posterior(run), report):
            warn(warning)
        if report.verdict.flags and spec.model:
            warn("leapscope diagnose, with the same flags, looks for the cause.", "note")


def title_of(spec: RunSpec) -> str:
    data = f" with {Path(spec.model.data_file).name}" if spec.model and spec.model.data_file else ""
    return f"{spec.sampler} ({spec.tuning.label}) on {spec.formula or spec.target_name}{data}"


def _summary(row: dict[str, Any]) -> str:
    acceptance = (
        "Acceptance statistic (not a rate of moves)"
        if row["mean_tree_depth"] >= 0
        else "Acceptance"
    )
    figures = {
        acceptance: row["acceptance"],
        "step size": row["step_size"],
        "ms per sample": row["ms_per_sample"],
        "evaluations": row["evaluations"],
        "divergences": row["divergences"],
        "E-BFMI": row["e_bfmi"],
        "mean tree depth": row["mean_tree_depth"],
        "estimator": row["estimator"],
    }
    shown = {label: figure(value) for label, value in figures.items()}
    return "; ".join(f"{label} {text}" for label, text in shown.items() if text != figure(None))
