"""The commands that draw."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli.pages import is_course, write_pages
from app.cli.terminal import progress_bar, say, warn
from app.export.slide import FILMS, PAGES, PICTURES, Slide, check_picture_name, film_outputs
from app.scenes.layouts import PANELS
from samplers.errors import InputError
from sim.formats.outputs import BY_SUFFIX, check_outputs
from sim.formats.patterns import matching
from sim.progress import Progress

_RENDERED = (
    "A scene file. For a page, also a lesson, a folder of lessons, or the word course for the "
    "built-in ones; a course's lessons go beside its index."
)
_SIZE = "1366x768"
_FILMED = ("transition", "run")


def open_window(
    files: Annotated[
        list[Path] | None, typer.Argument(help="A scene, a lesson, a model or a fit.")
    ] = None,
) -> None:
    """Open the window. This is what leapscope does when it is given no command."""
    from app.window.launch import launch

    launch(matching(files) or None)


def render(
    scene: Annotated[Path, typer.Argument(help=_RENDERED)],
    out: Annotated[
        Path,
        typer.Option(
            help="The file to write: .png, .svg or .pdf; .gif for a film; .html for a page."
        ),
    ],
    panel: Annotated[
        str | None,
        typer.Option(help=f"Draw only this panel, for a slide: one of {', '.join(PANELS)}."),
    ] = None,
    film: Annotated[
        str | None,
        typer.Option(help="Film the transition, or the run: as a GIF, pages or numbered files."),
    ] = None,
    title: Annotated[str, typer.Option(help="Words to put above it.")] = "",
    size: Annotated[str, typer.Option(help="Width and height in pixels.")] = _SIZE,
    dark: Annotated[bool, typer.Option("--dark", help="Use the dark theme.")] = False,
) -> None:
    """Draw a scene to a picture or a film, or make a web page of a scene, a lesson or a course.
    It needs no display."""
    from app.scenes.files import LESSON_SUFFIX, read_scene
    from app.scenes.restore import OTHER_DRAWS, rerun

    slide = Slide.of(size, title)
    if out.suffix.lower() in PAGES:
        flags = {"panel": panel, "film": film, "size": size != _SIZE, "dark": dark}
        if stray := [name for name, given in flags.items() if given]:
            raise InputError(f"--{stray[0]} does not apply to a page")
        write_pages(scene, out, slide.title)
        return
    if is_course(scene) or scene.suffix.lower() == LESSON_SUFFIX:
        example = "FOLDER/index.html" if is_course(scene) else f"{scene.stem}.html"
        raise InputError(f"lessons are rendered as pages: give --out {example}")
    if panel is not None and panel not in PANELS:
        raise InputError(f"panel: unknown name {panel!r:.60}; choose from {', '.join(PANELS)}")
    if film is not None and film not in _FILMED:
        raise InputError(f"film: unknown name {film!r:.60}; choose {' or '.join(_FILMED)}")
    if film and panel:
        raise InputError("a film has its own panels; leave --panel out")
    if out.suffix.lower() == ".gif" and not film:
        raise InputError("a GIF is a film; add --film transition or --film run")
    check_picture_name(out, FILMS if film else [*PICTURES, PAGES[0]])
    check_outputs(film_outputs(out, 1) if film else [(out, BY_SUFFIX[out.suffix.lower()])], [scene])
    wanted = read_scene(scene)
    with progress_bar("Rerunning the scene") as tell:
        made = rerun(wanted, Progress(tell))
    if made.differs:
        warn(OTHER_DRAWS)

    from app.export.render import render_film, render_scene

    if not film:
        render_scene(wanted, made, out, panel, slide, dark)
        return
    with progress_bar("Filming") as tell:
        paths = render_film(wanted, made, out, film, slide, dark, Progress(tell))
    if paths != [out]:
        say(f"Wrote {paths[0]} to {paths[-1].name}.")
