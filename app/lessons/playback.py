"""Takes a learner through a lesson: sets each page's scene, plays it, and measures the outcome."""

from collections.abc import Callable
from enum import Enum, auto
from itertools import pairwise
from pathlib import Path

from app.lessons.checks import Evidence
from app.lessons.format import Lesson, Page
from app.scenes.files import built_in, read_lesson
from app.scenes.format import PACE_BY_NAME, SceneLayout
from app.scenes.restore import open_scene
from app.state.cursor import Cursor
from app.state.tasks import Tasks
from app.state.workspace import Workspace
from samplers.errors import InputError, LeapscopeError
from sim.progress import Progress


class Stage(Enum):
    PREDICTING = auto()
    RUNNING = auto()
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

    @property
    def page(self) -> Page:
        assert self.lesson is not None
        return self.lesson.pages[self.number]

    @property
    def is_last_page(self) -> bool:
        return self.lesson is not None and self.number + 1 == len(self.lesson.pages)

    def open(self, path: Path) -> None:
        """A bad file gets a notice, and whatever was open stays."""
        try:
            self.lesson = read_lesson(path)
        except InputError as error:
            self._workspace.report_error(error)
            return
        self.following = dict(pairwise(built_in("lessons"))).get(path)
        self.turn_to(0)

    def close(self) -> None:
        if self.lesson is not None:
            self.lesson = None
            self._workspace.jobs.cancel("lesson")
            self._workspace.play(False)
            self._lay_out(None)

    def turn_to(self, number: int) -> None:
        if self.lesson is not None and 0 <= number < len(self.lesson.pages):
            self.number, self.choice = number, None
            self._lay_out(self.page.scene.layout)
            self._set_scene(lambda: None)

    def choose(self, choice: int) -> None:
        if self.lesson and self.stage is Stage.PREDICTING and choice <= len(self.page.choices):
            self.choice = choice

    def go_on(self) -> None:
        """The one thing to do next: run, skip to the result, or turn the page."""
        player = self._workspace.player
        if self.lesson is None:
            return
        if self.stage is Stage.PREDICTING:
            self.run()
        elif self.stage is Stage.RUNNING and player:
            player.go(Cursor(player.cursor.chain, self.page.stops[-1] - 1))
        elif self.stage is Stage.EXPLAINING:
            if not self.is_last_page:
                self.turn_to(self.number + 1)
            elif self.following:
                self.open(self.following)
            else:
                self.close()

    def run(self) -> None:
        """The page's text is about the page's scene, so one that was changed is set again."""
        player = self._workspace.player
        is_ours = self._serial == self._workspace.serial and not self._workspace.building
        if player and is_ours and player.cursor.done < self.page.stops[0]:
            self._play()
        else:
            self._set_scene(self._play)

    def tick(self) -> None:
        workspace, player = self._workspace, self._workspace.player
        if self.lesson is None or self.stage is not Stage.RUNNING or player is None:
            return
        stops = self.page.stops
        has_failed = player.run.has_failed
        if self._serial != workspace.serial or has_failed:  # or the learner started another run
            self.stage = Stage.PREDICTING
        elif player.cursor.done >= stops[-1]:
            if player.available >= stops[-1]:
                self._measure()
        else:
            stretch = sum(stop <= player.cursor.done for stop in stops)
            if stretch > self._stretch:
                self._stretch = stretch
                workspace.set_pace(PACE_BY_NAME[self.page.play[stretch].pace])
                workspace.play()
            if player.playing:  # a pause forgets where to stop
                player.stop_at = stops[stretch]

    def _set_scene(self, then: Callable[[], None]) -> None:
        page = self.page

        def ready() -> None:
            if self.lesson and self.page is page:
                self._serial = self._workspace.serial
                then()

        self.stage, self.values, self._serial = Stage.PREDICTING, (), -1
        self._workspace.jobs.cancel("lesson")
        self._workspace.play(False)
        open_scene(self._workspace, self._tasks, page.scene, "this page's scene", ready)

    def _play(self) -> None:
        self.stage, self._stretch = Stage.RUNNING, -1
        self.tick()

    def _measure(self) -> None:
        page, run = self.page, self._workspace.run
        assert run is not None

        def work(progress: Progress) -> tuple[float, ...]:
            return tuple(map(Evidence(run, page.stops[-1], progress).measure, page.checks))

        def done(values: tuple[float, ...]) -> None:
            self.stage, self.values = Stage.EXPLAINING, values

        def failed(error: LeapscopeError) -> None:
            self.stage = Stage.PREDICTING
            self._workspace.report_error(error)

        self.stage = Stage.MEASURING
        self._workspace.play(False)
        self._workspace.jobs.submit("lesson", work, done, failed)
