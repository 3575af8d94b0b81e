"""The ladder: a small picture of each rung's density, over every replica's rung against time."""

import numpy as np

from samplers.canvas import ACCENT, BAD, BORDER, GOOD, INK, MUTED, PATH, Canvas, pairs
from samplers.core.records import Event
from samplers.formatting import figure
from samplers.recording import Frame
from samplers.story import Detail, Span
from samplers.tempering import RECALLED, SWEPT, Climbing

_SCANS, _PICTURES, _SMALLEST_PICTURE = 40, 10, 36  # the last is in pixels


class Scan:
    """The ladder as far as a frame shows it."""

    def __init__(self, frame: Frame) -> None:
        self.before = before = frame.recording.before
        self.top, self.tests = len(before.betas) - 1, frame.so_far(Climbing.SWAP)
        self.swept = frame.recording.path.position[SWEPT:]
        moved = frame.number if frame.kind in (Event.START, Climbing.REFRESH) else self.top + 1
        order = np.arange(self.top + 1)
        for low in self.tests["index"][self.tests["outcome"]]:
            order[[low, low + 1]] = low + 1, low
        self.points = np.vstack([self.swept[:moved], before.points[moved:]])[order]
        self.replicas, self.moved = before.replicas[order], moved


class LadderDetail(Detail):
    x, x_name, counts_states = (-_SCANS - 0.5, 1.5), "scans from this one", True

    def __init__(self, frame: Frame) -> None:
        self.frame, self.scan = frame, Scan(frame)
        count = int(self.scan.before.state.iteration)
        self.rows = np.arange(max(count - RECALLED, 0), count) % RECALLED

    def paint(self, canvas: Canvas, lit: Span | None) -> None:
        top = self.scan.top
        with canvas.row((0.0, 0.42), (0, 1), "β") as row:
            self._pictures(row)
        with canvas.row((0.45, 1.0), (-0.07 * top, 1.07 * top), "rung", (0, top)) as row:
            self._replicas(row)

    def _pictures(self, row: Canvas) -> None:
        """Each rung's latest states in its first two coordinates, all to one scale."""
        scan, width = self.scan, self.x[1] - self.x[0]
        room = int(width * row.unit[0] / _SMALLEST_PICTURE)
        count = max(min(scan.top + 1, _PICTURES, room), 2)
        reference, past = scan.before.reference, scan.before.past_points[self.rows]
        now = ((scan.points - reference.centre) / reference.sds)[:, :2]
        if now.shape[1] == 1:  # the states are spread out by age
            now = pairs(now[:, 0], 0)
            past[..., 1] = np.linspace(-2, 2, len(past))[:, None]
        tested = (
            self.frame.event["index"] + np.arange(2) if self.frame.kind == Climbing.SWAP else ()
        )
        floor = min(16 / abs(row.unit[1]), 0.4)  # under it go the βs
        half = np.array([0.47 * width / count, 0.49 * (1 - floor)])
        for place, rung in enumerate(np.linspace(0, scan.top, count).round().astype(int)):
            middle = np.array([self.x[0] + (place + 0.5) * width / count, (1 + floor) / 2])
            reach = max(2.5, 1.1 * float(np.abs(past[:, rung]).max(initial=0)) * (rung > 0))
            corners = middle + half * [[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]]
            row.line(corners, *((PATH, 2.2) if rung in tested else (BORDER, 1.0)))
            seen = past[(np.abs(past[:, rung]) < reach).all(axis=1), rung]
            row.dots(middle + half * seen / reach, ACCENT.faded(0.55), 2.2)
            here = middle + half * np.clip(now[rung] / reach, -1, 1)
            row.marks(here, "dot", GOOD if rung == scan.top else PATH, 7)
            beta = float(scan.before.betas[rung])
            label = {0: "0 (g)", scan.top: "1 (f)"}.get(
                rung, figure(beta, 1 + (beta > 0.1)).replace("e-0", "e−")
            )
            row.text((middle[0], 0), label, INK, (0.5, 1), size=0.75)

    def _replicas(self, row: Canvas) -> None:
        scan = self.scan
        history = np.vstack([scan.before.past_replicas[self.rows[-_SCANS - 1 :]], scan.replicas])
        rungs, times = history.argsort(axis=1), np.arange(1 - len(history), 1)
        for replica in range(1, scan.top + 1):
            row.line(pairs(times, rungs[:, replica]), MUTED.faded(0.4), row.hair)
        row.line(pairs(times, rungs[:, 0]), ACCENT, 2.6)
        row.dots(pairs(0, np.arange(scan.top + 1)), PATH, 5)
        lows, swapped = scan.tests["index"], scan.tests["outcome"]
        size = min(9, 1.5 * abs(row.unit[1]))
        row.marks(pairs(0.9, lows[swapped] + 0.5), "diamond", GOOD, size + 2)
        row.marks(pairs(0.9, lows[~swapped] + 0.5), "cross", BAD, size - 1)
