"""Opening a fit in the window, and keeping from the menus whatever does not apply to one."""

from pathlib import Path

from app.window.docked import DockedWindow
from app.window.kinds import Files
from samplers.story import Size

_OF_PATHS = (
    *("play", "faster", "slower", "rewind", "split", "what if", "follow path", "space"),
    *(f"{way} {size.value}" for way in ("back", "forward") for size in Size),
)
_OF_RUNS = ("reset", "skip warm-up", "newest", "next chain")


def open_fit(window: DockedWindow, files: Files) -> None:
    """A fit that comes alone is tried with the Stan model that is open, or was the last fit's."""
    (model,), (data,) = files.get("model", [None]), files.get("data", [None])
    last = window.workspace.model
    if model is None and last and last.language == "stan":
        window.fits.open(files["fit"], last, data, is_guess=True)
    else:
        window.fits.open(files["fit"], model, data)


def sample_model(window: DockedWindow) -> None:
    """Leave the fit, and run its model here, where it can be edited."""
    if (source := window.workspace.model) is None:  # the fit has just closed
        return
    if window.editor.is_in_use:  # it is open beside the fit, perhaps with a cure applied
        window.editor.run()
    elif (
        source.held is None
        and Path(source.file).is_file()
        and bool(source.data) == bool(source.data_file)
    ):
        window.editor.open(Path(source.file), Path(source.data_file) if source.data_file else None)
    else:
        window.workspace.change(model=source)
    window.use_preset("model")


def fit_menus(window: DockedWindow) -> None:
    is_run, has_player = window.workspace.can_sample, window.workspace.player is not None
    for names, applies in ((_OF_RUNS, is_run), (_OF_PATHS, is_run or has_player)):
        for name in names:
            window.action(name).setVisible(applies)
