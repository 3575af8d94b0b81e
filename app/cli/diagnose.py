"""`leapscope diagnose`."""

import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.cli.flags import RUN_FLAGS, CsvFlag, picture, spec_from, web_page, with_settings
from app.cli.parameter_table import print_parameters
from app.cli.sample import title_of
from app.cli.terminal import print_table, progress_bar, saving, say, stages, warn
from samplers.errors import InputError
from samplers.formatting import extent
from sim.findings.finding import COLUMNS, Diagnosis
from sim.formats.atomic import write_file
from sim.formats.outputs import BY_SUFFIX, DRAWS, FINDINGS, METRICS, check_outputs, inputs_of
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
    from sim.report import Report

_SHOWN = ("model", "data", "target", "chains", "warmup", "target_acceptance", "max_depth", "seed")
_FILES = "A fit: Stan CSV, NetCDF, emcee's HDF5 or a table. Without one, the model is sampled."


@with_settings(RUN_FLAGS, shown=_SHOWN)
def diagnose(
    files: Annotated[list[Path] | None, typer.Argument(help=_FILES, show_default=False)] = None,
    cured: Annotated[
        Path | None, typer.Option(help="Write the cured Stan program here, if a cure works.")
    ] = None,
    report_page: Annotated[
        Path | None, typer.Option("--report", help="Write a report to send: one HTML file.")
    ] = None,
    draws: Annotated[
        int | None, typer.Option(help="Kept draws per chain; 1000 by default.")
    ] = None,
    threads: Annotated[int | None, typer.Option(hidden=True)] = None,
    discard: Annotated[
        int, typer.Option(help="Take so many of a fit's first draws for warm-up.")
    ] = 0,
    csv: CsvFlag = None,
    findings_csv: Annotated[Path | None, typer.Option(help="Write the findings here.")] = None,
    figure: Annotated[
        Path | None, typer.Option(help="Draw the first finding's evidence: PNG, SVG or PDF.")
    ] = None,
    draws_csv: Annotated[Path | None, typer.Option(hidden=True)] = None,
    stan_csv: Annotated[Path | None, typer.Option(hidden=True)] = None,
    **settings: Any,
) -> None:
    """Say why a fit or a model fails, and try to cure it. A model alone is run as Stan would run
    it. Every flag of `sample` works here too."""
    given = {name: value for name, value in settings.items() if value is not None}
    fits = _without_model(matching(files), given)
    given |= {"draws": draws} if fits and draws is not None else {}
    if discard and not fits:
        raise InputError("discard: applies only to a fit; a run has --warmup")
    spec = _spec_of_fit(given) if fits else spec_from(given)
    outputs = [(csv, METRICS), (findings_csv, FINDINGS), (draws_csv, DRAWS), *picture(figure)]
    if cured and not (spec and spec.model and spec.model.language == "stan"):
        raise InputError("--cured writes a Stan program, so it needs one: --model FILE.stan")
    outputs += [(cured, BY_SUFFIX[".stan"]), *web_page(report_page)]
    if spec and not fits:
        outputs += stan_outputs(stan_csv, spec.chains, spec.tuning.statistics)
    check_outputs(outputs, [*fits, *numbered_like(fits), *inputs_of(spec)])

    from sim.findings import diagnose as causes
    from sim.findings.api import as_its_author_would
    from sim.findings.cures.experiment import experiment
    from sim.formats.draws_csv.writing import write_draws
    from sim.metrics import metrics_rows
    from sim.report import analyse

    if spec and not fits:
        spec = as_its_author_would(spec, given)
        posterior, label = _sampled(spec, 1000 if draws is None else draws, threads)
    else:
        posterior, label = _opened(fits, spec, discard)
        stan = stan_outputs(stan_csv, posterior.draws.chains, posterior.draws.statistics)
        check_outputs([*outputs, *stan], fits)
    subject = posterior.draws
    with progress_bar("Measuring") as tell:
        report = analyse(posterior, progress=Progress(tell, threads))
    with progress_bar("Diagnosing") as tell:
        diagnosis = causes.diagnose(posterior, report, Progress(tell, threads))
    with stages("Looking for a cure") as (tell, name_stage):
        diagnosis = experiment(posterior, report, diagnosis, Progress(tell, threads), name_stage)
    rows = metrics_rows(report)
    with saving() as save:
        save(write_rows, csv, rows)
        if diagnosis.cured:
            save(write_file, cured, diagnosis.cured.text)
        save(_write_findings, findings_csv, diagnosis)
        save(_draw_evidence, figure, subject, diagnosis)
        save(_write_report, report_page, posterior, report, diagnosis)
        save(write_draws, draws_csv, subject, subject.length, Progress())
        save(write_stan, stan_csv, subject, subject.length, Progress())
        say(f"{label}: {extent(report.chains, report.sweeps, report.walkers)}\n")
        if report.draws:
            print_parameters(report, rows)
            say("")
        _print_diagnosis(diagnosis)
    if diagnosis.cure and diagnosis.cure.is_rewritten:
        say(
            f"\nThe cured program is in {cured}."
            if cured
            else "\nTo save it, add --cured FILE.stan."
        )
    elif cured:
        is_needed = any(each.severity == "problem" for each in diagnosis) or diagnosis.outcome
        why = "no cure was found" if is_needed else "no cure is needed"
        say(f"\n{cured} was not written: {why}.")


def _print_diagnosis(diagnosis: Diagnosis) -> None:
    say(diagnosis.verdict)
    for finding in diagnosis:
        say(f"\n{finding.severity}: {finding.title}\n{finding.evidence}")
        _print_code("\n".join(map(str, finding.lines)))
        say(finding.advice)
        _print_code(finding.code)
    if cure := diagnosis.cure:
        say("\nThe cure:" if cure.diff else "")
        _print_code(cure.diff)
        say(f"\n{cure.promise}\n" if cure.diff else f"{cure.promise}\n")
        print_table(cure.HEADER, cure.rows)
    for text in filter(None, (diagnosis.outcome, diagnosis.limits)):
        say(f"\n{text}")


def _print_code(code: str) -> None:
    """Its lines are never folded."""
    if code:
        print(textwrap.indent(code, "    "))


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


def _opened(files: list[Path], spec: RunSpec | None, discard: int) -> tuple[Posterior, str]:
    from sim.formats.load import load

    with progress_bar("Reading") as tell:
        fit = load(files, discard=discard, progress=Progress(tell))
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
    return Posterior(run), f"{title_of(spec)}, seed {spec.seed}"


def _draw_evidence(path: Path, draws: "Draws", diagnosis: Diagnosis) -> None:
    from app.export.evidence import save_evidence

    save_evidence(draws, diagnosis, path)


def _write_report(path: Path, posterior: Posterior, report: "Report", diagnosis: Diagnosis) -> None:
    from app.export.pages.pictures import painted
    from app.export.pages.report import report_page
    from app.export.pages.writer import write_page

    write_page(path, report_page(posterior, report, diagnosis, painted))


def _write_findings(path: Path, diagnosis: Diagnosis) -> None:
    write_cells(path, COLUMNS, ([*map(cell, row.values())] for row in diagnosis.rows()))
