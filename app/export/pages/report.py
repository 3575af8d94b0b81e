"""The report on a fit: one page to send to a colleague."""

import platform
import sys
from contextlib import closing
from itertools import islice
from pathlib import Path

from app import gains
from app.export.pages.drawings import Drawing, Paint
from app.export.pages.estimates import HEADER, Estimates
from app.export.pages.findings import Findings
from app.export.pages.painter import Painter
from app.export.pages.writer import Picture, page, write_page
from samplers.formatting import vector
from sim.findings.diagnose import diagnose
from sim.findings.finding import Diagnosis
from sim.posterior import Posterior
from sim.progress import Progress
from sim.report import Report, analyse

_MOST_ROWS, _MOST_FORESTS, _MOST_TRACES, _MOST_NOTICES = 40, 6, 4, 20
_LIBRARIES = {"numpy": "NumPy", "numba": "Numba", "stanli": "stanli", "pymc": "PyMC"}


def report_page(
    posterior: Posterior,
    report: Report,
    diagnosis: Diagnosis,
    paint: Paint,
    forecast: Findings | None = None,
) -> str:
    """The `forecast` is of other draws: the model's, as Stan would make them."""
    gains.follow(report.origin.settings.get("target"), posterior.draws.names)
    findings = Findings(posterior, diagnosis, report.warmup + report.draws)
    estimates, said = Estimates(posterior.draws, report), findings.said
    forests = estimates.forests()
    return page(
        "report.html",
        title=said(subject_of(posterior)),
        size=size_of(report),
        findings=findings,
        forecast=forecast,
        symptoms=[said(report.naming.labelled(flag.reason)) for flag in report.verdict.flags],
        header=HEADER,
        rows=estimates.rows(_MOST_ROWS),
        left_out=estimates.left_out(_MOST_ROWS),
        forests=list(islice(forests, _MOST_FORESTS)),
        more_forests=sum(1 for _ in forests),
        traces=list(estimates.traces(_MOST_TRACES)),
        scatter=list(estimates.scatter()),
        notices=[said(each) for each in posterior.draws.notices[:_MOST_NOTICES]],
        settings=[(name, said(value)) for name, value in _settings(posterior, report)],
        versions=_versions(),
        paint=paint,
    )


def write_afresh(
    path: Path,
    posterior: Posterior,
    stop: int,
    known: Diagnosis | None,
    forecast: Findings | None,
    progress: Progress,
) -> None:
    """For any thread. A diagnosis that is `known` may be of fewer draws, so it is used only if
    it holds experiments, which are slow to repeat."""

    def paint(drawing: Drawing) -> Picture:
        progress.check()
        return painter(drawing)

    report = analyse(posterior, stop, progress=Progress(within=progress))
    if known is None or not (known.cure or known.outcome):
        known = diagnose(posterior, report, Progress(within=progress))
    with closing(Painter()) as painter:
        write_page(path, report_page(posterior, report, known, paint, forecast))


def subject_of(posterior: Posterior) -> str:
    draws, source = posterior.draws, posterior.target and posterior.target.source
    if draws.label:
        return f"{draws.label}, with {source.name}" if source else draws.label
    return str(draws.origin.settings.get("target", "Draws"))


def size_of(report: Report) -> str:
    unit = f"sweeps of {report.walkers} walkers" if report.walkers > 1 else "draws"
    return f"{report.chains} × {report.sweeps:,} {unit}"


def _settings(posterior: Posterior, report: Report) -> list[tuple[str, str]]:
    source = posterior.target and posterior.target.source
    settings = {"chains": report.chains, "draws": report.sweeps, **report.origin.settings}
    if source:
        settings |= {"model": source.name, "data": Path(source.data_file).name or None}
    if settings.get("model") == settings.get("target"):
        settings.pop("target", None)
    if settings.get("adapt"):
        settings |= {"step_size": None, "initial_step_size": settings.get("step_size")}
    switches = {name for name, value in settings.items() if value is False} - {"adapt"}
    return [
        (name.replace("_", " "), _shown(value))
        for name, value in settings.items()
        if value is not None and name not in switches
    ]


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return vector(value) if isinstance(value, tuple | list) else str(value)


def _versions() -> list[str]:
    """Of the libraries that took part."""
    loaded = [
        (title, sys.modules[name]) for name, title in _LIBRARIES.items() if name in sys.modules
    ]
    python = f"Python {platform.python_version()} on {platform.system()}"
    return [*(f"{title} {module.__version__}" for title, module in loaded), python]
