"""A recorded Langevin proposal: the normals that lead there and back, and the two ratios."""

import math

import numpy as np

from samplers.core.records import Array
from samplers.formatting import from_log
from samplers.recording import Recording


class Proposal:
    def __init__(self, recording: Recording) -> None:
        path, straightening = (recording.straight or recording).path, recording.straightening
        self.metric, self.step = recording.before.metric, float(recording.draw.step_size)
        self.ends = path.position[:2]  # x and y
        self.is_possible = math.isfinite(path.energy[1])  # if not, there is no way back
        with np.errstate(all="ignore"):
            pulls = np.array([self.metric.velocity(each) for each in path.gradient[:2]])
            self.centres = self.ends + self.step**2 / 2 * pulls  # m(x) and m(y)
            self.own_centres = (
                straightening.to_model(self.centres) if straightening else self.centres
            )
            # The distances of y from m(x) and of x from m(y), in sds.
            self.sds = np.sqrt((path.momentum[:2] * path.velocity[:2]).sum(axis=1))
            self.log_proposal_ratio = float(self.sds[0] ** 2 - self.sds[1] ** 2) / 2
        self.log_density_ratio = float(path.log_density[1] - path.log_density[0])
        self.log_ratio = float(path.energy[0] - path.energy[1])

    def log_heights(self, source: int, direction: Array, places: Array) -> Array:
        """log q(· | that end) along a line through x, less a constant that both ends share."""
        offset = self.metric.whiten(self.ends[0] - self.centres[source]) / self.step
        slope = self.metric.whiten(direction) / self.step
        return -(offset @ offset + 2 * places * (offset @ slope) + places**2 * (slope @ slope)) / 2


def ratio_words(log: float) -> str:
    return "less than 1e-300" if log < math.log(1e-300) else from_log(log)
