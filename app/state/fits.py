"""The fit in hand: opening and following it, its model, its judge, and new paths from its draws."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, cast

from app.state.cursor import place_name
from app.state.tasks import Task, Tasks
from app.state.workspace import Workspace
from samplers.errors import InputError, LeapscopeError
from sim.models.errors import MissingData
from sim.models.source import Source
from sim.posterior import Mismatch, Posterior
from sim.progress import Progress
from sim.spec import TargetSpec
from sim.targets.registry import TARGETS

if TYPE_CHECKING:
    from sim.draws.fit import Fit
    from sim.relaunch import Paths

_GLANCE_SECONDS = 0.5  # between looks at files that are being written
_WITHOUT_MODEL = "Add the fit's model to launch new paths from it."
_DISAGREES = (
    "{} is not used: its density differs from the fit's lp__, so it or its data is not what was "
    "sampled."
)


_Model = Posterior | LeapscopeError | None  # what came of setting a model beside a fit


class Fits:
    """`opened` is called when a fit has come on screen."""

    def __init__(self, workspace: Workspace, tasks: Tasks, opened: Callable[[], None]) -> None:
        self._workspace, self._tasks, self._opened = workspace, tasks, opened
        self.judge = ""  # the built-in target whose truth it is judged by
        self.model: Path | Source | None = None  # as given; it may be waiting for its data
        self.data: Path | None = None
        self._fit: Fit | None = None
        self._judged: Posterior | None = None  # the fit beside that built-in target
        self._place: tuple[int, int] | None = None  # the draw last picked
        self._glanced, self._has_looked = 0.0, False
        self._opening: Task | None = None
        workspace.pick_draw = self.launch

    @property
    def current(self) -> "Fit | None":
        """The fit that was opened last, for as long as it is on screen."""
        posterior = self._workspace.posterior
        if posterior is None or posterior.draws is not self._fit:
            self._fit = self._judged = None
        return self._fit

    @property
    def paths(self) -> "Paths | None":
        return cast("Paths | None", self._workspace.run) if self.current else None

    @property
    def is_opening(self) -> bool:
        return self._opening is not None and self._opening.is_live()

    def open(
        self,
        given: "Sequence[Path] | Fit",
        model: Path | Source | None = None,
        data: Path | None = None,
        is_guess: bool = False,
    ) -> None:
        """A model that `is_guess` is quietly dropped unless the fit's density bears it out."""
        workspace = self._workspace

        def read(progress: Progress) -> "tuple[Fit, _Model]":
            from sim.formats.load import load

            fit = load(*given, progress=progress) if isinstance(given, Sequence) else given
            return fit, _beside(fit, model, data) if model else None

        def done(result: "tuple[Fit, _Model]") -> None:
            fit, found = result
            if is_guess and not (isinstance(found, Posterior) and "log_density" in fit.statistics):
                found = self.model = self.data = None
            else:
                self.model, self.data = model, data
            self.judge, self._place, self._opening, self._judged = "", None, None, None
            for name in ("fit model", "fit judge", "fit paths", "fit refresh"):
                workspace.jobs.cancel(name)
            workspace.show(Posterior(fit))
            self._fit, self._has_looked = fit, False
            if fit.notices and not fit.growing:  # those would soon be stale; Findings has them
                workspace.tell(" ".join(fit.notices))
            self._use(found)
            self._opened()

        title = f"Opening {given[0].name if isinstance(given, Sequence) else given.label}"
        workspace.play(False)
        self._tasks.start(
            "run", title, read, done, cancelled=lambda: workspace.tell("Cancelled opening the fit.")
        )
        self._opening = self._tasks.newest

    def add_model(
        self,
        model: Path | None,
        data: Path | None,
        otherwise: Callable[[], None] | None = None,
    ) -> None:
        """Either may come first. `otherwise` is called if the fit is of some other model."""
        fit = self.current
        source, data = model or self.model, data or (None if self.model else self.data)
        if fit is None:  # it may close while its model is being asked for
            self._workspace.tell("The fit has been closed. Open it again, with its model.")
            return
        if source is None:
            self.data = data
            self._workspace.tell("That is taken for the data. Now add the fit's model.")
            return

        def done(found: _Model) -> None:
            if self.current is not fit:
                return
            if otherwise and isinstance(found, Mismatch):
                otherwise()
                return
            if isinstance(found, Posterior) or not self._workspace.model:
                self.model, self.data = source, data
            self._workspace.notice = None
            self._use(found)

        title = f"Loading {source.name}"
        self._tasks.start("fit model", title, lambda _: _beside(fit, source, data), done)

    def judge_by(self, name: str) -> None:
        """A built-in target, with its default settings and the fit's dimension; or none."""
        if (fit := self.current) is None:  # it closed while the list was open
            return

        def work(_: Progress) -> Posterior | None:
            count = sum(bool(re.fullmatch(r"x\d+|x\[\d+\]", each)) for each in fit.names)
            size = {"dim": count} if name and count > 1 and "dim" in TARGETS[name].defaults else {}
            target = TargetSpec.of(target=name, **size).build_target() if name else None
            posterior = Posterior(fit, target)
            return posterior if posterior.truth.known else None

        def done(judged: Posterior | None) -> None:
            workspace = self._workspace
            if self.current is fit and workspace.posterior:
                self.judge, self._judged, workspace.notice = name, judged, None
                self._revise(
                    Posterior(fit, workspace.posterior.target if workspace.model else None)
                )

        self._tasks.start("fit judge", "Working out the truth", work, done)

    def launch(self, chain: int, iteration: int) -> None:
        """New paths from that draw. The first that diverges is shown, if any does."""
        workspace, self._place = self._workspace, (chain, iteration)
        posterior = workspace.posterior
        if posterior is None or posterior.can_replay:
            return
        if not workspace.can_launch:
            place = f"chain {chain + 1}, {place_name(iteration, posterior.draws.warmup)}"
            workspace.tell(f"That is {place}. {_WITHOUT_MODEL}")
            return

        def work(progress: Progress) -> "Paths":
            from sim.relaunch import Paths

            return Paths(posterior, chain, iteration, progress)

        def done(paths: "Paths") -> None:
            if workspace.posterior is posterior:
                workspace.show_paths(paths).open(0, next(iter(paths.diverged), 0))

        self._tasks.start("fit paths", "Launching new paths", work, done)

    def launch_from_divergence(self, direction: int) -> None:
        """From the next (+1) or previous (−1) kept one, round the ends."""
        fit, stop = self._workspace.draws, self._workspace.shown
        assert fit is not None
        every = ((at, chain) for chain in range(fit.chains) for at in fit.divergences(chain))
        places = sorted(place for place in every if fit.warmup <= place[0] < stop)[::direction]
        if not places:
            knows = "divergent" in fit.statistics
            self._workspace.tell(
                "No kept transition diverged." if knows else "This fit does not mark divergences."
            )
            return
        here = self._place and self._place[::-1]
        beyond = (it for it in places if not here or (it > here if direction > 0 else it < here))
        self.launch(*next(beyond, places[0])[::-1])

    def another_path(self) -> None:
        if player := self._workspace.player:
            player.open(0, (player.cursor.iteration + 1) % player.run.limit)

    def go_back(self) -> None:
        self._workspace.jobs.cancel("fit paths")
        self._workspace.leave_paths()

    def tick(self) -> None:
        workspace, fit = self._workspace, self.current
        if fit and not self._has_looked and (finding := workspace.finding):
            self._has_looked = True
            workspace.look_at(finding)
        is_due = perf_counter() - self._glanced > _GLANCE_SECONDS
        if fit and fit.growing and is_due and not workspace.jobs.busy("fit refresh"):
            self._glanced, shape = perf_counter(), (fit.warmup, fit.statistics)

            def done(_: bool) -> None:
                is_reshaped = shape != (fit.warmup, fit.statistics)
                if self.current is fit and workspace.posterior and is_reshaped:
                    self._revise(Posterior(fit, workspace.posterior.target))

            workspace.jobs.submit("fit refresh", lambda _: fit.refresh(), done)

    def _revise(self, posterior: Posterior) -> None:
        """A model gives the gradients, and a built-in target the truth; alone, it gives both."""
        if self._judged and posterior.target:
            posterior.truth = self._judged.truth
        self._workspace.revise(self._judged if self._judged and not posterior.target else posterior)

    def _use(self, found: _Model) -> None:
        workspace = self._workspace
        if isinstance(found, Posterior):
            self._revise(found)
        elif isinstance(found, MissingData):
            workspace.report_error(InputError(f"{found} (File > Open takes a data file.)"))
        elif found:
            workspace.report_error(found)


def _beside(fit: "Fit", model: Path | Source, data: Path | None) -> _Model:
    """A fault of the model's leaves the fit as good as it was."""
    try:
        posterior = Posterior(fit, TargetSpec.of(model=model, data=data).build_target())
        return InputError(_DISAGREES.format(model.name)) if posterior.disagrees else posterior
    except LeapscopeError as error:
        return error
