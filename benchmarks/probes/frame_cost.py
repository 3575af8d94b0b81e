"""The GUI thread's time to show one more draw in every panel, and the time of a replay."""

import json
from time import thread_time

import numpy as np
from PySide6.QtWidgets import QApplication

from app.state.cursor import Cursor
from benchmarks.measure import timed
from benchmarks.probes.stage import open_everything, play_to
from samplers.story import Size


def frame_cost() -> float:
    began = thread_time()
    workspace.player.step(Size.DRAW, 1)
    while window.clock.refresh_all() or workspace.jobs.busy():
        workspace.jobs.wait()
    QApplication.processEvents()
    return 1000 * (thread_time() - began)


def replay(iteration: int) -> None:
    workspace.player.go(Cursor(0, iteration))
    workspace.jobs.wait("replay")


window = open_everything()
workspace, results = window.workspace, []
for draws in (10_000, 1_000_000):
    play_to(window, draws)
    results.append(np.median([frame_cost() for _ in range(15)]))
places = np.random.default_rng(0).integers(workspace.shown, size=50).tolist()
results.append(1000 * np.median([timed(replay, place)[1] for place in places]))
window.close()
print(json.dumps(results))
