"""What is known of the model in hand: how Stan would fare with it, and which cure works.

A fit is explained as it is. A model that is sampled here is first run as Stan would run it, since
our own warm-up hides faults that Stan's would suffer.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from time import perf_counter
from typing import TYPE_CHECKING, NamedTuple

from app.state.before_after import BeforeAfter, before_after
from app.state.jobs import Jobs, Value
from samplers.errors import Cancelled, LeapscopeError
from sim.findings.finding import Diagnosis
from sim.models.source import Source
from sim.posterior import Posterior
from sim.progress import Progress, cores

if TYPE_CHECKING:
    from sim.report import Report
    from sim.run import Run

_JOB = "cure"
# The work waits for the user's own draws: so many seconds if they are paused, or still playing.
REST_SECONDS, PLAYING_SECONDS = 0.3, 3.0


class Stage(Enum):
    DIAGNOSING = auto()
    EXPERIMENTING = auto()
    FINISHED = auto()


class Examined(NamedTuple):
    posterior: Posterior
    report: "Report"
    diagnosis: Diagnosis
    run: "Run | None"  # as Stan would make it, if this is a forecast and its chains could start


@dataclass(eq=False)
class Inquiry:
    """Into one model or fit. The job writes `doing` and `share`, and `is_stopped` if it fails."""

    model: Source
    subject: Posterior | None  # until it has been examined
    seed: int
    is_forecast: bool
    stage: Stage = Stage.DIAGNOSING
    examined: Examined | None = None
    diagnosis: Diagnosis | None = None  # all that is known so far
    runs: BeforeAfter | None = None  # if there is a cure
    is_stopped: bool = False  # by the user, or by a `failure`
    failure: str = ""
    doing: str = ""
    share: float = 0.0

    @property
    def is_finished(self) -> bool:
        return self.stage is Stage.FINISHED

    @property
    def is_under_way(self) -> bool:
        return not (self.is_finished or self.is_stopped)


class Cures:
    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs
        self._inquiry: Inquiry | None = None
        self.is_automatic = False  # or else it waits until it is asked for
        self.is_open = self.is_taught = False  # the Cure panel: by the user, and by a lesson
        self._is_asked, self._since = False, 0.0
        self._posterior: Posterior | None = None
        self._is_growing = False
        self._stopper: Progress | None = None  # while there is a job

    @property
    def inquiry(self) -> Inquiry | None:
        """None where there is no model to ask about, or nobody has asked."""
        return self._inquiry if self.is_automatic or self._is_asked else None

    @property
    def diagnosis(self) -> Diagnosis | None:
        return self.inquiry.diagnosis if self.inquiry else None

    @property
    def is_shown(self) -> bool:
        return bool(self.inquiry and self.inquiry.runs) and (self.is_open or self.is_taught)

    def follow(self, posterior: Posterior | None, is_starting: bool, is_playing: bool) -> None:
        """Call it at every frame. A run `is_starting` until it has been built and warmed up."""
        is_growing = bool(posterior and not posterior.can_replay and posterior.draws.growing)
        if posterior is not self._posterior or is_growing != self._is_growing:
            self._posterior, self._is_growing = posterior, is_growing
            self._turn_to(None if is_growing else posterior)
        if is_starting or not self.inquiry:  # an edit's first draws come before all else
            self.give_way()
        elif self.inquiry.is_under_way and not self._stopper:
            rest = PLAYING_SECONDS if is_playing else REST_SECONDS
            if self._is_asked or perf_counter() - self._since > rest:
                self._go_on(self.inquiry)

    def ask(self) -> None:
        """Begin at once, or take up what was stopped."""
        if inquiry := self._inquiry:
            if inquiry.is_stopped:
                self.give_way()
            inquiry.is_stopped, inquiry.failure, self._is_asked = False, "", True
            if inquiry.is_under_way and not self._stopper:
                self._go_on(inquiry)

    def open(self) -> None:
        self.is_open = True

    def put_away(self) -> None:
        self._is_asked = self.is_open = self.is_taught = False

    def stop(self) -> None:
        """What is known by then is still delivered."""
        if self.inquiry and self.inquiry.is_under_way:
            self.inquiry.is_stopped = True
        if self._stopper:
            self._stopper.cancel()

    def _turn_to(self, posterior: Posterior | None) -> None:
        """A forecast outlasts the runs of its model, whatever their settings."""
        target, old = posterior.target if posterior else None, self._inquiry
        model = target.source if target else None
        is_forecast = bool(posterior and posterior.can_replay)
        if old and old.is_forecast and is_forecast and old.model == model:
            return
        self.give_way()
        self.put_away()
        self._inquiry = None
        if posterior and model:
            seed = int(posterior.draws.origin.settings.get("seed") or 0) if is_forecast else 0
            self._inquiry = Inquiry(model, posterior, seed, is_forecast)

    def give_way(self) -> None:
        """Drop the work in hand. It begins again after a rest."""
        self._jobs.cancel(_JOB)
        if self._stopper:
            self._stopper.cancel()
        self._stopper, self._since = None, perf_counter()

    def _go_on(self, inquiry: Inquiry) -> None:
        def examined(found: Examined) -> None:
            inquiry.examined, inquiry.diagnosis, inquiry.subject = found, found.diagnosis, None
            inquiry.stage = Stage.EXPERIMENTING

        def tried(found: tuple[Diagnosis, BeforeAfter | None]) -> None:
            inquiry.diagnosis, inquiry.runs = found
            if inquiry.runs or not inquiry.is_stopped:
                inquiry.stage, inquiry.is_stopped = Stage.FINISHED, False

        if inquiry.stage is Stage.DIAGNOSING:
            self._submit(inquiry, _examine, examined)
        else:
            self._submit(inquiry, _experiment, tried)

    def _submit(
        self,
        inquiry: Inquiry,
        work: Callable[[Inquiry, Progress], Value],
        keep: Callable[[Value], None],
    ) -> None:
        """Stopping cancels only the work within the job, since a cancelled job delivers nothing."""

        def hear(share: float) -> None:
            inquiry.share = share

        def until_stopped(_: Progress) -> list[Value]:
            try:
                return [work(inquiry, Progress(hear, threads, stopper))]
            except Cancelled:
                return []
            except Exception:
                if not stopper.cancelled:  # it is reported elsewhere, and must not seem to go on
                    inquiry.is_stopped = True
                raise

        def done(found: list[Value]) -> None:
            self._stopper = None
            for each in found:
                keep(each)

        def failed(error: LeapscopeError) -> None:
            self._stopper, inquiry.is_stopped, inquiry.failure = None, True, str(error)

        threads = max(cores() - 1, 1)  # one is left to the window and its own sampler
        stopper = self._stopper = Progress()
        inquiry.share, inquiry.doing = 0.0, ""
        self._jobs.submit(_JOB, until_stopped, done, failed)


def _examine(inquiry: Inquiry, progress: Progress) -> Examined:
    from sim.findings.cures.trial import FULL, run_trial
    from sim.findings.diagnose import diagnose
    from sim.report import analyse
    from sim.run import Run

    posterior = inquiry.subject
    assert posterior
    assert posterior.target
    if inquiry.is_forecast:
        inquiry.doing = "Sampling as Stan would"
        trial = run_trial(posterior.target, inquiry.seed, FULL, progress)
        posterior, report = trial.posterior, trial.report
    else:
        report = analyse(posterior, progress=progress)
    inquiry.doing = "Looking for causes"
    run = posterior.draws if inquiry.is_forecast and isinstance(posterior.draws, Run) else None
    return Examined(posterior, report, diagnose(posterior, report, progress), run)


def _experiment(inquiry: Inquiry, progress: Progress) -> tuple[Diagnosis, BeforeAfter | None]:
    from sim.findings.cures.experiment import experiment

    def say(doing: str) -> None:
        inquiry.doing = doing

    assert inquiry.examined
    say("Looking for a cure")
    posterior, report, known, _ = inquiry.examined
    diagnosis = experiment(posterior, report, known, progress, say)
    return diagnosis, before_after(diagnosis) if diagnosis.cure else None
