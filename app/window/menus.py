"""Adding actions to menus, and the Run and Study menus."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from app.scenes.restore import go_back
from app.state.cursor import Cursor
from app.state.fits import Fits
from app.state.player import PACES, Player
from app.state.tasks import Tasks
from app.state.workspace import Workspace
from samplers.story import Size

_STEP_KEYS = {Size.EVENT: "", Size.DOUBLING: "Shift+", Size.DRAW: "Ctrl+"}
_STUDIES = {
    "poster": "Reproduce the &poster",
    "race": "&Race…",
    "compare": "&Compare the samplers…",
    "audit": "&Audit the poster…",
    "sweep-tuning": "Sweep the &tuning…",
    "sweep-dimension": "Sweep the &dimension…",
}


def add_action(menu: QMenu, name: str, text: str, do: Callable[[], object], *keys: str) -> QAction:
    """`name` is the action's object name, by which `MainWindow.action` finds it."""
    action = menu.addAction(text)
    action.setObjectName(name)
    action.setShortcuts([QKeySequence(key) for key in keys])
    if keys:
        shown = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(f"{action.iconText()} ({shown})")
    action.triggered.connect(lambda: do())
    return action


def list_only_when(menu: QMenu, applies: Callable[[], object], *actions: QAction) -> None:
    """They are hidden only while the menu is open, since a hidden action's keys do not work."""

    def show(shown: bool) -> None:
        for action in actions:
            action.setVisible(shown)

    menu.aboutToShow.connect(lambda: show(bool(applies())))
    menu.aboutToHide.connect(lambda: show(True))


def fill_run_menu(menu: QMenu, workspace: Workspace, tasks: Tasks, fits: Fits) -> None:
    def add(name: str, text: str, do: Callable[[Player], object], *keys: str) -> None:
        add_action(menu, name, text, lambda: workspace.player and do(workspace.player), *keys)

    def shift_pace(by: int) -> None:
        place = PACES.index(workspace.pace) + by
        workspace.set_pace(PACES[min(max(place, 0), len(PACES) - 1)])

    def divergence(direction: int) -> None:
        if not workspace.can_sample:
            fits.launch_from_divergence(direction)
        if (player := workspace.sampling) is None:
            return
        hides_warmup = not workspace.view.show_warmup and player.shown > player.run.warmup
        if not player.go_to_divergence(direction, player.run.warmup * hides_warmup):
            which = "kept transition" if hides_warmup else "transition"
            workspace.tell(f"No {which} has diverged so far.")

    def next_chain(player: Player) -> None:
        chain, playing = (player.cursor.chain + 1) % player.run.chains, player.playing
        player.go(Cursor(chain, player.cursor.iteration, player.cursor.event and 0))
        player.play(playing)

    add_action(
        menu, "play", "&Play or pause", lambda: workspace.play(not workspace.playing), "Space"
    )
    add_action(menu, "reset", "&Reset", lambda: workspace.start(workspace.spec), "R")
    add_action(menu, "undo", "&Undo: the run before", partial(go_back, workspace, tasks), "Ctrl+Z")
    add_action(menu, "faster", "&Faster", partial(shift_pace, 1), "+", "=")
    add_action(menu, "slower", "&Slower", partial(shift_pace, -1), "-")
    add("skip warm-up", "Skip the &warm-up", Player.skip_warmup, "W")
    menu.addSeparator()
    for size, modifier in _STEP_KEYS.items():
        # A presenter's clicker sends Page Down and Page Up.
        for word, direction, keys in (("forward", 1, "Right PgDown"), ("back", -1, "Left PgUp")):
            step = partial(Player.step, size=size, direction=direction)
            text = f"{word.title()} one {size.value}"
            add(f"{word} {size.value}", text, step, *(modifier + key for key in keys.split()))
    menu.addSeparator()
    add("rewind", "Start of this &transition", lambda p: p.go(Cursor(*p.cursor[:2], 0)), "Home")
    add("newest", "N&ewest draw", Player.go_to_newest, "End")
    add("next chain", "Follow the next &chain", next_chain, "C")
    add_action(menu, "next divergence", "&Next divergence", partial(divergence, 1), "N")
    add_action(menu, "previous divergence", "Pre&vious divergence", partial(divergence, -1), "P")
    menu.addSeparator()
    add(
        "split",
        "Split steps: &kick, drift, kick",
        lambda p: workspace.look(split_steps=not p.split),
        "K",
    )
    add_action(menu, "what if", "What &if…", workspace.toggle_what_if, "I")
    menu.addSeparator()
    add_action(
        menu, "clear table", "Clear finished runs from the ta&ble", workspace.finished_runs.clear
    )


def fill_study_menu(menu: QMenu, workspace: Workspace, parent: QWidget) -> None:
    def open_study(name: str) -> None:
        from app.studies import windows  # loads the plots and the studies

        windows.open_study(name, workspace, parent)

    for name, text in _STUDIES.items():
        add_action(menu, f"study {name}", text, partial(open_study, name))
