"""`leapscope diagnose`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.cli.flags import RUN_FLAGS, CsvFlag, ThreadsFlag, picture, spec_from, with_settings
from app.cli.parameter_table import print_parameters
from app.cli.terminal import progress_bar, saving, say, warn
from samplers.errors import InputError
from sim.findings.finding import COLUMNS, Diagnosis
from sim.formats.outputs import DRAWS, FINDINGS, METRICS, check_outputs, inputs_of
from sim.formats.patterns import is_companion, matching, numbered_like
from sim.formats.stan_csv.writing import stan_outputs, write_stan
from sim.formats.tables.writing import cell, write_cells, write_rows
from sim.models.data import DATA_SUFFIXES
from sim.models.load import data_tables
from sim.models.source import SUFFIXES
from sim.posterior import Posterior
from sim.progress import Progress
from sim.spec import RunSpec

if TYPE_CHECKING:
    from sim.draws import Draws

_FILES = "A fit: Stan CSV, ArviZ NetCDF or a table. Without one, the model is sampled first."


@with_settings(RUN_FLAGS)
def diagnose(
    files: Annotated[list[Path] | None, typer.Argument(help=_FILES, show_default=False)] = None,
    draws: Annotated[
        int | None, typer.Option(help="Kept draws per chain; 1000 by default.")
    ] = None,
    threads: ThreadsFlag = None,
    csv: CsvFlag = None,
    findings_csv: Annotated[Path | None, typer.Option(help="Write the findings here.")] = None,
    figure: Annotated[
        Path | None, typer.Option(help="Draw the first finding's evidence: PNG, SVG or PDF.")
    ] = None,
    draws_csv: Annotated[Path | None, typer.Option(help="Write the draws to this file.")] = None,
    stan_csv: Annotated[
        Path | None, typer.Option(help="Write a Stan CSV per chain: FILE_1.csv and so on.")
    ] = None,
    **settings: Any,
) -> None:
    """Say why a fit or a model fails, and how to cure it."""
    given = {name: value for name, value in settings.items() if value is not None}
    fits = _without_model(matching(files), given)
    given |= {"draws": draws} if fits and draws is not None else {}
    spec = _spec_of_fit(given) if fits else spec_from(given)
    outputs = [(csv, METRICS), (findings_csv, FINDINGS), (draws_csv, DRAWS), *picture(figure)]
    if spec and not fits:
        outputs += stan_outputs(stan_csv, spec.chains, spec.tuning.statistics)
    check_outputs(outputs, [*fits, *numbered_like(fits), *inputs_of(spec)])

    from sim.findings import diagnose as causes
    from sim.formats.draws_csv.writing import write_draws
    from sim.metrics import metrics_rows
    from sim.report import analyse

    if spec and not fits:
        posterior, label = _sampled(spec, 1000 if draws is None else draws, threads)
    else:
        posterior, label = _opened(fits, spec)
        stan = stan_outputs(stan_csv, posterior.draws.chains, posterior.draws.statistics)
        check_outputs([*outputs, *stan], fits)
    subject = posterior.draws
    with progress_bar("Measuring") as tell:
        report = analyse(posterior, progress=Progress(tell, threads))
    with progress_bar("Diagnosing") as tell:
        diagnosis = causes.diagnose(posterior, report, Progress(tell, threads))
    rows = metrics_rows(report)
    with saving() as save:
        save(write_rows, csv, rows)
        save(_write_findings, findings_csv, diagnosis)
        save(_draw_evidence, figure, subject, diagnosis)
        save(write_draws, draws_csv, subject, subject.length, Progress())
        save(write_stan, stan_csv, subject, subject.length, Progress())
        say(f"{label}: {report.chains} × {report.draws:,} draws\n")
        if report.draws:
            print_parameters(report, rows)
            say("")
        say(diagnosis.verdict)
        for finding in diagnosis:
            say(f"\n{finding.severity}: {finding.title}\n{finding.evidence}\n{finding.advice}")
            if finding.code:
                say("\n" + "\n".join(f"    {line}" for line in finding.code.splitlines()))
        if diagnosis.limits:
            say(f"\n{diagnosis.limits}")


def _without_model(files: list[Path], given: dict[str, Any]) -> list[Path]:
    """A model among the files counts as `--model`, and its data as `--data`."""
    files = [path for path in files if not is_companion(path)] or files
    for flag, suffixes in (("model", tuple(SUFFIXES)), ("data", DATA_SUFFIXES)):
        tables = (
            data_tables(Path(given["model"]), files) if flag == "data" and "model" in given else []
        )
        for path in [each for each in files if each.suffix.lower() in suffixes or each in tables]:
            if flag in given:
                raise InputError(f"give one {flag} file, not both {given[flag]} and {path}")
            if flag == "model" or "model" in given:
                given[flag] = str(path)
                files.remove(path)
    if not files and not given:
        raise InputError(
            "give a fit's files, or something to sample: --model FILE or --target NAME"
        )
    return files


def _spec_of_fit(given: dict[str, Any]) -> RunSpec | None:
    from sim.findings.api import sampling_only

    for name in sampling_only(given):
        del given[name]
        warn(f"--{name.replace('_', '-')} does not apply to a fit, and is ignored")
    return spec_from(given) if given else None


def _opened(files: list[Path], spec: RunSpec | None) -> tuple[Posterior, str]:
    from sim.formats.load import load

    with progress_bar("Reading") as tell:
        fit = load(files, progress=Progress(tell))
    for notice in (*fit.notices, *(spec.model.notices if spec and spec.model else ())):
        warn(notice, "note")
    label = fit.label + (f", with {spec.target_name}" if spec else "")
    return Posterior(fit, spec.build_target() if spec else None), label


def _sampled(spec: RunSpec, draws: int, threads: int | None) -> tuple[Posterior, str]:
    from sim.findings.attempt import attempt

    with progress_bar("Sampling") as tell:
        run = attempt(spec, draws, Progress(tell, threads))
    for notice in run.notices:
        warn(notice, "note")
    data = f" with {Path(spec.model.data_file).name}" if spec.model and spec.model.data_file else ""
    what = f"{spec.formula or spec.target_name}{data}, seed {spec.seed}"
    return Posterior(run), f"{spec.sampler} ({spec.tuning.label}) on {what}"


def _draw_evidence(path: Path, draws: "Draws", diagnosis: Diagnosis) -> None:
    from app.export.evidence import save_evidence

    save_evidence(draws, diagnosis, path)


def _write_findings(path: Path, diagnosis: Diagnosis) -> None:
    write_cells(path, COLUMNS, ([*map(cell, row.values())] for row in diagnosis.rows()))
