"""Gaps between the beats of a 60 Hz timer, and the sampling rate beside the headless one."""

import json
import sys
from time import perf_counter

import numpy as np
from PySide6.QtCore import Qt, QTimer

from app.state.player import FLAT_OUT
from benchmarks.measure import timed
from benchmarks.probes.stage import open_everything, wait_until
from sim.run import sample

SECONDS = 8

window = open_everything(chains=int(sys.argv[1]))
workspace, beats = window.workspace, [perf_counter()]
pulse = QTimer(interval=16, timerType=Qt.TimerType.PreciseTimer)
pulse.timeout.connect(lambda: beats.append(perf_counter()))
pulse.start()
workspace.set_pace(FLAT_OUT)
workspace.play()
wait_until(lambda: beats[-1] - beats[0] > SECONDS)
spec, draws = workspace.spec, workspace.shown - workspace.run.warmup
window.close()

_, headless = timed(sample, spec, draws)
gaps, total = 1000 * np.diff(beats), draws * spec.chains
print(
    json.dumps(
        [np.quantile(gaps, 0.99), gaps.max(), total / (beats[-1] - beats[0]), total / headless]
    )
)
