"""Takes a learner through a lesson: sets each page's scene, plays it, and measures the outcome."""

from collections.abc import Callable
from enum import Enum, auto
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from app.lessons.checks import Played
from app.lessons.format import Lesson, Page
from app.scenes.files import built_in, read_lesson
from app.scenes.format import PACE_BY_NAME, Scene, SceneLayout
from app.scenes.restore import go_to, open_scene, position_of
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


class _Moment(NamedTuple):
    """All that it takes to come back to where a lesson stood."""

    lesson: Lesson
    following: Path | None
    number: int
    scene: Scene  # the page's, at that position
    stage: Stage = Stage.PREDICTING
    stretch: int = -1
    choice: int | None = None
    values: tuple[float, ...] = ()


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
        self._before: list[_Moment] = []  # each press that can be undone
        self._staged: Scene | None = None  # the newest that was asked for
        self._finished: object = None  # where the last press left the window, if it was Finish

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

    @property
    def is_narrating(self) -> bool:
        """Whether the page has begun, and is showing the inside of a transition."""
        player = self._workspace.player
        if self.lesson is None or player is None:
            return False
        if self.stage is Stage.EXPLAINING:  # a draw that the learner has picked
            return player.stepping and player.replaying
        has_begun = self.stage is not Stage.PREDICTING or player.cursor != self.page.scene.cursor
        return player.stepping and has_begun and not self._is_arriving

    @property
    def _is_asking(self) -> bool:
        if self.lesson is None or self.stage is not Stage.PREDICTING:
            return False
        top = self._serial, self.page.scene.cursor
        return self.page.opens_covered and (self._is_arriving or self._whereabouts == top)

    @property
    def can_go_back(self) -> bool:
        return self.lesson is not None or self._finished == self._whereabouts

    @property
    def _whereabouts(self) -> object:
        return self._workspace.serial, self._workspace.player and self._workspace.player.cursor

    @property
    def _is_arriving(self) -> bool:
        return self._serial < 0 and self._workspace.building

    def open(self, path: Path) -> None:
        """A bad file gets a notice, and whatever was open stays."""
        with self._workspace.reporting_errors():
            self._visit(_opening(path))
            self._before = []

    def close(self) -> None:
        self._finished = None
        if self.lesson is not None:
            self.lesson, self._awaits_cure = None, False
            self._workspace.cures.put_away()
            self._workspace.jobs.cancel("lesson")
            self._workspace.play(False)
            self._workspace.look(strips=(), space=None)
            self._lay_out(None)

    def turn_to(self, number: int) -> None:
        if self.lesson is not None and 0 <= number < len(self.lesson.pages):
            self._visit(self._top_of(number))
            self._before = []

    def choose(self, choice: int) -> None:
        """Once the page has begun, its answer may be in sight."""
        if self.lesson and self.stage is Stage.PREDICTING and choice <= len(self.page.choices):
            self.choice = choice

    def go_on(self) -> None:
        """The one thing to do next: run, step, skip to the result, or turn the page."""
        player = self._workspace.player
        is_midway = self.stage in (Stage.RUNNING, Stage.STEPPING)
        if (
            self.lesson is None
            or self.stage is Stage.MEASURING
            or (is_midway and self._is_arriving)
        ):
            return
        self._before.append(self._now())
        if self.is_page_over:
            self._leave_page()
        elif self.stage is Stage.PREDICTING:
            self.run()
        elif self.stage is Stage.STEPPING and player:
            if self.step:
                player.step(self.step, 1)
            else:
                self._begin(self._stretch + 1)
        elif player:
            play = self.page.play
            while self._stretch + 1 < len(play) and not play[self._stretch + 1].step:
                self._stretch += 1
            player.go(Cursor(player.cursor.chain, self._stops[self._stretch] - 1))

    def go_back(self) -> None:
        """Undo the last `go_on`. With none to undo, it turns back a page."""
        if self._before and self.can_go_back:
            self._visit(self._before.pop())
        else:
            self.turn_to(self.number - 1)

    def run(self) -> None:
        """The page's text is about the page's scene, so one that was changed is set again."""
        player, stops = self._workspace.player, self._stops
        is_ours = self._serial == self._workspace.serial and not self._workspace.building
        if not stops or (player and is_ours and player.cursor.done < stops[0]):
            self._begin(0)
        else:
            self._visit(
                self._top_of(self.number)._replace(choice=self.choice), lambda: self._begin(0)
            )

    def tick(self) -> None:
        workspace, player = self._workspace, self._workspace.player
        workspace.is_asking = self._is_asking
        if self._awaits_cure:
            self._show_cure()
        if self.lesson is None or self.stage not in (Stage.RUNNING, Stage.STEPPING) or not player:
            return
        stop = self._stops[self._stretch]
        if self._is_arriving:
            return
        if self._serial != workspace.serial or player.run.has_failed:
            self.stage = Stage.PREDICTING  # the learner may have started another run
        elif player.cursor.done < stop:
            if player.playing:  # a pause forgets where to stop
                player.stop_at = stop
        elif self.stage is Stage.RUNNING and player.available >= stop:
            self._begin(self._stretch + 1)

    def _leave_page(self) -> None:
        if not self.is_last_page:
            self._visit(self._top_of(self.number + 1))
        elif self.following:
            self._visit(_opening(self.following))
        else:
            self.close()
            self._finished = self._whereabouts

    def _top_of(self, number: int) -> _Moment:
        assert self.lesson is not None
        return _Moment(self.lesson, self.following, number, self.lesson.pages[number].scene)

    def _now(self) -> _Moment:
        top, player = self._top_of(self.number), self._workspace.player
        scene = self._staged if self._is_arriving and self._staged else top.scene
        if player and self._serial == self._workspace.serial:
            pace = str(self._workspace.pace)
            changes = {"position": position_of(player), "pace": pace, "draws_hash": None}
            scene = top.scene.model_copy(update=changes)
        return _Moment(*top[:3], scene, self.stage, self._stretch, self.choice, self.values)

    def _visit(self, moment: _Moment, then: Callable[[], None] = lambda: None) -> None:
        workspace, player, scene = self._workspace, self._workspace.player, moment.scene
        is_here = self.lesson is moment.lesson and self.number == moment.number
        is_a_step_back = is_here and self.stage is moment.stage is Stage.STEPPING
        self.lesson, self.following, self.number, self._staged = moment[:4]
        self.stage, self._stretch, self.choice, self.values = moment[4:]
        if is_a_step_back and player and self._serial == workspace.serial:
            go_to(player, scene)
            return

        def ready() -> None:
            if self.lesson and self._staged is scene:
                self._serial = workspace.serial
                if scene.view.limits and scene.view.space is None:
                    workspace.look(space="reported")  # or stepping would leave the limits
                workspace.play(self.stage is Stage.RUNNING)
                if self.stage is Stage.EXPLAINING and self.page.tries_cure:  # a cure is not kept
                    self._begin(len(self.page.play))
                then()

        if not is_here or self.stage is Stage.PREDICTING:
            self._lay_out(scene.layout)
        self._serial, self._awaits_cure = -1, False
        workspace.cures.put_away()
        workspace.jobs.cancel("lesson")
        workspace.play(False)
        open_scene(workspace, self._tasks, scene, "this page's scene", ready)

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


def _opening(path: Path) -> _Moment:
    lesson, following = read_lesson(path), dict(pairwise(built_in("lessons"))).get(path)
    return _Moment(lesson, following, 0, lesson.pages[0].scene)
