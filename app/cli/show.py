"""The commands that draw."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli.terminal import progress_bar, say, warn
from app.export.slide import FILMS, PICTURES, Slide, check_picture_name, film_outputs
from app.scenes.layouts import PANELS
from samplers.errors import InputError
from sim.formats.outputs import BY_SUFFIX, check_outputs
from sim.formats.patterns import matching
from sim.progress import Progress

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
    scene: Annotated[Path, typer.Argument(help="A scene file.")],
    out: Annotated[
        Path, typer.Option(help="The file to write: .png, .svg or .pdf, or .gif for a film.")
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
    size: Annotated[str, typer.Option(help="Width and height in pixels.")] = "1366x768",
    dark: Annotated[bool, typer.Option("--dark", help="Use the dark theme.")] = False,
) -> None:
    """Draw a scene to a picture or a film. It needs no display."""
    from app.scenes.files import read_scene
    from app.scenes.restore import OTHER_DRAWS, rerun

    if panel is not None and panel not in PANELS:
        raise InputError(f"panel: unknown name {panel!r:.60}; choose from {', '.join(PANELS)}")
    if film is not None and film not in _FILMED:
        raise InputError(f"film: unknown name {film!r:.60}; choose {' or '.join(_FILMED)}")
    if film and panel:
        raise InputError("a film has its own panels; leave --panel out")
    if out.suffix.lower() == ".gif" and not film:
        raise InputError("a GIF is a film; add --film transition or --film run")
    slide = Slide.of(size, title)
    check_picture_name(out, FILMS if film else PICTURES)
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
