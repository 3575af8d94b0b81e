"""Diagnose by experiment: the cause is the one whose cure works."""

import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from samplers.errors import Cancelled
from sim.findings.cures.change import Version
from sim.findings.cures.outcome import Ending, concluded
from sim.findings.cures.search import Search
from sim.findings.cures.stan import StanVersion
from sim.findings.cures.trial import FULL, MANY_STARTS, Trial
from sim.findings.finding import Diagnosis
from sim.findings.words import sentences
from sim.models.errors import ModelError
from sim.posterior import Posterior
from sim.progress import Progress
from sim.report import Report
from sim.targets.target import Target

# Experiments end after this many seconds of processor time, plus that many times Stan's own fit.
BUDGET_SECONDS, BUDGET_FITS = 60.0, 10.0
_LONGEST_SILENCE = 5.0  # seconds
MOST_COORDINATES = 5000
_STAN = {"sampler": "nuts", "metric": "stan", "max_depth": 10, "target_acceptance": 0.8}


class _OutOfTime(Exception):
    pass


def experiment(
    posterior: Posterior,
    report: Report,
    diagnosis: Diagnosis,
    progress: Progress | None = None,
    say: Callable[[str], None] = lambda doing: None,
) -> Diagnosis:
    """The diagnosis of those draws, with what trying cures on their model adds. If it is cancelled,
    or Ctrl+C is pressed, it gives what is known by then."""
    target, progress, given = posterior.target, progress or Progress(), Trial(posterior, report)
    if not (target and target.source and target.log_density) or posterior.disagrees:
        return diagnosis
    if any(each.cause == "gradient" for each in diagnosis):
        return diagnosis
    is_large = target.dim > MOST_COORDINATES
    if is_large or (version := _version_of(target)) is None:
        why = (
            f"more than {MOST_COORDINATES:,} parameters"
            if is_large
            else "text that could not be read"
        )
        limit = f"No cure was tried, since the model has {why}." if given.is_troubled else ""
        return replace(diagnosis, limits=sentences(diagnosis.limits, limit))
    clock, ending = _Clock(progress), Ending.FINISHED
    seed = int(posterior.draws.origin.settings.get("seed") or 0)
    search = Search(seed, Progress(clock.hear, progress.threads, progress), say)
    try:
        with np.errstate(all="ignore"):
            ending = _run(search, version, given, diagnosis, clock)
    except (KeyboardInterrupt, Cancelled):
        ending = Ending.INTERRUPTED
    except _OutOfTime:
        ending = Ending.SPENT
    except ModelError as error:  # from a Python model, where the user's own run never went
        limit = f"The experiments ended early, when the model failed ({error})."
        diagnosis = replace(diagnosis, limits=sentences(diagnosis.limits, limit))
    return concluded(diagnosis, given, search, ending)


def _version_of(target: Target) -> Version | None:
    assert target.source
    if target.source.language == "stan":
        return StanVersion.of(target)
    from sim.findings.cures.maps.version import MapVersion  # it loads kernels

    return MapVersion.of(target)


class _Clock:
    """A long silence is a kernel being compiled, once ever, and is not counted."""

    def __init__(self, progress: Progress) -> None:
        self._progress, self._last = progress, time.process_time()
        self._spent, self.allowed = 0.0, float("inf")

    def hear(self, share: float) -> None:
        self._progress.tell(share)
        before, self._last = self._last, time.process_time()
        self._spent += min(self._last - before, _LONGEST_SILENCE)
        if self._spent > self.allowed:
            raise _OutOfTime


def _run(
    search: Search, version: Version, given: Trial, diagnosis: Diagnosis, clock: _Clock
) -> Ending:
    first = search.start(version, given)
    has_mirror = any(each.cause == "modes" and each.severity == "problem" for each in diagnosis)
    has_mirror &= not given.stranded
    if not (given.is_troubled or has_mirror or first.faults):
        return Ending.NEEDLESS
    if not first.faults and (given.stranded or not _is_as_stan(given)):
        # Any harmless rewrite would seem to cure a fit that was only too short, or unlucky.
        search.say("Sampling as Stan would")
        for _ in range(2):
            if (control := search.trial(version, FULL)).is_troubled or given.stranded:
                break
        if not (control.is_troubled or has_mirror):
            return Ending.UNLUCKY if given.stranded else Ending.NOT_THE_MODEL
        first = search.start(version, control)
    if has_mirror and not first.trial.is_grave:
        first = search.start(version, search.trial(version, MANY_STARTS))
    spent = np.nansum([first.trial.report.seconds, first.trial.report.warmup_seconds])
    clock.allowed = BUDGET_SECONDS + BUDGET_FITS * float(spent)
    search.run()
    return Ending.SPENT if search.is_spent else Ending.FINISHED


def _is_as_stan(trial: Trial) -> bool:
    report, settings = trial.report, trial.report.origin.settings
    is_whole = (report.chains, report.warmup) == FULL[:2] and (
        report.stopped or report.draws >= FULL.draws
    )
    is_alike = trial.posterior.can_replay and all(settings.get(k) == v for k, v in _STAN.items())
    return bool(report.unstarted or (is_whole and is_alike and settings.get("start") is None))
