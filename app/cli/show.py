"""The commands that draw."""

from pathlib import Path
from typing import Annotated

import typer


def open_window(
    scene: Annotated[Path | None, typer.Argument(help="A scene file to open.")] = None,
) -> None:
    """Open the window. This is what leapscope does when it is given no command."""
    from app.window.launch import launch

    launch(scene)
