"""`leapscope render`, when what it writes is web pages."""

import re
from pathlib import Path

from app.cli.terminal import progress_bar, say, stages
from samplers.errors import InputError
from samplers.formatting import counted
from samplers.markup import plain, with_formulas
from sim.formats.atomic import real_path
from sim.formats.outputs import PAGE, check_outputs
from sim.progress import Progress

_BUILT_IN = Path("course")


def is_course(source: Path) -> bool:
    return source == _BUILT_IN or source.is_dir()


def write_pages(source: Path, out: Path, title: str) -> None:
    from app.scenes.files import LESSON_SUFFIX, read_lesson, read_scene

    if is_course(source):
        _write_course(source, out, title)
        return
    check_outputs([(out, PAGE)], [source])
    lesson = read_lesson(source) if source.suffix.lower() == LESSON_SUFFIX else None
    scene = None if lesson else read_scene(source)

    from app.export.pages.lesson import lesson_page, scene_page
    from app.export.pages.writer import write_page

    with progress_bar("Drawing") as tell:
        if lesson:
            write_page(out, lesson_page(lesson, title, Progress(tell)))
        elif scene:
            write_page(out, scene_page(scene, title, Progress(tell)))


def _write_course(source: Path, index: Path, title: str) -> None:
    """Every lesson is read, and every name checked, before the first is drawn."""
    from app.export.pages.lesson import Link, file_of, index_page, lesson_page
    from app.export.pages.writer import write_page
    from app.lessons.course import Entry, course
    from app.scenes.files import read_lesson

    own = _lessons_in(source)
    if not own and source != _BUILT_IN:
        raise InputError(f"there is no lesson (.toml) in {source}")
    parts = {} if own else course()
    paths = own or [entry.path for entries in parts.values() for entry in entries]
    lessons = [read_lesson(path) for path in paths]
    titles = [lesson.marked(lesson.title) for lesson in lessons]
    parts = parts or {"": [Entry(at + 1, titles[at], path) for at, path in enumerate(paths)]}
    try:
        real_path(index).parent.mkdir(exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {index.parent}: {error.strerror}") from None
    files = [file_of(path) for path in paths]
    check_outputs([(index.with_name(name), PAGE) for name in (index.name, *files)], paths)
    with stages("Drawing") as (tell, name_stage):
        for at, lesson in enumerate(lessons):
            name_stage(plain(titles[at]))
            onward = [Link("Next lesson", each) for each in files[at + 1 : at + 2]]
            try:
                text = lesson_page(
                    lesson, "", Progress(tell), [Link("Contents", index.name), *onward]
                )
            except InputError as error:
                raise InputError(f"{paths[at].name}: {error}") from None
            write_page(index.with_name(files[at]), text)
    title = with_formulas(title) or (real_path(source).name if own else "A course in MCMC")
    write_page(index, index_page(title, parts))
    say(f"Wrote {index}, and {counted(len(lessons), 'lesson')} beside it.")


def _lessons_in(folder: Path) -> list[Path]:
    """By name, with 2 before 10."""
    from app.scenes.files import LESSON_SUFFIX

    found = (path for path in folder.glob("[!.]*") if path.suffix.lower() == LESSON_SUFFIX)
    return sorted(found, key=lambda it: re.sub(r"\d+", lambda n: n[0].zfill(9), it.name.lower()))
