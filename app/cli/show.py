"""The commands that draw."""

import re
from pathlib import Path
from typing import Annotated

import typer

from app.cli.terminal import progress_bar, warn
from app.scenes.layouts import PANELS
from samplers.errors import InputError
from sim.formats.atomic import check_writable
from sim.progress import Progress

_SMALLEST, _LARGEST = 200, 4096  # pixels a side


def open_window(
    files: Annotated[
        list[Path] | None, typer.Argument(help="A scene, a lesson, a model or a fit.")
    ] = None,
) -> None:
    """Open the window. This is what leapscope does when it is given no command."""
    from app.window.launch import launch

    launch(files)


def render(
    scene: Annotated[Path, typer.Argument(help="A scene file.")],
    out: Annotated[Path, typer.Option(help="The picture to write, as .png or .svg.")],
    panel: Annotated[
        str | None, typer.Option(help=f"Draw only this panel: one of {', '.join(PANELS)}.")
    ] = None,
    size: Annotated[str, typer.Option(help="Width and height in pixels.")] = "1366x768",
    dark: Annotated[bool, typer.Option("--dark", help="Use the dark theme.")] = False,
) -> None:
    """Draw a scene to a picture file. It needs no display."""
    from app.panels.picture import check_picture_name
    from app.scenes.files import read_scene
    from app.scenes.restore import OTHER_DRAWS, rerun

    if panel is not None and panel not in PANELS:
        raise InputError(f"panel: unknown name {panel!r:.60}; choose from {', '.join(PANELS)}")
    pixels = _pixels(size)
    check_picture_name(out)
    check_writable(out)
    wanted = read_scene(scene)
    with progress_bar("Rerunning the scene") as tell:
        made = rerun(wanted, Progress(tell))
    if made.differs:
        warn(OTHER_DRAWS)

    from app.window.render import render_scene

    render_scene(wanted, made, out, panel, pixels, dark)


def _pixels(size: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*(\d{1,5})\s*[xX×,]\s*(\d{1,5})\s*", size)
    if not match or not all(_SMALLEST <= int(side) <= _LARGEST for side in match.groups()):
        raise InputError(
            f"size: should be like 1366x768, with sides of {_SMALLEST} to {_LARGEST}, "
            f"not {size!r:.60}"
        )
    return int(match[1]), int(match[2])
