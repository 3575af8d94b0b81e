"""Lessons and scenes as pages to step through, and a course of them with an index."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from app.export.pages import halts
from app.export.pages.findings import Findings
from app.export.pages.pictures import painted
from app.export.pages.studio import Reel, Shot, Studio, in_front
from app.export.pages.writer import page
from app.export.picture import offscreen_application
from app.export.render import quiet_workspace
from app.lessons.checks import Check, Played
from app.lessons.course import Entry
from app.lessons.format import Lesson, Page
from app.scenes.format import Scene
from app.scenes.restore import OTHER_DRAWS, rerun, stage
from app.state.workspace import Workspace
from samplers.errors import InputError
from samplers.markup import plain, with_formulas
from sim.progress import Progress

MOST_BYTES = 10_000_000
_HALTS = 130  # in all; a halt's pictures take some 60 kB
_FEWEST_HALTS = 4  # on each page of a lesson


class Link(NamedTuple):
    words: str
    file: str

    @property
    def address(self) -> str:
        return quote(self.file, errors="surrogateescape")


class Sheet(NamedTuple):
    """A page of a lesson, or a scene."""

    page: Page | None
    reels: list[Reel]
    shots: list[Shot]
    opening: int  # the shot to show first
    pseudocode: tuple[tuple[str, str], ...]
    is_source: bool  # whether that is a program's own text
    model: str  # its text, if the layout shows it
    readings: list[tuple[Check, float]]
    findings: Findings | None  # if the page tries a cure
    caveat: str


def lesson_page(lesson: Lesson, title: str, progress: Progress, links: Sequence[Link] = ()) -> str:
    def written(left: int) -> str:
        sheets, count = list[Sheet](), len(lesson.pages)
        for number, each in enumerate(lesson.pages):
            part = Progress(partial(_tell, progress, number, count))
            most = max(left // (count - number), _FEWEST_HALTS)
            try:
                sheets.append(_sheet(each.scene, each, most, number == 0, part))
            except InputError as error:
                raise InputError(f"page {number + 1}: {error}") from None
            left -= len(sheets[-1].shots)
        return _page(with_formulas(title) or lesson.marked(lesson.title), sheets, lesson, links)

    return _light_enough(written, _FEWEST_HALTS * len(lesson.pages))


def scene_page(scene: Scene, title: str, progress: Progress) -> str:
    def written(most: int) -> str:
        return _page(title, [_sheet(scene, None, most, True, progress)], None, ())

    title = with_formulas(title) or f"{scene.run.tuning.title}: {scene.run.target_name}"
    return _light_enough(written, _FEWEST_HALTS)


def _light_enough(written: Callable[[int], str], fewest: int) -> str:
    """A page with heavy pictures is drawn again, with fewer halts."""
    most = _HALTS
    while (size := len((text := written(most)).encode())) > MOST_BYTES and most > fewest:
        most = int(0.9 * most * MOST_BYTES / size)
    return text


def _tell(progress: Progress, number: int, count: int, share: float) -> None:
    progress.tell((number + share) / count)


def index_page(title: str, parts: Mapping[str, Sequence[Entry]]) -> str:
    def link(entry: Entry) -> tuple[int, Link]:
        return entry.number, Link(entry.title, file_of(entry.path))

    listed = {name: [*map(link, entries)] for name, entries in parts.items()}
    return page("course.html", title=plain(title), heading=title, parts=listed)


def file_of(lesson: Path) -> str:
    return f"{lesson.stem}.html"


def _page(title: str, sheets: list[Sheet], lesson: Lesson | None, links: Sequence[Link]) -> str:
    said = lesson and lesson.marked
    values = {"heading": title, "sheets": sheets, "said": said, "links": links, "paint": painted}
    return page("lesson.html", title=plain(title), **values)


def _sheet(scene: Scene, own: Page | None, most: int, is_first: bool, progress: Progress) -> Sheet:
    offscreen_application()
    run, differs = rerun(scene)
    stop = own.stops_of(run.walkers)[-1] if own and own.play else scene.length
    run.complete(stop, Progress())
    fronts, view = in_front(scene.layout), scene.view
    if own and own.play:
        places, opening = halts.of_page(own, run, most, is_first), 0
    else:
        places, opening = halts.of_scene(scene, run, most)
        fronts = fronts if own else [*fronts[:1], "density", "tree", *fronts]
    with quiet_workspace(scene) as workspace:
        stage(workspace, scene, run)
        if view.limits and view.space is None:  # or stepping would leave the limits
            workspace.look(space="reported")
        with closing(Studio(workspace, fronts)) as studio:
            shots = []
            for done, halt in enumerate(places):
                progress.tell(done / len(places))
                workspace.is_asking = bool(own and own.opens_covered and not done)
                shots.append(studio.shoot(halt))
        findings = _tried(workspace) if own and own.tries_cure else None
    played, story, model = Played(run, stop, Progress()), run.story, scene.run.model
    return Sheet(
        own,
        studio.reels,
        shots,
        opening,
        story.pseudocode,
        story.is_source,
        model.text if model and "model" in fronts else "",
        [(check, played.measure(check)) for check in own.checks] if own else [],
        findings,
        OTHER_DRAWS if differs else "",
    )


def _tried(workspace: Workspace) -> Findings | None:
    workspace.cures.ask()
    workspace.settle()
    return Findings.of_inquiry(workspace.cures.inquiry)
