"""Why a leapfrog step diverged, in the model's own names."""

import numpy as np

from samplers.core.records import Array, Event
from samplers.formatting import figure
from samplers.interface import Model
from samplers.recording import Recording

_MOST_NAMED = 3
_ENOUGH = 0.9  # of the kinetic energy, for the coordinates that are named
_SLIGHT = 0.05  # of the rise in energy; a kinetic energy below this is not what blew up


def divergence_words(recording: Recording, model: Model, new: int | None = None) -> str:
    """A sentence about state `new`, which by default is the one that diverged, if any did."""
    if new is None:
        steps = recording.of_kind(Event.LEAPFROG)
        if not steps["outcome"].any():
            return ""
        new = int(steps["index"][steps["outcome"]][-1])
    path, names = recording.path, model.sampled_parameters
    position, momentum = path.position[new], path.momentum[new]
    if not np.isfinite(position).all():
        return f"The position overflowed in {_listed(names, ~np.isfinite(position))}."
    if not np.isfinite(path.log_density[new]):
        if reason := model.rejection(position):
            return f"The model rejects this point: {reason:.200}".rstrip(".!") + "."
        return "The step left the support: the density is zero here."
    if not np.isfinite(momentum).all():
        return f"The gradient is not finite in {_listed(names, ~np.isfinite(momentum))}."

    scales = np.sqrt([recording.before.metric.block([at])[0, 0] for at in range(len(names))])
    kinetic, rise = path.energy[new] + path.log_density[new], path.energy[new] - path.energy[0]
    if kinetic < _SLIGHT * rise:
        fall = figure(float(path.log_density[new - np.sign(new)] - path.log_density[new]))
        return f"The log density fell by {fall} in one step, which its gradient does not explain."
    return f"The momentum blew up{_largest(names, momentum * scales)}."


def _largest(names: tuple[str, ...], momentum: Array) -> str:
    """Each coordinate's share is its momentum squared, in the metric's units."""
    if len(names) == 1:
        return ": the step is too long for this place"
    squares = (momentum / np.abs(momentum).max()) ** 2
    order = np.argsort(-squares, kind="stable")[:_MOST_NAMED]
    shares = squares[order] / squares.sum()
    count = 1 + int((np.cumsum(shares)[:-1] < _ENOUGH).sum())
    parts = [f"{names[at]} ({share:.0%})" for at, share in zip(order, shares, strict=True)]
    return f" in {_joined(parts[:count])}"


def _listed(names: tuple[str, ...], chosen: Array) -> str:
    found = [names[at] for at in np.flatnonzero(chosen)]
    rest = len(found) - _MOST_NAMED
    return _joined([*found[:_MOST_NAMED], f"{rest:,} more"] if rest > 0 else found)


def _joined(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
