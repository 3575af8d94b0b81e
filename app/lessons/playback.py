"""Takes a learner through a lesson: sets each page's scene, plays it, and measures the outcome."""

from collections.abc import Callable
from enum import Enum, auto
from itertools import pairwise
from pathlib import Path

from app.lessons.checks import Played
from app.lessons.format import Lesson, Page
from app.scenes.files import built_in, read_lesson
from app.scenes.format import PACE_BY_NAME, SceneLayout
from app.scenes.restore import open_scene
from app.state.cursor import Cursor
from app.state.tasks import Tasks
from app.state.workspace import Workspace
from samplers.errors import LeapscopeError
from samplers.story import Size
from sim.progress import Progress


class Stage(Enum):
    PREDICTING = auto()
    RUNNING = auto()
    STEPPING = auto()  # by hand
    MEASURING = auto()
    EXPLAINING = auto()


class Tutor:
    """`lay_out` hears each page's layout, and None when the lesson closes."""

    def __init__(
        self, workspace: Workspace, tasks: Tasks, lay_out: Callable[[SceneLayout | None], None]
    ) -> None:
        self._workspace, self._tasks, self._lay_out = workspace, tasks, lay_out
        self.lesson: Lesson | None = None
        self.following: Path | None = None  # the next built-in lesson
        self.number, self.stage = 0, Stage.PREDICTING
        self.choice: int | None = None  # from 1
        self.values: tuple[float, ...] = ()  # one for each of the page's checks
        self._serial = self._stretch = -1  # of the page's run, and the stretch being played
        self._awaits_cure = False

    @property
    def page(self) -> Page:
        assert self.lesson is not None
        return self.lesson.pages[self.number]

    @property
    def _stops(self) -> list[int]:
        """Only its run knows how many walkers a model has."""
        run = self._workspace.run
        return self.page.stops_of(run.walkers) if run else self.page.stops

    @property
    def is_last_page(self) -> bool:
        return self.lesson is not None and self.number + 1 == len(self.lesson.pages)

    @property
    def step(self) -> Size | None:
        """How far the next press goes, if there is more to step through by hand."""
        player = self._workspace.player
        if self.lesson is None or self.stage is not Stage.STEPPING or player is None:
            return None
        is_over = player.cursor.done >= self._stops[self._stretch]
        return None if is_over else self.page.play[self._stretch].step

    @property
    def is_page_over(self) -> bool:
        """Whether the next press leaves the page."""
        page = self.page
        if self.stage is Stage.EXPLAINING or page.has_result:
            return self.stage is Stage.EXPLAINING
        is_stepped = self.stage is Stage.STEPPING and not self.step
        return not page.play or (is_stepped and self._stretch + 1 == len(page.play))

    def open(self, path: Path) -> None:
        """A bad file gets a notice, and whatever was open stays."""
        with self._workspace.reporting_errors():
            self.lesson = read_lesson(path)
            self.following = dict(pairwise(built_in("lessons"))).get(path)
            self.turn_to(0)

    def close(self) -> None:
        if self.lesson is not None:
            self.lesson, self._awaits_cure = None, False
            self._workspace.cures.put_away()
            self._workspace.jobs.cancel("lesson")
            self._workspace.play(False)
            self._workspace.look(strips=(), space=None)
            self._lay_out(None)

    def turn_to(self, number: int) -> None:
        if self.lesson is not None and 0 <= number < len(self.lesson.pages):
            self.number, self.choice = number, None
            self._lay_out(self.page.scene.layout)
            self._set_scene(lambda: None)

    def choose(self, choice: int) -> None:
        """A first prediction may still be made while the page plays."""
        is_open = self.stage is Stage.PREDICTING or not (
            self.choice or self.stage is Stage.EXPLAINING
        )
        if self.lesson and is_open and choice <= len(self.page.choices):
            self.choice = choice

    def go_on(self) -> None:
        """The one thing to do next: run, step, skip to the result, or turn the page."""
        player = self._workspace.player
        if self.lesson is None:
            return
        if self.is_page_over:
            self._leave_page()
        elif self.stage is Stage.PREDICTING:
            self.run()
        elif self.stage is Stage.STEPPING and player:
            if self.step:
                player.step(self.step, 1)
            else:
                self._begin(self._stretch + 1)
        elif self.stage is Stage.RUNNING and player:
            play = self.page.play
            while self._stretch + 1 < len(play) and not play[self._stretch + 1].step:
                self._stretch += 1
            player.go(Cursor(player.cursor.chain, self._stops[self._stretch] - 1))

    def go_back(self) -> None:
        """A step back; failing that, to the top of this page; and from there to the one before."""
        player = self._workspace.player
        if self.lesson is None:
            return
        if self.stage is Stage.STEPPING and player:
            page, at = self.page, player.cursor
            first = self._stops[self._stretch - 1] if self._stretch else page.scene.cursor.done
            step = page.play[self._stretch].step
            if step and (at.iteration > first or (at.iteration == first and at.event != 0)):
                player.step(step, -1)
                return
        self.turn_to(self.number - (self.stage is Stage.PREDICTING))

    def run(self) -> None:
        """The page's text is about the page's scene, so one that was changed is set again."""
        player, stops = self._workspace.player, self._stops
        is_ours = self._serial == self._workspace.serial and not self._workspace.building
        if not stops or (player and is_ours and player.cursor.done < stops[0]):
            self._begin(0)
        else:
            self._set_scene(lambda: self._begin(0))

    def tick(self) -> None:
        workspace, player = self._workspace, self._workspace.player
        if self._awaits_cure:
            self._show_cure()
        if self.lesson is None or self.stage not in (Stage.RUNNING, Stage.STEPPING) or not player:
            return
        stop = self._stops[self._stretch]
        if self._serial != workspace.serial or player.run.has_failed:
            self.stage = Stage.PREDICTING  # the learner may have started another run
        elif player.cursor.done < stop:
            if player.playing:  # a pause forgets where to stop
                player.stop_at = stop
        elif self.stage is Stage.RUNNING and player.available >= stop:
            self._begin(self._stretch + 1)

    def _leave_page(self) -> None:
        if not self.is_last_page:
            self.turn_to(self.number + 1)
        elif self.following:
            self.open(self.following)
        else:
            self.close()

    def _set_scene(self, then: Callable[[], None]) -> None:
        page = self.page

        def ready() -> None:
            if self.lesson and self.page is page:
                self._serial = self._workspace.serial
                if page.scene.view.limits and page.scene.view.space is None:
                    self._workspace.look(space="reported")  # or stepping would leave the limits
                then()

        self.stage, self.values, self._serial = Stage.PREDICTING, (), -1
        self._awaits_cure = False
        self._workspace.cures.put_away()
        self._workspace.jobs.cancel("lesson")
        self._workspace.play(False)
        open_scene(self._workspace, self._tasks, page.scene, "this page's scene", ready)

    def _begin(self, number: int) -> None:
        """That stretch or, after the last, the result."""
        workspace, play = self._workspace, self.page.play
        if number == len(play) and self.page.tries_cure:
            workspace.play(False)
            workspace.cures.ask()
            self.stage, self._awaits_cure = Stage.MEASURING, True
            return
        if number == len(play):
            self._measure()
            return
        self._stretch, step = number, play[number].step
        self.stage = Stage.STEPPING if step else Stage.RUNNING
        if not step:
            workspace.set_pace(PACE_BY_NAME[play[number].pace])
            workspace.play()
            self.tick()
        elif workspace.player:
            workspace.player.step(step, 1)

    def _show_cure(self) -> None:
        workspace, cures = self._workspace, self._workspace.cures
        if self._serial != workspace.serial:
            self.stage, self._awaits_cure = Stage.PREDICTING, False
        elif not (cures.inquiry and cures.inquiry.is_under_way):
            self._awaits_cure, cures.is_taught = False, True
            workspace.front = "cure" if cures.is_shown else ""
            self._measure()

    def _measure(self) -> None:
        page, run, stops = self.page, self._workspace.run, self._stops
        self._workspace.play(False)
        if run is None or not page.checks:
            self.stage = Stage.EXPLAINING
            return

        def work(progress: Progress) -> tuple[float, ...]:
            return tuple(map(Played(run, stops[-1], progress).measure, page.checks))

        def done(values: tuple[float, ...]) -> None:
            self.stage, self.values = Stage.EXPLAINING, values

        def failed(error: LeapscopeError) -> None:
            self.stage = Stage.PREDICTING
            self._workspace.report_error(error)

        self.stage = Stage.MEASURING
        self._workspace.jobs.submit("lesson", work, done, failed)
