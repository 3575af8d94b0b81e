"""What the window shows: one posterior, its player, the view, and finished runs' metrics.

Panels read it at every frame, and tell it what the user did. It knows no Qt.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from app import gains
from app.state.cures import Cures
from app.state.cursor import Cursor
from app.state.density.projection import Projection
from app.state.finished_runs import FinishedRuns, measure, rows_later
from app.state.job_cache import JobCache
from app.state.jobs import Jobs, Value
from app.state.metric_rows import Row
from app.state.player import WATCHABLE, Pace, Player
from app.state.view import View
from samplers.errors import InputError, LeapscopeError
from samplers.recording import Frame, WhatIf
from sim.draws import Draws
from sim.findings.finding import Diagnosis, Finding, Line, Pair
from sim.formats.outputs import inputs_of
from sim.models.source import Source
from sim.posterior import Posterior
from sim.progress import Progress
from sim.spec import TARGET_FIELDS, RunSpec

if TYPE_CHECKING:
    from sim.report import Report
    from sim.run import Run
    from sim.targets.target import Target
    from sim.targets.truth import Truth

Point = tuple[float, float]
_GROWTH = 1.25  # of growing draws, between diagnoses
# At the usual 0.8 the robot's first 1,000 draws have a stray divergence in 25 seeds of 60, and at
# this in 1 of 400. No seed is safe, since another system's last bits give other draws.
_CALM_ACCEPTANCE = 0.95


class Notice(NamedTuple):
    text: str
    is_error: bool
    error: LeapscopeError | None = None


def _diagnose(posterior: Posterior, report: "Report", job: Progress) -> Diagnosis:
    from sim.findings.diagnose import diagnose

    try:
        return diagnose(posterior, report, Progress(within=job))
    except LeapscopeError as error:
        stopped = Finding("unexplained", "problem", "The diagnosis stopped", (), str(error), "")
        return Diagnosis((stopped,), "Nothing else could be looked into.")


def _show_all(player: Player, length: int) -> None:
    player.available = player.reached = length
    player.cursor = Cursor(0, max(length - 1, 0))


class Workspace:
    def __init__(self, spec: RunSpec | None = None) -> None:
        self.jobs = Jobs(self.report_error)
        self.finished_runs = FinishedRuns(self.jobs)
        self.cures = Cures(self.jobs)
        self.wanted_line: Line | None = None  # which the Model panel should show, once
        self.spec = spec or RunSpec.of()  # the newest one asked for; its run may not be built yet
        self.posterior: Posterior | None = None  # what every panel is about
        self.player: Player | None = None  # of its own transitions, or of new paths from a draw
        self.draws: Draws | None = None  # its draws as plotted: beside new paths, by their names
        self.edition = 0  # as `serial`, but new paths leave it alone
        self.front = ""  # a panel that the window should bring forward, once
        self._chosen: Finding | None = None
        self.serial = 0  # changes with the run, so panels can notice that without holding a run
        self.number = 0  # of the current run in the metrics table
        self.before: tuple[RunSpec, int] | None = None  # the last run, and its iterations seen
        self.view = View()
        self.pace = WATCHABLE
        self.notice: Notice | None = None
        self.typed_formula = ""  # the user's last, even if it was refused or is half typed
        self.hover: Point | None = None  # the point of the density under the mouse
        self.pinned: tuple[Point, ...] = ()  # gains kept for comparison in the robot panel
        self.lit: tuple[int, int] | None = None  # the span of path states under the mouse
        self.cache = JobCache(self.jobs)
        # The window sets these: how to ask before running a scene's Python, and what to do with
        # a draw (a chain and an iteration) that was clicked where there is no run to replay.
        self.ask_to_run: Callable[[Source], bool] = lambda _: False
        self.pick_draw: Callable[[int, int], None] = lambda *_: None
        self._trusted: set[tuple[str, str]] = set()
        self._play_when_built = False
        self.is_asking = False  # whether a lesson waits for a prediction, which warm-up may betray
        self.awaited: RunSpec | None = None  # of the run that is being built, or a scene's

    @property
    def run(self) -> "Run | None":
        return self.player.run if self.player else None

    @property
    def can_sample(self) -> bool:
        """Whether settings and playing bear on the draws. They do not on those from elsewhere."""
        return self.posterior is None or self.posterior.can_replay

    @property
    def can_launch(self) -> bool:
        """Whether a draw that cannot be replayed can start new paths instead."""
        target = self.posterior.target if self.posterior else None
        return not self.can_sample and target is not None and target.source is not None

    @property
    def sampling(self) -> Player | None:
        """The player, if its cursor is among the posterior's own draws."""
        return self.player if self.can_sample else None

    @property
    def model(self) -> Source | None:
        return self.posterior.target.source if self.posterior and self.posterior.target else None

    @property
    def inputs(self) -> list[str | Path]:
        """The files that the draws and their model were read from."""
        files = self.posterior.draws.files if self.posterior else ()
        return [*files, *inputs_of(self.spec), *(inputs_of(self.model))]

    @property
    def frame(self) -> Frame | None:
        return self.player.frame if self.player else None

    @property
    def shown(self) -> int:
        """The iterations, warm-up included, that the diagnostics cover."""
        if player := self.sampling:
            return player.shown
        return self.draws.length if self.draws else 0

    @property
    def target(self) -> "Target | None":
        return self.player.run.target if self.player else None

    @property
    def pair(self) -> tuple[int, int]:
        """The parameters in view. They are the same if there is only one."""
        count = len(self.draws.names) if self.draws else 2
        return self.view.pair if max(self.view.pair) < count else (0, min(1, count - 1))

    @property
    def projection(self) -> Projection:
        """The pair in view, in the space that the density and the narration use."""
        is_stepping = self.player is not None and self.player.stepping
        chosen = self.view.space if self.space_name(True) else None  # if there is a choice
        space = chosen or ("sampled" if is_stepping else "reported")
        return Projection.of(self.target, self.pair, space == "sampled")

    @property
    def plots_sampled(self) -> bool:
        """The plots of draws stay in the reported space until the user asks for the other."""
        return self.view.space == "sampled" and bool(self.target and self.target.transform)

    def space_name(self, sampled: bool) -> str:
        return Projection(self.target, self.pair, sampled).space

    @property
    def building(self) -> bool:
        return self.jobs.busy("run")

    @property
    def is_outdated(self) -> bool:
        """Whether the draws belong under another name than that of the run that is on its way."""
        new, old = self.awaited, self.run.spec if self.run else None
        if new is None or old is None or not self.building:
            return False
        is_scene = new is not self.spec  # which comes with words of its own
        return new != old if is_scene else (new.sampler, new.target) != (old.sampler, old.target)

    @property
    def frames_path(self) -> bool:
        """Whether the density is zoomed to the transition in hand."""
        is_explaining = self.player is not None and self.player.is_explaining
        return is_explaining and self.view.follow_path and self.view.limits is None

    def toggle_framing(self) -> None:
        self.look(follow_path=not self.frames_path, limits=None)
        if self.view.follow_path and self.player:
            self.play(False)
            self.player.stepping, self.player.is_hurried = True, False

    @property
    def playing(self) -> bool:
        return self.player.playing if self.player else self._play_when_built

    def play(self, playing: bool = True) -> None:
        self._play_when_built = playing
        if self.player:
            self.player.play(playing)

    def open_calmly(self, draws: int) -> None:
        """The first thing that a newcomer sees, which should hold no warning."""
        self.start(self.spec.changed(target_acceptance=_CALM_ACCEPTANCE), draws=draws)

    def _changed(self, **changes: object) -> RunSpec:
        """The opening run's caution is not handed on to another target."""
        spec = self.spec.changed(**changes)
        was_calm = (self.spec.target, self.spec.target_acceptance) == ("robot", _CALM_ACCEPTANCE)
        if was_calm and spec.target != "robot":
            return self.spec.changed(**{"target_acceptance": None} | changes)
        return spec

    def change(self, **changes: object) -> None:
        """Start a new run with these settings. Bad ones get a notice, and the run is kept."""
        with self.reporting_errors():
            if (spec := self._changed(**changes)) != self.spec:
                self.start(spec)

    def start(
        self, spec: RunSpec, then: Callable[[Player], None] | None = None, draws: int = 0
    ) -> None:
        """Build a run off this thread, with that many kept `draws` already seen. The current one
        goes on until the new one is ready."""

        def build(_: Progress) -> "Run":
            from sim.run import Run  # loads Numba, and compiles whatever the cache lacks

            spec.check_draws(1)
            run = Run(spec)
            if draws:
                run.advance(run.warmup + draws)
            return run

        def built(run: "Run") -> None:
            player = self.adopt(run)
            if draws:
                _show_all(player, run.length)
            if then:
                then(player)

        def refused(error: LeapscopeError) -> None:
            self.spec = self.run.spec if self.run else self.spec
            self.report_error(error)

        self.spec = self.awaited = spec
        self.jobs.submit("run", build, built, refused)

    def show(self, posterior: Posterior) -> None:
        """Make it the subject. The last one keeps its rows if any of its draws were kept."""
        self.leave_paths()
        if player := self.sampling:
            self.before = player.run.spec, self.shown
        old, draws = self.draws, posterior.draws
        if old is None or self.shown > old.warmup:
            if self.posterior:
                self.finished_runs.retire(self.posterior, self.shown, self.number)
            self.number = self.finished_runs.next_number()
        was, now = (each.origin.settings.get for each in (old or draws, draws))
        if old and (old.names != draws.names or any(was(n) != now(n) for n in _SHAPING)):
            self.view = self.view.for_other_parameters()
        if was("target") != now("target"):
            self.pinned = ()
        self.jobs.cancel("replay")
        self.player = self.notice = self.hover = self.lit = self._chosen = self.awaited = None
        self._play_when_built = False
        self.revise(posterior)

    def revise(self, posterior: Posterior) -> None:
        """Work everything out afresh: the same draws have a new target, or a new warm-up."""
        self.leave_paths()
        self.posterior, self.draws = posterior, posterior.draws
        gains.follow(self.draws.origin.settings.get("target"), self.draws.names)
        self.serial += 1
        self.edition += 1

    def show_paths(self, paths: "Run") -> Player:
        assert self.posterior is not None
        if self.player is None:
            self.front = "density"
            self._turn_to(self.posterior.as_target())
        self.jobs.cancel("replay")
        self.hover, self.lit, self.serial = None, None, self.serial + 1
        self.player = Player(paths, self.jobs)
        self.player.available, self.notice = paths.length, None
        self.set_pace(WATCHABLE)
        self.look()
        return self.player

    def leave_paths(self) -> None:
        if self.posterior and self.player and not self.can_sample:
            self.jobs.cancel("replay")
            self._turn_to(self.posterior.draws)
            self.player, self.hover, self.lit, self.serial = None, None, None, self.serial + 1

    def _turn_to(self, draws: Draws) -> None:
        """The same draws, perhaps in another order."""
        assert self.draws is not None
        watched = [self.draws.names[index] for index in self.pair]
        if draws.names != self.draws.names:
            self.view = self.view.for_other_parameters()
            if len(set(watched) & set(draws.names)) == 2:
                self.look(pair=tuple(map(draws.names.index, watched)))
        self.draws = draws

    def adopt(self, run: "Run") -> Player:
        """Make `run` the current one."""
        playing, self.spec = self.playing, run.spec
        if model := run.spec.model:
            self._trusted.add((model.file, model.text))
        self.show(Posterior(run))
        self.player = Player(run, self.jobs)
        self.player.play(playing)
        self.set_pace(self.pace)
        self.look()
        return self.player

    def set_pace(self, pace: Pace) -> None:
        self.pace = pace
        if self.player:
            self.player.pace = pace

    def look(self, **changes: object) -> None:
        """Change the view."""
        self.view = self.view.changed(**changes)
        if self.player:
            self.player.split = self.view.split_steps

    def trusts(self, python: Source) -> bool:
        """Whether the user has run this very text before or, on being asked, lets it run."""
        if (python.file, python.text) not in self._trusted and self.ask_to_run(python):
            self._trusted.add((python.file, python.text))
        return (python.file, python.text) in self._trusted

    def open_draw(self, chain: int, iteration: int) -> None:
        (self.sampling.open if self.sampling else self.pick_draw)(chain, iteration)

    def toggle_what_if(self) -> None:
        player = self.player
        if player is None or player.transition is None:
            return
        if not player.run.story.previews:
            self.tell(
                f"{player.run.spec.tuning.title} has no start or step to change in a preview."
            )
        else:
            player.set_what_if(None if player.what_if else WhatIf.like(player.transition.recording))

    def tick(self, seconds: float) -> None:
        self.jobs.deliver()
        player = self.player
        is_warming = player and player.playing and player.available < player.run.warmup
        is_starting = self.building or bool(player and is_warming and not player.run.has_failed)
        self.cures.follow(self.posterior, is_starting, self.playing)
        if player is None:
            return
        was_playing = player.playing
        player.tick(seconds)
        limit = player.run.limit
        if was_playing and self.can_sample and not player.playing and player.cursor.done >= limit:
            self.tell(f"Paused: this run is full, at its limit of {limit:,} iterations per chain.")

    def settle(self, refresh: Callable[[], object] = lambda: None) -> None:
        """With no sampling thread: sample and wait until nothing more is asked for."""
        while True:
            if self.player:
                self.player.run.advance(max(self.player.reached, self.player.cursor.iteration + 1))
                self.player.available = self.player.run.length
            self.tick(0.0)
            changed = refresh()
            if not (changed or self.jobs.busy()):
                return
            self.jobs.wait()

    def derived(
        self,
        name: str,
        version: object,
        compute: Callable[[Progress, Any], Value],
        scope: object = None,
    ) -> Value | None:
        """A slow value, worked out by a job: call this at every frame, from a panel's `inputs`.

        When `version` changes, the old value stands until the new one is ready. When `scope`
        changes, which by default is the run, the value is None until then.
        """
        scope = self.serial if scope is None else scope
        is_growing = self.playing or bool(self.posterior and self.posterior.draws.growing)
        return self.cache.get(name, scope, version, compute, hurry=not is_growing)

    @property
    def report(self) -> "Report | None":
        """The current run's diagnostics, as fresh as time allows."""
        held, stop = self.posterior, self.shown
        if held is None:
            return None
        return self.derived("report", stop, lambda job, _: measure(held, stop, job), self.edition)

    @property
    def diagnosis(self) -> Diagnosis | None:
        """It costs gradients and replays, so a playing run must grow somewhat to get another."""
        posterior, report = self.posterior, self.report
        examined = self.cures.inquiry.examined if self.cures.inquiry else None
        if examined and (examined.posterior is posterior or self.is_forecast_in_hand):
            return self.cures.diagnosis
        if posterior is None or report is None:
            return None
        is_playing = self.playing and self.can_sample
        stage = int(math.log(report.draws + 1, _GROWTH)) if is_playing else report
        version = (stage, posterior.stopped)
        return self.derived(
            "findings", version, lambda job, _: _diagnose(posterior, report, job), self.edition
        )

    @property
    def stans_run(self) -> "Run | None":
        """The model in hand as Stan would run it, once that is known."""
        inquiry = self.cures.inquiry
        return inquiry.examined.run if inquiry and inquiry.examined else None

    @property
    def is_forecast_in_hand(self) -> bool:
        """Whether the draws in hand are the very ones that the forecast was made from."""
        inquiry, ours, stans = self.cures.inquiry, self.run, self.stans_run
        if not (inquiry and inquiry.examined and ours and stans and self.can_sample):
            return False
        kept = max(self.shown - ours.warmup, 0)
        return kept == inquiry.examined.report.draws and ours.spec == stans.spec

    @property
    def forecast(self) -> Diagnosis | None:
        """Of the model as Stan would run it, where that is another matter than `diagnosis`."""
        inquiry = self.cures.inquiry
        is_apart = inquiry and inquiry.is_forecast and not self.is_forecast_in_hand
        if not (inquiry and is_apart):
            return None
        # All is well only once the program has been read for faults that have no symptom.
        return inquiry.diagnosis if inquiry.diagnosis or inquiry.is_finished else None

    def show_stans_run(self) -> None:
        inquiry, run = self.cures.inquiry, self.stans_run
        if inquiry and inquiry.examined and run:
            self.jobs.cancel("run")
            self.play(False)
            length = min(run.warmup + inquiry.examined.report.draws, run.length)
            _show_all(self.adopt(run), length)
            if inquiry.diagnosis:
                self.look_at(inquiry.diagnosis[0])

    @property
    def finding(self) -> Finding | None:
        """The chosen one, as it now stands. Draws from elsewhere open on the gravest."""
        chosen = self._chosen
        if chosen is None and self.can_sample:
            return None
        findings = list(self.diagnosis or ())
        same = [it for it in findings if chosen and it.cause == chosen.cause]
        same.sort(key=lambda it: (it != chosen, chosen is not None and it.title != chosen.title))
        return next(iter(same if self.can_sample else same + findings), None)

    def choose(self, finding: Finding) -> None:
        self._chosen, self.front = finding, "evidence"
        self.look_at(finding)
        self.point_to_lines(finding)

    def point_to_lines(self, finding: Finding | None = None) -> None:
        """Scroll the Model panel to those of a finding, or of the forecast's with its cause."""
        alike = (
            it for it in self.cures.diagnosis or () if not finding or it.cause == finding.cause
        )
        lines = [*(finding.lines if finding else ()), *(line for it in alike for line in it.lines)]
        if lines and self.can_sample:  # a fit's model is opened only when it is asked for
            self.wanted_line = lines[0]

    def show_line(self, line: Line) -> None:
        self.wanted_line, self.front = line, "model"

    def look_at(self, finding: Finding) -> None:
        """Turn the other panels to the parameters of its picture."""
        names = self.draws.names if self.draws else ()
        picture = getattr(finding.picture, "behind", finding.picture)
        axes = [axis.parameter for axis in picture[:2]] if isinstance(picture, Pair) else []
        wanted = [names.index(name) for name in (*axes, *finding.parameters[:2]) if name in names]
        pair = tuple(dict.fromkeys([*wanted, *self.pair]))[:2]
        if len(pair) == 2 and set(pair) != set(self.pair):
            self.look(pair=pair, limits=None)

    @property
    def truth(self) -> "Truth | None":
        """A target's truth outlasts its runs."""
        held, scope = self.posterior, self.target if self.can_sample else self.edition
        return self.derived("truth", 0, lambda *_: held.truth, scope) if held else None

    def all_rows(self) -> Callable[[Progress], list[Row]]:
        """Work for a job: the whole metrics table, with the current run measured afresh."""
        parts = [self.finished_runs.snapshot()]
        if self.posterior and self.shown > self.posterior.draws.warmup:
            parts.append(rows_later(self.posterior, self.shown, self.number))

        def work(progress: Progress) -> list[Row]:
            rows = sorted(
                (row for part in parts for row in part(progress)), key=lambda row: row["run"]
            )
            if not rows:
                raise InputError("The table is empty: play the run past its warm-up first.")
            return rows

        return work

    def tell(self, text: str) -> None:
        self.notice = Notice(text, is_error=False)

    def report_error(self, error: LeapscopeError) -> None:
        self.notice = Notice(str(error), True, error)

    @contextmanager
    def reporting_errors(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.report_error(error)

    def close(self) -> None:
        self.cures.give_way()
        self.jobs.close()


_SHAPING = ("target", *(name for name in TARGET_FIELDS if name not in ("gradient", "envelope_sd")))
