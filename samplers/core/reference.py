"""The reference g: a normalised density that can be drawn from, with independent normal parts."""

import math
from typing import Annotated, Any, NamedTuple

import numpy as np

from samplers.core.records import Array
from samplers.formatting import figure, vector
from samplers.settings import setting

BROAD_SD = 10.0
FAR_SDS = 5.0  # from g's centre, beyond which it all but never looks
_REACH, _NARROWEST = 2.5 * BROAD_SD, BROAD_SD / 2  # of a view that the broad normal suits
_SD = (
    "The sd of the normal g that is drawn from. If empty, g is the target's prior where that is "
    "normal, and otherwise broad."
)
ReferenceSd = Annotated[
    float | None, setting("Reference sd", _SD, ge=1e-9, le=1e9, slider=[0.2, 50.0])
]
FAR_ALERT = {
    "far_out": (
        "narrow reference",
        f"{{count:,}} of {{total:,}} draws lie over {FAR_SDS:g} sd from the centre of the "
        "reference g, which all but never looks there. Other modes that far out would be missed.",
        "Raise the reference sd, or centre and scale the parameters.",
    )
}


class Reference(NamedTuple):
    centre: Array
    sds: Array
    log_peak: float

    @classmethod
    def normal(cls, centre: Array, sds: Array) -> "Reference":
        return cls(centre, sds, -float(np.log(math.sqrt(2 * math.pi) * sds).sum()))

    @classmethod
    def of(cls, model: Any, sd: float | None) -> "Reference":
        """The prior; or a broad normal at the origin; or, where the target's view shows that this
        would miss it, one over that view. A given `sd` keeps the centre."""
        dim, view = len(model.sampled_parameters), model.sampled_view
        centre, sds = np.zeros(dim), np.full(dim, model.prior_sd or BROAD_SD)
        if view is not None and not model.prior_sd:
            widths = np.ptp(view, axis=1)
            is_odd = (np.abs(view).max(axis=1) > _REACH) | (widths < _NARROWEST)
            centre[is_odd], sds[is_odd] = view.mean(axis=1)[is_odd], widths[is_odd] / 2
        return cls.normal(centre, sds if sd is None else np.full(dim, sd))

    def log_heights(self, points: Array) -> Array:
        return self.log_peak - (((points - self.centre) / self.sds) ** 2).sum(axis=-1) / 2

    def is_far(self, points: Array) -> Any:
        return (np.abs(points - self.centre) > FAR_SDS * self.sds).any(axis=-1)


def described(model: Any, sd: float | None) -> str:
    """What g comes to on this target."""
    centre, sds, _ = Reference.of(model, sd)
    spread = vector(sds) if np.ptp(sds) else f"{sds[0]:.3g}"
    place = (vector(centre) if len(centre) > 1 else figure(centre[0])) if centre.any() else "0"
    kind = "the prior, a normal" if model.prior_sd and sd is None else "a normal"
    return f"The reference g is {kind} with mean {place} and sd {spread}."


def dropped_constants(model: Any) -> float:
    """What to add to an estimate of log Z to make it the evidence: 0, or NaN if that is unknown."""
    return math.nan if model.constants_dropped else 0.0


def label_of(sd: float | None) -> list[str]:
    return [] if sd is None else [f"g of sd {sd:g}"]


def ring(reference: Reference, projection: Any, radius: float) -> Array:
    """Where the points that many sds from g's centre appear, in a view of the sampled space."""
    turn, axes = np.linspace(0, 2 * np.pi, 97), projection.pair
    offsets = np.zeros((len(turn), len(reference.sds)))
    offsets[:, axes[1]], offsets[:, axes[0]] = np.sin(turn), np.cos(turn)
    return projection.points(reference.centre + radius * reference.sds * offsets)
