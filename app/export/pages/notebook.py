"""Compact views for a notebook. Qt stays out of its kernel, which may have no display, or may
start a Qt of its own later."""

from functools import partial
from itertools import islice
from pathlib import PurePath

from app import gains
from app.export.pages.estimates import HEADER, Estimates
from app.export.pages.findings import Findings
from app.export.pages.painter import Painter, PaintError
from app.export.pages.report import size_of, subject_of
from app.export.pages.writer import page
from sim.draws import Draws
from sim.findings.finding import Diagnosis
from sim.posterior import Posterior
from sim.report import analyse

_MOST_ROWS = 10
_painter = Painter()  # kept, so that only the first view waits for Qt


def view(thing: object, painter: Painter = _painter) -> str | None:
    """If Qt cannot draw, the words still show, with the reason."""
    try:
        return _view(thing, painter, "")
    except PaintError as error:
        return _view(thing, None, str(error))


def _view(thing: object, painter: Painter | None, fault: str) -> str | None:
    shown = partial(page, paint=painter, fault=fault)
    if isinstance(thing, Draws):
        return shown("draws_view.html", **_of_draws(thing))
    if isinstance(thing, Diagnosis):
        if thing.posterior is None:
            return None
        return shown("diagnosis_view.html", **_of_diagnosis(thing, thing.posterior))
    from sim.grading.grade import Grade  # it loads Numba, which a fit does without

    assert isinstance(thing, Grade)
    gains.follow(*thing.subject)
    pictures = painter.of_grade(thing)[:2] if painter and thing.comparison else []
    name = PurePath(thing.file).name
    return shown("grade_view.html", title=name, grade=thing, pictures=pictures, figures=[])


def _of_draws(draws: Draws) -> dict[str, object]:
    gains.follow(draws.origin.settings.get("target"), draws.names)
    posterior = Posterior(draws)
    report = analyse(posterior)
    estimates, sampler = Estimates(draws, report), draws.origin.settings.get("sampler")
    forests = ((each, "") for each in islice(estimates.forests(), 1))
    return {
        "title": subject_of(posterior),
        "size": ", ".join(filter(None, [size_of(report), sampler])),
        "level": report.verdict.level,
        "verdict": report.naming.labelled(report.verdict.headline),
        "header": HEADER,
        "rows": estimates.rows(_MOST_ROWS),
        "left_out": estimates.left_out(_MOST_ROWS),
        "figures": [*estimates.traces(1), *estimates.scatter(), *forests],
    }


def _of_diagnosis(diagnosis: Diagnosis, posterior: Posterior) -> dict[str, object]:
    """With no finding to picture, it shows the worst trace."""
    draws, figures = posterior.draws, []
    gains.follow(draws.origin.settings.get("target"), draws.names)
    if not diagnosis:
        estimates = Estimates(draws, analyse(posterior))
        figures = [*estimates.traces(1), *estimates.scatter()]
    return {"findings": Findings(posterior, diagnosis, draws.length), "figures": figures}
