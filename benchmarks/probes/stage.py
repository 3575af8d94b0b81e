"""The real window on the robot, with every panel that applies to it in sight at once."""

from collections.abc import Callable

from PySide6.QtCore import QEventLoop, QTimer

from app.scenes.layouts import PANELS, column, row
from app.state.player import FLAT_OUT
from app.window.launch import open_window
from app.window.main import MainWindow
from sim.spec import RunSpec

_NOT_OF_THE_ROBOT = ("lesson", "model", "pairs", "evidence")


def wait_until(condition: Callable[[], object]) -> None:
    loop, poll = QEventLoop(), QTimer(interval=20)
    poll.timeout.connect(lambda: condition() and loop.quit())
    poll.start()
    loop.exec()


def open_everything(chains: int = 4) -> MainWindow:
    """It has already sampled and drawn once, so that every library is loaded."""
    window = open_window(None)
    window.setGeometry(window.screen().geometry())
    names = [name for name in PANELS if name not in _NOT_OF_THE_ROBOT]
    columns = (column(*((1, name) for name in names[first::4])) for first in range(4))
    window.arranger.arrange(row(*((1, each) for each in columns)), folded=False)
    restart(window, chains)
    play_to(window, 10_000)
    unseen = [name for name in names if not window.docks[name].is_seen]
    assert unseen == ["rank"] * (chains == 1), unseen
    restart(window, chains)
    return window


def restart(window: MainWindow, chains: int) -> None:
    window.workspace.play(False)
    window.workspace.start(RunSpec.of(chains=chains))
    settle(window)


def settle(window: MainWindow) -> None:
    wait_until(lambda: not (window.clock.refresh_all() or window.workspace.jobs.busy()))


def play_to(window: MainWindow, draws: int) -> None:
    """Flat out, until there are that many kept draws in all."""
    workspace = window.workspace
    workspace.set_pace(FLAT_OUT)
    workspace.play()
    workspace.player.stop_at = workspace.run.warmup + draws // workspace.spec.chains
    wait_until(lambda: not workspace.playing)
    settle(window)
